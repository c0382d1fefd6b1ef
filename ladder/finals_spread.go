package ladder

// A tally is one kind of thing that the finals spread evenly.
type tally uint64

const (
	meetings     tally = iota // of two finalists
	boardGames                // of a finalist on a board
	seatGames                 // of a finalist in a seat, among matches of one size
	boardMeeting              // of two finalists on a board
	seatMeeting               // of two finalists, with the first in the earlier seat
)

// tallyWeights say what gives way when not everything can be even.
var tallyWeights = [...]int{meetings: 64, boardGames: 32, seatGames: 16, boardMeeting: 1, seatMeeting: 1}

const (
	// Evening out stops after so many changes to a tally for each match, or in all.
	// The second bound is about a quarter of a second.
	effortPerMatch = 60_000
	effortInAll    = 10_000_000
)

// A spread measures how uneven a schedule is, as the weighted sum of the squares
// of its tallies. With their totals fixed, that is least when they are equal.
type spread struct {
	counts             map[uint64]int
	unevenness, effort int
}

// tallyKey packs indices below 2^20.
func tallyKey(kind tally, a, b, c int) uint64 {
	return uint64(kind)<<60 | uint64(a)<<40 | uint64(b)<<20 | uint64(c)
}

func (s *spread) add(kind tally, a, b, c, by int) {
	key := tallyKey(kind, a, b, c)
	before := s.counts[key]
	if before+by == 0 {
		delete(s.counts, key)
	} else {
		s.counts[key] = before + by
	}
	s.unevenness += tallyWeights[kind] * by * (2*before + by)
	s.effort++
}

// count adds a fixture to the tallies, or with by -1 takes it out.
func (s *spread) count(x fixture, by int) {
	for seat, who := range x.seats {
		s.add(boardGames, who, x.board, 0, by)
		s.add(seatGames, who, seat, len(x.seats), by)
		for _, other := range x.seats[:seat] {
			s.add(meetings, min(who, other), max(who, other), 0, by)
			if len(x.seats) == 2 { // In a crowd the seats and boards of one pair matter little.
				s.add(boardMeeting, min(who, other), max(who, other), x.board, by)
				s.add(seatMeeting, other, who, 0, by)
			}
		}
	}
}

// familiarity is how much who has already seen of a fixture's board and of those seated.
func (s *spread) familiarity(who int, x fixture) int {
	cost := tallyWeights[boardGames] * s.counts[tallyKey(boardGames, who, x.board, 0)]
	for _, other := range x.seats {
		cost += tallyWeights[meetings] * s.counts[tallyKey(meetings, min(who, other), max(who, other), 0)]
	}
	return cost
}

// even tries random exchanges between fixtures, none of which changes how many
// matches anyone has. It anneals: early on it also keeps those that do a little
// harm, since the last unevenness can often be moved only through a worse draw.
func (d *draw) even() {
	budget := min(effortPerMatch*len(d.fixtures), effortInAll)
	for d.effort = 0; d.effort < budget; d.effort++ {
		heat := float64(tallyWeights[seatGames]) * max(1-1.25*float64(d.effort)/float64(budget), 0)
		a, b := &d.fixtures[d.rng.IntN(len(d.fixtures))], &d.fixtures[d.rng.IntN(len(d.fixtures))]
		i, j := d.rng.IntN(len(a.seats)), d.rng.IntN(len(b.seats))
		allowed := int(heat * d.rng.ExpFloat64())
		switch move := d.rng.IntN(4); {
		case move == 0 || a == b:
			j = d.rng.IntN(len(a.seats))
			d.try(allowed, &a.seats[i], &a.seats[j], a)
		case move == 1 && len(a.seats) == len(b.seats):
			d.try(allowed, &a.board, &b.board, a, b)
		case d.mayJoin(a.seats[i], b.seats, j) && d.mayJoin(b.seats[j], a.seats, i):
			d.try(allowed, &a.seats[i], &b.seats[j], a, b)
		}
	}
}

// try exchanges two values of some fixtures, and undoes that if it adds more unevenness than allowed.
func (d *draw) try(allowed int, x, y *int, fixtures ...*fixture) {
	if *x == *y {
		return
	}
	exchange := func() {
		for _, f := range fixtures {
			d.count(*f, -1)
		}
		*x, *y = *y, *x
		for _, f := range fixtures {
			d.count(*f, 1)
		}
	}
	before := d.unevenness
	if exchange(); d.unevenness > before+allowed {
		exchange()
	}
}
