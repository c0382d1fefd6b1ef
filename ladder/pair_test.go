package ladder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func field(n int) Pool {
	pool := Pool{Params: DefaultRatingParams(), Boards: []Board{{"two", 2}}}
	for i := range n {
		id := fmt.Sprint(i)
		pool.Contenders = append(pool.Contenders, Contender{ID: id, Owner: id, Rating: Rating{float64(i), 2}, Spare: 1000})
	}
	return pool
}

func TestPairingKeepsEveryLimit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	made := 0
	for range 300 {
		pool := field(1 + rng.IntN(30))
		pool.Boards = []Board{{"two", 2}, {"three", 3}, {"eight", 8}}
		pool.SelfPairing, pool.CrossClassFraction = rng.IntN(4) == 0, rng.Float64()
		pool.OwnerRoom = map[string]int{"0": rng.IntN(4)}
		byID := map[string]Contender{}
		for i := range pool.Contenders {
			c := &pool.Contenders[i]
			c.Owner, c.Class, c.Want, c.Spare = fmt.Sprint(rng.IntN(10)), fmt.Sprint(rng.IntN(3)), rng.IntN(4), rng.IntN(3)
			byID[c.ID] = *c
		}
		room := rng.IntN(40)
		pairings := Pair(pool, room, rng)
		made += len(pairings)
		seated, ownerSeats := map[string]int{}, map[string]int{}
		for _, p := range pairings {
			if !slices.Contains(pool.Boards, Board{p.Board, len(p.Seats)}) {
				t.Fatalf("%v does not fill its board", p)
			}
			for i, id := range p.Seats {
				seated[id]++
				ownerSeats[byID[id].Owner]++
				if slices.ContainsFunc(p.Seats[:i], func(other string) bool {
					return other == id || !pool.SelfPairing && byID[other].Owner == byID[id].Owner
				}) {
					t.Fatalf("%v seats a version or an owner twice", p)
				}
				if seated[id] > byID[id].Want+byID[id].Spare {
					t.Fatalf("%+v has %d seats", byID[id], seated[id])
				}
			}
		}
		if len(pairings) > room || ownerSeats["0"] > pool.OwnerRoom["0"] {
			t.Fatalf("%d matches in room for %d; %d seats in room for %d", len(pairings), room, ownerSeats["0"], pool.OwnerRoom["0"])
		}
	}
	if made < 1000 {
		t.Errorf("only %d matches were made", made)
	}
}

func TestTheLeastKnownPlaysFirstAgainstANeighbour(t *testing.T) {
	pool := field(100)
	pool.Contenders[10].Want, pool.Contenders[60].Want = 1, 1
	pool.Contenders[60].Rating.Sigma = 8
	got := Pair(pool, 1, rand.New(rand.NewPCG(1, 1)))
	if len(got) != 1 || !slices.Contains(got[0].Seats, "60") || !slices.Contains(got[0].Seats, "59") && !slices.Contains(got[0].Seats, "61") {
		t.Errorf("got %v", got)
	}
}

func TestABurstSpreadsBoardsSeatsAndRivals(t *testing.T) {
	pool := field(20)
	pool.Boards = []Board{{"a", 2}, {"b", 2}, {"c", 2}, {"d", 2}}
	pool.Contenders[10].Want = 8
	boards, rivals, first := map[string]int{}, map[string]int{}, 0
	for _, p := range Pair(pool, 100, rand.New(rand.NewPCG(1, 1))) {
		seat := slices.Index(p.Seats, "10")
		boards[p.Board]++
		rivals[p.Seats[1-seat]]++
		first += 1 - seat
	}
	if fmt.Sprint(boards) != "map[a:2 b:2 c:2 d:2]" || len(rivals) < 6 || first != 4 {
		t.Errorf("boards %v, rivals %v, first seat %d times", boards, rivals, first)
	}
}

func TestNoBoardFits(t *testing.T) {
	pool := field(3)
	pool.Boards, pool.Contenders[0].Want = []Board{{"four", 4}}, 5
	if got := Pair(pool, 10, rand.New(rand.NewPCG(1, 1))); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}
