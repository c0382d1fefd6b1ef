package season

import (
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/db"
)

const (
	// enoughMatches settles a version whatever its sigma. One that always wins
	// teaches the rating nothing, and would otherwise play for ever.
	enoughMatches = 500

	// A version is slow if it thinks for over slowMS in a match, and slowFactor
	// times as long as the median one.
	slowMS     = 250
	slowFactor = 4
)

// demand says how many matches each version is owed.
type demand struct {
	queue
	rules  ladder.Rules
	round  *db.Round
	finals bool
	// baselines only fill seats in the finals.
	baselines map[uuid.UUID]bool
	// fill, if set, is the number of matches that idle workers bring everyone to.
	fill     int
	slowFrom float64
}

func newDemand(spec ladder.Season, round *db.Round, q queue, field []db.Rating) demand {
	d := demand{queue: q, rules: spec.Rules, round: round, finals: round != nil && round.Kind == finals, baselines: map[uuid.UUID]bool{}}
	times := []float64{0}
	for _, r := range field {
		times = append(times, r.ThinkMS)
	}
	slices.Sort(times)
	d.slowFrom = max(slowMS, slowFactor*times[len(times)/2])
	return d
}

func (d demand) of(r db.Rating) ladder.Contender {
	pairing, inFlight := d.rules.Pairing, d.inFlight[r.VersionID]
	most, owed := pairing.Burst, math.MaxInt32
	switch {
	case d.baselines[r.VersionID]:
		owed = 0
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
	want := max(min(most, owed, seats)-inFlight, 0)
	spare := max(seats-inFlight-want, 0)
	if d.finals && !d.baselines[r.VersionID] {
		spare = 0
	}
	return ladder.Contender{
		ID: key(r.VersionID), Owner: key(r.OwnerID), Class: r.Class, Rating: ladder.Rating{Mu: r.Mu, Sigma: r.Sigma},
		Played: r.Matches, InFlight: inFlight, Want: want, Spare: spare,
	}
}

// seatsFor is how many matches a version may be in at once. A slow one never
// holds more than half of the workers' slots.
func (d demand) seatsFor(r db.Rating) int {
	seats := max(d.rules.Pairing.Burst, d.rules.Pairing.SteadyCap, 1)
	if r.ThinkMS > d.slowFrom {
		return min(seats, max(d.Slots/2, 1))
	}
	return seats
}
