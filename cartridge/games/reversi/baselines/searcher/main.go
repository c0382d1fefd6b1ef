// Command searcher is Reversi's strongest baseline: an alpha-beta search that
// values corners and freedom of movement.
package main

import (
	"bufio"
	"os"

	"github.com/rung-ladder/rung/cartridge/games/reversi/internal/discs"
	"github.com/rung-ladder/rung/cartridge/guest"
)

const (
	depth = 4
	// won outweighs any estimate.
	won = 1 << 20
)

func main() {
	for views := bufio.NewScanner(os.Stdin); views.Scan(); {
		view, err := guest.Parse(views.Text())
		if err != nil {
			os.Exit(1)
		}
		p := discs.Position{Mine: readSet(view.Get("mine")), Theirs: readSet(view.Get("theirs")), Holes: readSet(view.Get("holes"))}
		_, square := search(p, depth, -2*won, 2*won)
		row, col := square.Place()
		if _, err := os.Stdout.WriteString(guest.Sprintf(`{"row":%d,"col":%d}`+"\n", row, col)); err != nil {
			os.Exit(1)
		}
	}
}

func readSet(list guest.Value) (set discs.Set) {
	for _, place := range list.Items {
		row, _ := place.At(0).Int(0, discs.Side-1)
		col, _ := place.At(1).Int(0, discs.Side-1)
		set |= discs.At(row, col)
	}
	return set
}

// search returns the worth of a position to its player, held between floor and
// ceiling, and the move that gives it.
func search(p discs.Position, depth, floor, ceiling int) (worth int, best discs.Set) {
	legal, replies := p.Legal(), p.Turned().Legal()
	switch lead := p.Mine.Count() - p.Theirs.Count(); {
	case legal|replies == 0:
		return lead + won*min(max(lead, -1), 1), 0
	case depth == 0:
		const corners = 1 | 1<<7 | 1<<56 | 1<<63
		return 8*((p.Mine&corners).Count()-(p.Theirs&corners).Count()) + legal.Count() - replies.Count(), 0
	case legal == 0:
		worth, _ = search(p.Turned(), depth, -ceiling, -floor)
		return -worth, 0
	}
	for square := range legal.All {
		if theirs, _ := search(p.Play(square).Turned(), depth-1, -ceiling, -floor); -theirs > floor {
			floor, best = -theirs, square
		}
		if floor >= ceiling {
			break
		}
	}
	return floor, best
}
