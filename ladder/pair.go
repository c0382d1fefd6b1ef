package ladder

import (
	"math/rand/v2"

	"github.com/google/uuid"
)

// A Contender is a version in play, as pairing sees it.
type Contender struct {
	// ID is the version's.
	ID uuid.UUID
	// Owner keeps it from meeting its owner's other versions, unless the rules allow that.
	Owner uuid.UUID
	// Class is the name of its weight class.
	Class string
	// Account has its rating.
	Account Account
	// InFlight counts its matches that are paired but not rated.
	InFlight int
	// Want is how many more matches it is owed now.
	Want int
	// Spare is how many beyond those it may join to fill the seats of others. Zero makes Want a hard limit.
	Spare int
}

// A Board is a board in play, as pairing sees it.
type Board struct {
	// ID is the board's.
	ID uuid.UUID
	// Seats is how many play on it.
	Seats int
}

// A Pairing is who plays a match, and where.
type Pairing struct {
	// Board is a [Board]'s ID.
	Board uuid.UUID
	// Seats has a [Contender]'s ID for each seat.
	Seats []uuid.UUID
}

// A Pool is what pairing chooses from.
type Pool struct {
	// Contenders may be part of a season, such as the neediest versions and their neighbours by rating.
	Contenders []Contender
	// Boards are those that matches may be made on.
	Boards []Board
	// Recent holds the latest matches, those in flight included. From
	// them pairing spreads boards, rotates seats and damps rematches.
	Recent []Pairing
	// OwnerRoom caps the further seats of the owners that it lists.
	OwnerRoom map[uuid.UUID]int
}

// Pair returns up to room matches, chosen to learn the most from each: the
// least known versions first, each against the rivals whose result is hardest
// to call. After sorting the pool, each match costs the same in a pool of any size.
func Pair(pool Pool, rules Rules, room int, rng *rand.Rand) []Pairing {
	p := newPlan(pool, rules, rng)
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
