package ladder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"
)

type finals struct {
	Pool
	Rules Rules
	Games int
}

func (f finals) Schedule(played []Pairing, limit int, rng *rand.Rand) []Pairing {
	f.Recent = played
	return DrawFinals(f.Pool, f.Rules, f.Games, limit, rng)
}

func finalsOf(finalists, games int, seats ...int) finals {
	f := finals{Games: games}
	for i := range finalists {
		f.Contenders = append(f.Contenders, Contender{ID: id(i), Owner: id(i)})
	}
	for i, n := range seats {
		f.Boards = append(f.Boards, Board{ID: id(fmt.Sprint("board ", i)), Seats: n})
	}
	return f
}

// playOut schedules batch after batch until the finals are over.
func playOut(f finals, played []Pairing, batch int) []Pairing {
	rng := rand.New(rand.NewPCG(1, 2))
	for {
		next := f.Schedule(played, batch, rng)
		if len(next) == 0 {
			return played
		}
		played = append(played, next...)
	}
}

func gamesOf(id uuid.UUID, matches []Pairing) (games int) {
	for _, match := range matches {
		if slices.Contains(match.Seats, id) {
			games++
		}
	}
	return games
}

// widest returns the largest difference that any finalist has between two rivals, two boards and two seats.
func widest(f finals, matches []Pairing) (rivals, boards, seats int) {
	counts := map[[2]any]int{}
	for _, match := range matches {
		for seat, id := range match.Seats {
			counts[[2]any{id, match.Board}]++
			counts[[2]any{id, fmt.Sprint(seat, " of ", len(match.Seats))}]++
			for _, rival := range match.Seats {
				counts[[2]any{id, rival}]++
			}
		}
	}
	width := func(values []int) int { return slices.Max(values) - slices.Min(values) }
	for _, own := range f.Contenders {
		var byRival, byBoard []int
		for _, rival := range f.Contenders {
			if rival.Owner != own.Owner {
				byRival = append(byRival, counts[[2]any{own.ID, rival.ID}])
			}
		}
		for _, board := range f.Boards {
			byBoard = append(byBoard, counts[[2]any{own.ID, board.ID}])
			var bySeat []int
			for seat := range board.Seats {
				bySeat = append(bySeat, counts[[2]any{own.ID, fmt.Sprint(seat, " of ", board.Seats)}])
			}
			seats = max(seats, width(bySeat))
		}
		rivals, boards = max(rivals, width(byRival)), max(boards, width(byBoard))
	}
	return rivals, boards, seats
}

func TestFinalsAreEvenlySpread(t *testing.T) {
	for name, c := range map[string]struct {
		finals
		rivals, boards, seats int
	}{
		"two finalists":           {finalsOf(2, 12, 2, 2), 0, 0, 0},
		"a double round robin":    {finalsOf(6, 10, 2, 2), 0, 0, 0},
		"an odd field":            {finalsOf(5, 12, 2, 2, 2), 0, 0, 0},
		"games that do not split": {finalsOf(6, 19, 2, 2), 1, 1, 1},
		"more rivals than games":  {finalsOf(30, 8, 2, 2), 1, 0, 0},
		"four seats":              {finalsOf(8, 28, 4, 4), 0, 0, 0},
		"boards of three sizes":   {finalsOf(7, 36, 2, 3, 4), 1, 0, 0},
		"several batches":         {finalsOf(40, 78, 2, 2, 2), 2, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			matches := playOut(c.finals, nil, 1000)
			if rivals, boards, seats := widest(c.finals, matches); rivals > c.rivals || boards > c.boards || seats > c.seats {
				t.Errorf("counts differ by %d over rivals, %d over boards and %d over seats", rivals, boards, seats)
			}
			var halfway []int
			for _, finalist := range c.Contenders {
				halfway = append(halfway, gamesOf(finalist.ID, matches[:len(matches)/2]))
				if games := gamesOf(finalist.ID, matches); games != c.Games {
					t.Errorf("%s has %d matches", finalist.ID, games)
				}
			}
			if slices.Max(halfway)-slices.Min(halfway) > 3 {
				t.Errorf("halfway they have played %v", halfway)
			}
		})
	}
}

func TestOnlyAFillerPlaysMoreThanItsShare(t *testing.T) {
	f := finalsOf(3, 3, 2)
	if matches := playOut(f, nil, 100); len(matches) != 4 {
		t.Errorf("nine seats made %v", matches)
	}
	f.Contenders[2].Spare = 1
	matches := playOut(f, nil, 100)
	if gamesOf(id("0"), matches) != 3 || gamesOf(id("1"), matches) != 3 || gamesOf(id("2"), matches) > 4 {
		t.Errorf("%v", matches)
	}
}

func TestFinalsKeepAnOwnersVersionsApart(t *testing.T) {
	f := finalsOf(4, 6, 2, 4)
	f.Contenders[1].Owner = id("0")
	for _, match := range playOut(f, nil, 100) {
		if slices.Contains(match.Seats, id("0")) && slices.Contains(match.Seats, id("1")) {
			t.Errorf("%v", match)
		}
	}
	f.Rules.Pairing.SelfPairing = true
	if !slices.ContainsFunc(playOut(f, nil, 100), func(match Pairing) bool { return len(match.Seats) == 4 }) {
		t.Error("the board of four is not played")
	}
}

func TestFinalsMakeUpForWhatWasPlayed(t *testing.T) {
	f := finalsOf(4, 6, 2, 2)
	lopsided := Pairing{Board: id("board 0"), Seats: []uuid.UUID{id("0"), id("1")}}
	matches := playOut(f, []Pairing{lopsided, lopsided}, 100)
	if rivals, boards, seats := widest(f, matches); len(matches) != 12 || rivals+boards+seats > 0 {
		t.Errorf("%v", matches)
	}
	gone := []Pairing{{Board: id("taken out"), Seats: []uuid.UUID{id("0"), id("withdrawn")}}}
	if games := gamesOf(id("0"), playOut(f, gone, 100)); games != 6 {
		t.Errorf("it has %d matches", games)
	}
	if matches := playOut(finalsOf(0, 6, 2), nil, 100); len(matches) > 0 {
		t.Errorf("nobody played %v", matches)
	}
}

func BenchmarkFinals(b *testing.B) {
	for _, f := range []finals{finalsOf(100, 200, 2, 2, 2), finalsOf(100, 200, 2, 4, 8), finalsOf(5000, 100, 2)} {
		b.Run(fmt.Sprint(len(f.Contenders), "x", f.Boards[len(f.Boards)-1].Seats), func(b *testing.B) {
			for b.Loop() {
				f.Schedule(nil, 1000, rand.New(rand.NewPCG(1, 2)))
			}
		})
	}
}
