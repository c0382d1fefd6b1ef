package schedule

import (
	"context"
	"math"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// A short queue pairs on fresh ratings. It grows with the workers' pace, up to maxDepth.
const minDepth, maxDepth = 8, 256

// A backlog is a season's queued matches that are not yet rated, and the room for more.
//
// Slots are shared by processor time. Workers charge an owner whose entry takes
// far longer than the others, while it plays, and that owner then rests: their
// matches take no room in the queue, and they get new ones only on idle slots.
type backlog struct {
	db.CapacityRow
	matches []db.InFlightRow
	// inFlight counts each version's ladder matches, and seats each owner's.
	inFlight, seats map[uuid.UUID]int
	unplayed, room  int

	// slow has the owners who rest, as true, and those who lately did.
	slow map[uuid.UUID]bool
	// slowSeats counts each slow owner's unplayed matches, of any kind.
	slowSeats map[uuid.UUID]int
	// heldUp counts each version's ladder matches that wait on a rival who rests, or on a runtime.
	heldUp map[uuid.UUID]int
	// deferred counts the unplayed matches in which an owner rests.
	deferred int
	// stalled has the versions that have a match waiting for their runtime, and stalledOwners
	// those whose planned matches would only wait too. They get no more until it is ready.
	stalled, stalledOwners map[uuid.UUID]bool
	// lending lets owners who rest have matches.
	lending bool
}

func readBacklog(ctx context.Context, t *season.Tx, justRated int) (q backlog, err error) {
	if q.CapacityRow, err = t.DB.Capacity(ctx, t.ID); err != nil {
		return q, err
	}
	if q.matches, err = t.DB.InFlight(ctx, t.ID); err != nil {
		return q, err
	}
	slow, err := t.DB.SlowOwners(ctx)
	if err != nil {
		return q, err
	}
	q.slow, q.slowSeats, q.heldUp = map[uuid.UUID]bool{}, map[uuid.UUID]int{}, map[uuid.UUID]int{}
	for _, owner := range slow {
		q.slow[owner.OwnerID] = owner.Resting
	}
	q.inFlight, q.seats = map[uuid.UUID]int{}, map[uuid.UUID]int{}
	q.stalled, q.stalledOwners = map[uuid.UUID]bool{}, map[uuid.UUID]bool{}
	for _, m := range q.matches {
		if len(m.Stalled) > 0 {
			q.countStalled(m)
		} else {
			q.count(m)
		}
	}
	q.room = max(minDepth, 3*q.Slots, min(4*justRated, maxDepth)) - q.unplayed
	return q, nil
}

func (q *backlog) count(m db.InFlightRow) {
	unplayed := m.Status != lifecycle.MatchFinished
	rests := func(owner uuid.UUID) bool { return q.slow[owner] }
	deferred := unplayed && slices.ContainsFunc(m.Owners, rests)
	if m.Kind != lifecycle.LadderMatch { // Its other seats are baselines, which never hold it up.
		deferred = unplayed && rests(m.Owners[m.CandidateSeat])
	}
	switch {
	case deferred:
		q.deferred++
	case unplayed:
		q.unplayed++
	}
	for seat, owner := range m.Owners {
		if _, slow := q.slow[owner]; slow && unplayed {
			q.slowSeats[owner]++
		}
		if m.Kind != lifecycle.LadderMatch {
			continue
		}
		q.inFlight[m.Versions[seat]]++
		q.seats[owner]++
		if deferred && !rests(owner) {
			q.heldUp[m.Versions[seat]]++
		}
	}
}

// countStalled counts a match that no worker has the runtime for. It takes no room, so that the others play on.
func (q *backlog) countStalled(m db.InFlightRow) {
	for _, seat := range m.Stalled {
		q.stalled[m.Versions[seat]], q.stalledOwners[m.Owners[seat]] = true, true
	}
	if m.Kind != lifecycle.LadderMatch {
		q.stalledOwners[m.Owners[m.CandidateSeat]] = true
		return
	}
	for _, version := range m.Versions {
		q.inFlight[version]++
		q.heldUp[version]++
	}
}

// ownerRoom is how many more matches an owner may be given now, under a season's
// cap on seats, which may be zero for none. A slow owner has half of the slots at most.
func (q backlog) ownerRoom(owner uuid.UUID, seasonCap int) int {
	room := math.MaxInt32
	if seasonCap > 0 {
		room = seasonCap - q.seats[owner]
	}
	switch resting, slow := q.slow[owner]; {
	case resting && !q.lending:
		return 0
	case slow:
		room = min(room, max(q.Slots/2, 1)-q.slowSeats[owner])
	}
	return max(room, 0)
}

// take counts a match that is being booked for an owner.
func (q backlog) take(owner uuid.UUID) {
	q.seats[owner]++
	q.slowSeats[owner]++
}

// withoutRoom lists the owners whose planned matches must wait.
func (q backlog) withoutRoom() []uuid.UUID {
	slow := lo.FilterKeys(q.slow, func(owner uuid.UUID, _ bool) bool { return q.ownerRoom(owner, 0) == 0 })
	return append(slow, lo.Keys(q.stalledOwners)...)
}

// idleForResting is how many matches owners who rest may be given. While others
// have matches, those are left two slots each, so that a gap between two does not
// pass for an idle slot.
func (q backlog) idleForResting() int {
	if len(q.slow) == 0 {
		return 0
	}
	if others := len(q.matches) - q.deferred; others > 0 {
		return q.Slots - q.TakenByOthers - 2*others - q.deferred
	}
	return max(2*q.Slots-q.TakenByOthers, 1) - q.deferred
}

// enoughMatches settles a version whatever its sigma. One that always wins
// teaches the rating nothing, and would otherwise play for ever.
const enoughMatches = 500

// demand says how many matches each version is owed.
type demand struct {
	backlog
	rules ladder.Rules
	round *db.Round
	// fill, if set, is the number of matches that idle workers bring everyone to.
	fill int
}

func (d demand) of(r db.Rating) ladder.Contender {
	pairing, inFlight := d.rules.Pairing, d.inFlight[r.VersionID]
	most, owed := pairing.Burst, math.MaxInt32
	switch {
	case d.fill > 0:
		owed = d.fill - r.RoundMatches
	case d.round != nil:
		owed = d.round.Games - r.RoundMatches
	case r.Matches < pairing.Burst:
	case r.Sigma > d.rules.Rating.SettledSigma && r.Matches < enoughMatches:
		most = pairing.SteadyCap
	default:
		owed = 0
	}
	seats := d.seatsFor(r)
	want := max(min(most+d.heldUp[r.VersionID], owed, seats)-inFlight, 0)
	spare := max(seats-inFlight-want, 0)
	return ladder.Contender{
		ID: r.VersionID, Owner: r.OwnerID, Class: r.Class, Account: ladder.Account{Mu: r.Mu, Sigma: r.Sigma},
		InFlight: inFlight, Want: want, Spare: spare,
	}
}

// seatsFor is how many matches a version may be in at once. Those that a slow
// rival holds up do not count against it.
func (d demand) seatsFor(r db.Rating) int {
	if d.stalled[r.VersionID] {
		return d.inFlight[r.VersionID]
	}
	pairing := d.rules.Pairing
	seats := max(pairing.Burst, pairing.SteadyCap, 1) + d.heldUp[r.VersionID]
	return min(seats, d.inFlight[r.VersionID]+d.ownerRoom(r.OwnerID, pairing.QueueShareMax))
}
