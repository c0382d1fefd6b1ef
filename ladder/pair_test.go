package ladder

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"
)

// id makes an id that reads as its name.
func id(name any) (id uuid.UUID) {
	copy(id[:], fmt.Sprint(name))
	return id
}

func field(n int) Pool {
	pool := Pool{Boards: []Board{{id("two"), 2}}}
	for i := range n {
		pool.Contenders = append(pool.Contenders, Contender{ID: id(i), Owner: id(i), Account: Account{Mu: float64(i), Sigma: 2}, Spare: 1000})
	}
	return pool
}

func TestPairingKeepsEveryLimit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	made := 0
	for range 300 {
		pool := field(1 + rng.IntN(30))
		pool.Boards = []Board{{id("two"), 2}, {id("three"), 3}, {id("eight"), 8}}
		rules := defaultRules()
		rules.Pairing.SelfPairing, rules.Pairing.CrossClassFraction = rng.IntN(4) == 0, rng.Float64()
		pool.OwnerRoom = map[uuid.UUID]int{id("0"): rng.IntN(4)}
		byID := map[uuid.UUID]Contender{}
		for i := range pool.Contenders {
			c := &pool.Contenders[i]
			c.Owner, c.Class, c.Want, c.Spare = id(rng.IntN(10)), fmt.Sprint(rng.IntN(3)), rng.IntN(4), rng.IntN(3)
			byID[c.ID] = *c
		}
		room := rng.IntN(40)
		pairings := Pair(pool, rules, room, rng)
		made += len(pairings)
		seated, ownerSeats := map[uuid.UUID]int{}, map[uuid.UUID]int{}
		for _, p := range pairings {
			if !slices.Contains(pool.Boards, Board{p.Board, len(p.Seats)}) {
				t.Fatalf("%v does not fill its board", p)
			}
			for i, id := range p.Seats {
				seated[id]++
				ownerSeats[byID[id].Owner]++
				if slices.ContainsFunc(p.Seats[:i], func(other uuid.UUID) bool {
					return other == id || !rules.Pairing.SelfPairing && byID[other].Owner == byID[id].Owner
				}) {
					t.Fatalf("%v seats a version or an owner twice", p)
				}
				if seated[id] > byID[id].Want+byID[id].Spare {
					t.Fatalf("%+v has %d seats", byID[id], seated[id])
				}
			}
		}
		if len(pairings) > room || ownerSeats[id("0")] > pool.OwnerRoom[id("0")] {
			t.Fatalf("%d matches in room for %d; %d seats in room for %d", len(pairings), room, ownerSeats[id("0")], pool.OwnerRoom[id("0")])
		}
	}
	if made < 1000 {
		t.Errorf("only %d matches were made", made)
	}
}

func TestTheLeastKnownPlaysFirstAgainstANeighbour(t *testing.T) {
	pool := field(100)
	pool.Contenders[10].Want, pool.Contenders[60].Want = 1, 1
	pool.Contenders[60].Account.Sigma = 8
	got := Pair(pool, defaultRules(), 1, rand.New(rand.NewPCG(1, 1)))
	if len(got) != 1 || !slices.Contains(got[0].Seats, id("60")) || !slices.Contains(got[0].Seats, id("59")) && !slices.Contains(got[0].Seats, id("61")) {
		t.Errorf("got %v", got)
	}
}

func TestABurstSpreadsBoardsSeatsAndRivals(t *testing.T) {
	pool := field(20)
	pool.Boards = []Board{{id("a"), 2}, {id("b"), 2}, {id("c"), 2}, {id("d"), 2}}
	pool.Contenders[10].Want = 8
	boards, rivals, first := map[uuid.UUID]int{}, map[uuid.UUID]int{}, 0
	for _, p := range Pair(pool, defaultRules(), 100, rand.New(rand.NewPCG(1, 1))) {
		seat := slices.Index(p.Seats, id("10"))
		boards[p.Board]++
		rivals[p.Seats[1-seat]]++
		first += 1 - seat
	}
	if !slices.Equal(slices.Collect(maps.Values(boards)), []int{2, 2, 2, 2}) || len(rivals) < 6 || first != 4 {
		t.Errorf("boards %v, rivals %v, first seat %d times", boards, rivals, first)
	}
}

func TestNoBoardFits(t *testing.T) {
	pool := field(3)
	pool.Boards, pool.Contenders[0].Want = []Board{{id("four"), 4}}, 5
	if got := Pair(pool, defaultRules(), 10, rand.New(rand.NewPCG(1, 1))); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}
