package ladder

import (
	"math/rand/v2"
)

// Contender is an active version as pairing sees it.
type Contender struct {
	ID, Owner, Class string
	Rating           Rating
	// Played counts its rated matches, and InFlight those paired but not rated.
	Played, InFlight int
	// Want is how many more matches it is owed now. Spare is how many beyond
	// those it may join to fill the seats of others: 0 makes Want a hard limit.
	Want, Spare int
}

// Board is a board in play, as pairing sees it.
type Board struct {
	ID    string
	Seats int
}

// Pairing is a match to be played: a board's id and a contender's id for each seat.
type Pairing struct {
	Board string
	Seats []string
}

// Pool is what pairing chooses from. It may be part of a season, such as the
// neediest versions and their neighbours by rating.
type Pool struct {
	Contenders []Contender
	Boards     []Board
	// Recent holds the season's latest matches, those in flight included. From
	// them pairing spreads boards, rotates seats and damps rematches.
	Recent []Pairing
	Params RatingParams
	// SelfPairing lets versions of one owner meet.
	SelfPairing bool
	// CrossClassFraction is the share of rivals sought outside a version's class.
	CrossClassFraction float64
	// OwnerRoom caps the further seats of the owners that it lists.
	OwnerRoom map[string]int
}

// Pair returns up to room matches, chosen to learn the most from each: the
// least known versions first, each against the rivals whose result is hardest
// to call. After sorting the pool, each match costs the same in a pool of any size.
func Pair(pool Pool, room int, rng *rand.Rand) []Pairing {
	p := newPlan(pool, rng)
	var pairings []Pairing
	for len(pairings) < room {
		host := p.neediest()
		if host == nil {
			break
		}
		if pairing, ok := p.match(host); ok {
			pairings = append(pairings, pairing)
		}
	}
	return pairings
}
