package schedule

import (
	"math"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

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

func newDemand(spec ladder.Season, round *db.Round, q backlog) demand {
	return demand{backlog: q, rules: spec.Rules, round: round}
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
	pairing := d.rules.Pairing
	seats := max(pairing.Burst, pairing.SteadyCap, 1) + d.heldUp[r.VersionID]
	return min(seats, d.inFlight[r.VersionID]+d.ownerRoom(r.OwnerID, pairing.QueueShareMax))
}
