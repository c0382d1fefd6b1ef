package ladder

import (
	"cmp"
	"container/heap"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"
)

const (
	// rivalsWeighed is how many free neighbours, on each side by rating, are
	// weighed for a seat.
	rivalsWeighed = 12
	// A rival that is owed no match is worth this share of one that is.
	unwantedWorth = 0.05
	// Each recent meeting multiplies a rival's worth by this.
	rematchWorth = 0.5
	// The update is cautious, so a gap in rating says more than its own odds
	// imply. In simulation anything from 1 to 4 does about as well.
	closeness = 2.0
)

// candidate is a contender with what this plan has given it so far.
type candidate struct {
	Contender
	lot    float64 // breaks ties
	boards map[uuid.UUID]int
	seats  map[[2]int]int // by number of seats, then seat
	met    map[*candidate]int
}

// plan is the state of one call of Pair.
type plan struct {
	Pool
	rules   Rules
	rng     *rand.Rand
	byID    map[uuid.UUID]*candidate
	all     []*candidate            // by mean rating
	classes map[string][]*candidate // likewise
	queue   needQueue
}

func newPlan(pool Pool, rules Rules, rng *rand.Rand) *plan {
	p := &plan{Pool: pool, rules: rules, rng: rng, byID: map[uuid.UUID]*candidate{}, classes: map[string][]*candidate{}}
	p.OwnerRoom = maps.Clone(pool.OwnerRoom)
	for _, c := range pool.Contenders {
		p.byID[c.ID] = &candidate{Contender: c, lot: rng.Float64()}
		p.all = append(p.all, p.byID[c.ID])
	}
	slices.SortFunc(p.all, byStrength)
	for _, c := range p.all {
		p.classes[c.Class] = append(p.classes[c.Class], c)
		p.enqueue(c)
	}
	for _, past := range pool.Recent {
		p.remember(past)
	}
	return p
}

func byStrength(a, b *candidate) int {
	return cmp.Or(cmp.Compare(a.Account.Mu, b.Account.Mu), cmp.Compare(a.lot, b.lot))
}

func (p *plan) remember(match Pairing) {
	for seat, id := range match.Seats {
		c := p.byID[id]
		if c == nil {
			continue
		}
		if c.met == nil {
			c.boards, c.seats, c.met = map[uuid.UUID]int{}, map[[2]int]int{}, map[*candidate]int{}
		}
		c.boards[match.Board]++
		c.seats[[2]int{len(match.Seats), seat}]++
		for _, rival := range match.Seats {
			c.met[p.byID[rival]]++
		}
	}
}

// doubt is the variance that c will have left once its matches in flight are
// rated, discounted since their results would have made for a better pairing.
func (p *plan) doubt(c *candidate) float64 {
	return c.Account.Sigma * c.Account.Sigma / float64(1+c.InFlight)
}

func (p *plan) free(c *candidate) bool {
	room, capped := p.OwnerRoom[c.Owner]
	return c.Want+c.Spare > 0 && (!capped || room > 0)
}

func (p *plan) enqueue(c *candidate) {
	if c.Want > 0 {
		heap.Push(&p.queue, need{c, p.doubt(c), c.InFlight})
	}
}

// neediest takes the least known version that is owed a match off the queue.
func (p *plan) neediest() *candidate {
	for len(p.queue) > 0 {
		// Seating a version queues it afresh, which leaves a stale entry behind.
		if n := heap.Pop(&p.queue).(need); n.inFlight == n.InFlight && p.free(n.candidate) {
			return n.candidate
		}
	}
	return nil
}

// match seats host on the board that it has played least, of those that can be filled.
func (p *plan) match(host *candidate) (Pairing, bool) {
	boards := slices.Clone(p.Boards)
	p.rng.Shuffle(len(boards), func(i, j int) { boards[i], boards[j] = boards[j], boards[i] })
	slices.SortStableFunc(boards, func(a, b Board) int { return cmp.Compare(host.boards[a.ID], host.boards[b.ID]) })
	unfillable := math.MaxInt
	for _, board := range boards {
		if board.Seats >= unfillable {
			continue
		}
		if table := p.fill(host, board.Seats); table != nil {
			return p.seat(table, board), true
		}
		unfillable = board.Seats
	}
	return Pairing{}, false
}

func (p *plan) fill(host *candidate, seats int) []*candidate {
	table := []*candidate{host}
	for len(table) < seats {
		var rival *candidate
		if len(p.classes) > 1 {
			rival = p.bestRival(table, p.classField(host))
		}
		if rival == nil || rival.Want == 0 {
			rival = p.bestRival(table, p.all)
		}
		if rival == nil {
			return nil
		}
		table = append(table, rival)
	}
	return table
}

// classField returns host's own class or, for the season's share of seats, the
// class of someone outside it.
func (p *plan) classField(host *candidate) []*candidate {
	if p.rng.Float64() >= p.rules.Pairing.CrossClassFraction {
		return p.classes[host.Class]
	}
	names := slices.Sorted(maps.Keys(p.classes))
	draw := p.rng.IntN(len(p.all) - len(p.classes[host.Class]))
	for _, name := range names {
		if name == host.Class {
			continue
		}
		if draw -= len(p.classes[name]); draw < 0 {
			return p.classes[name]
		}
	}
	return nil
}

// bestRival weighs the nearest versions of field that may join table.
func (p *plan) bestRival(table, field []*candidate) *candidate {
	middle, _ := slices.BinarySearchFunc(field, table[0], byStrength)
	var best *candidate
	bestWorth := -1.0
	for _, side := range []struct{ from, step int }{{middle - 1, -1}, {middle, 1}} {
		weighed := 0
		for i := side.from; i >= 0 && i < len(field) && weighed < rivalsWeighed; i += side.step {
			if c := field[i]; p.mayJoin(c, table) {
				weighed++
				if worth := p.worth(c, table); worth > bestWorth {
					best, bestWorth = c, worth
				}
			}
		}
	}
	return best
}

func (p *plan) mayJoin(c *candidate, table []*candidate) bool {
	teammates := 0
	for _, seated := range table {
		if seated == c {
			return false
		}
		if seated.Owner == c.Owner {
			teammates++
		}
	}
	room, capped := p.OwnerRoom[c.Owner]
	return p.free(c) && (teammates == 0 || p.rules.Pairing.SelfPairing && (!capped || teammates < room))
}

// worth is about how much variance a meeting of c with table would remove.
func (p *plan) worth(c *candidate, table []*candidate) float64 {
	worth := 0.0
	for _, seated := range table {
		spread := math.Sqrt(2*p.rules.Rating.Beta*p.rules.Rating.Beta + c.Account.Sigma*c.Account.Sigma + seated.Account.Sigma*seated.Account.Sigma)
		chance := 1 / (1 + math.Exp((c.Account.Mu-seated.Account.Mu)/spread*closeness))
		worth += chance * (1 - chance) * (p.doubt(c) + p.doubt(seated)) * math.Pow(rematchWorth, float64(c.met[seated]))
	}
	if c.Want == 0 {
		worth *= unwantedWorth
	}
	return worth
}

// seat gives each of table the seat that it has had least, and books the match.
func (p *plan) seat(table []*candidate, board Board) Pairing {
	p.rng.Shuffle(len(table), func(i, j int) { table[i], table[j] = table[j], table[i] })
	sat := func(who, seat int) int { return table[who].seats[[2]int{len(table), seat}] }
	for swapped := true; swapped; {
		swapped = false
		for i := range table {
			for j := range i {
				if sat(i, j)+sat(j, i) < sat(i, i)+sat(j, j) {
					table[i], table[j], swapped = table[j], table[i], true
				}
			}
		}
	}

	pairing := Pairing{Board: board.ID}
	for _, c := range table {
		pairing.Seats = append(pairing.Seats, c.ID)
		if c.Want > 0 {
			c.Want--
		} else {
			c.Spare--
		}
		c.InFlight++
		if _, capped := p.OwnerRoom[c.Owner]; capped {
			p.OwnerRoom[c.Owner]--
		}
		p.enqueue(c)
	}
	p.remember(pairing)
	return pairing
}

// need is a version's claim on the next match, as it stood when queued.
type need struct {
	*candidate
	doubt    float64
	inFlight int
}

type needQueue []need

func (q needQueue) Len() int      { return len(q) }
func (q needQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q needQueue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[j].doubt, q[i].doubt), cmp.Compare(q[i].lot, q[j].lot)) < 0
}
func (q *needQueue) Push(x any) { *q = append(*q, x.(need)) }
func (q *needQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
