package ladder

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"
)

// DrawFinals returns up to limit more matches that bring each contender to so many games,
// and none once that is done. The pool's Recent must have all that the finals have had so far.
//
// Ratings, Want and OwnerRoom have no part in it. Each contender's matches are spread evenly over
// its rivals, the boards and the seats, and in the order returned all advance together. One gets
// fewer only if nobody is left who may meet it. One with any Spare also fills seats that nobody else can take.
func DrawFinals(pool Pool, rules Rules, games, limit int, rng *rand.Rand) []Pairing {
	d := newDraw(pool, rules, games, rng)
	for len(d.fixtures) < limit && d.extend() {
	}
	d.even()
	var pairings []Pairing
	for _, x := range d.inWaves() {
		pairing := Pairing{Board: d.Boards[x.board].ID}
		pairing.Seats = lo.Map(x.seats, func(who int, _ int) uuid.UUID { return d.Contenders[who].ID })
		pairings = append(pairings, pairing)
	}
	return pairings
}

// A fixture is a match, by indices into the boards and the finalists.
type fixture struct {
	board int
	seats []int
}

// A draw is the state of one call of [DrawFinals].
type draw struct {
	Pool
	// owed is how many matches each is to have.
	owed        int
	selfPairing bool
	rng         *rand.Rand
	fixtures    []fixture
	// games counts each finalist's matches, and taken the seats taken on each board.
	games, taken []int
	// stranded marks those who are owed a match that cannot be made.
	stranded []bool
	spread
}

func newDraw(pool Pool, rules Rules, owed int, rng *rand.Rand) *draw {
	d := &draw{
		Pool: pool, owed: owed, selfPairing: rules.Pairing.SelfPairing, rng: rng, spread: spread{counts: map[uint64]int{}},
		games: make([]int, len(pool.Contenders)), stranded: make([]bool, len(pool.Contenders)), taken: make([]int, len(pool.Boards)),
	}
	finalists, boards := map[uuid.UUID]int{}, map[uuid.UUID]int{}
	for i, finalist := range pool.Contenders {
		finalists[finalist.ID] = i
	}
	for i, board := range pool.Boards {
		boards[board.ID] = i
	}
	for _, match := range pool.Recent {
		// A board or a finalist that has left gets an index past the end.
		x := fixture{board: indexOr(boards, match.Board)}
		x.seats = lo.Map(match.Seats, func(id uuid.UUID, _ int) int { return indexOr(finalists, id) })
		d.book(x)
	}
	return d
}

func indexOr(indices map[uuid.UUID]int, id uuid.UUID) int {
	if i, ok := indices[id]; ok {
		return i
	}
	return len(indices)
}

func (d *draw) book(x fixture) {
	for _, who := range x.seats {
		if who < len(d.games) {
			d.games[who]++
		}
	}
	if x.board < len(d.taken) {
		d.taken[x.board] += len(x.seats)
	}
	d.count(x, 1)
}

// extend adds a match for whoever has had the fewest, and reports whether there was one to add.
func (d *draw) extend() bool {
	for {
		host := d.neediest()
		if host < 0 {
			return false
		}
		if x, ok := d.fixtureFor(host); ok {
			d.book(x)
			d.fixtures = append(d.fixtures, x)
			return true
		}
		d.stranded[host] = true
	}
}

// neediest returns -1 if nobody is owed a match.
func (d *draw) neediest() int {
	host, first := -1, d.rng.IntN(max(len(d.games), 1))
	for i := range d.games {
		who := (first + i) % len(d.games)
		if d.games[who] < d.owed && !d.stranded[who] && (host < 0 || d.games[who] < d.games[host]) {
			host = who
		}
	}
	return host
}

// fixtureFor seats host on the least used board that can be filled.
func (d *draw) fixtureFor(host int) (fixture, bool) {
	boards := d.rng.Perm(len(d.Boards))
	slices.SortStableFunc(boards, func(a, b int) int { return cmp.Compare(d.taken[a], d.taken[b]) })
	tooMany := len(d.Contenders) + 1
	for _, board := range boards {
		seats := d.Boards[board].Seats
		if seats >= tooMany {
			continue
		}
		if x := d.fill(fixture{board, []int{host}}); len(x.seats) == seats {
			d.rng.Shuffle(seats, func(i, j int) { x.seats[i], x.seats[j] = x.seats[j], x.seats[i] })
			return x, true
		}
		tooMany = seats
	}
	return fixture{}, false
}

// fill gives each free seat to whoever has had the fewest matches, and of
// those to the one who has seen least of the board and of the others.
func (d *draw) fill(x fixture) fixture {
	for len(x.seats) < d.Boards[x.board].Seats {
		best, bestCost, first := -1, 0, d.rng.IntN(len(d.games))
		for i := range d.games {
			who := (first + i) % len(d.games)
			free := d.games[who] < d.owed || d.Contenders[who].Spare > 0
			if !free || best >= 0 && d.games[who] > d.games[best] || !d.mayJoin(who, x.seats, -1) {
				continue
			}
			if cost := d.familiarity(who, x); best < 0 || d.games[who] < d.games[best] || cost < bestCost {
				best, bestCost = who, cost
			}
		}
		if best < 0 {
			break
		}
		x.seats = append(x.seats, best)
	}
	return x
}

// mayJoin reports whether who may sit with those in seats, leaving out the seat vacated.
func (d *draw) mayJoin(who int, seats []int, vacated int) bool {
	for seat, other := range seats {
		if seat != vacated && (other == who || !d.selfPairing && d.Contenders[other].Owner == d.Contenders[who].Owner) {
			return false
		}
	}
	return true
}

// inWaves orders the fixtures so that those who have played least always come next.
func (d *draw) inWaves() (ordered []fixture) {
	games := make([]int, len(d.Contenders))
	bounds := func(x fixture) (fewest, most int) {
		fewest = games[x.seats[0]]
		for _, who := range x.seats {
			fewest, most = min(fewest, games[who]), max(most, games[who])
		}
		return fewest, most
	}
	left := slices.Clone(d.fixtures)
	for len(left) > 0 {
		next, best := 0, math.MaxInt
		for i, x := range left {
			if fewest, most := bounds(x); fewest+most < best {
				next, best = i, fewest+most
			}
		}
		for _, who := range left[next].seats {
			games[who]++
		}
		ordered, left = append(ordered, left[next]), slices.Delete(left, next, next+1)
	}
	return ordered
}
