package rules

import (
	"github.com/rung-ladder/rung/cartridge/games/reversi/internal/discs"
	"github.com/rung-ladder/rung/cartridge/guest"
)

const (
	seats       = 2
	mostOpening = 20
)

// A board is a starting position, as dark has it, and how many moves are then
// made at random so that no two matches need be alike.
type board struct {
	start   discs.Position
	opening int
}

func readBoard(file guest.Value) (b board, err error) {
	for _, key := range []string{"rows", "cols"} {
		if _, ok := file.Get(key).Int(discs.Side, discs.Side); !ok {
			return b, guest.Errorf("MAP_BAD_SHAPE", "%s must be %d; holes make a smaller board", key, discs.Side)
		}
	}
	if _, ok := file.Get("players").Int(seats, seats); !ok {
		return b, guest.Errorf("MAP_BAD_SHAPE", "players must be %d", seats)
	}
	if err := file.OnlyKeys("MAP_BAD_SHAPE", "id", "players", "rows", "cols", "squares", "opening"); err != nil {
		return b, err
	}
	var ok bool
	if b.opening, ok = file.Get("opening").Int(0, mostOpening); !ok && file.Get("opening").Exists() {
		return b, guest.Errorf("MAP_BAD_SHAPE", "opening must be a whole number from 0 to %d", mostOpening)
	}
	sets, err := file.Get("squares").Grid(discs.Side, discs.Side, ".xo#")
	if err != nil {
		return b, err
	}
	b.start = discs.Position{Mine: discs.Set(sets[1][0]), Theirs: discs.Set(sets[2][0]), Holes: discs.Set(sets[3][0])}
	if b.start.Legal() == 0 {
		return b, guest.Errorf("MAP_UNPLAYABLE", "dark, which is x, has no first move")
	}
	return b, nil
}

func (b board) Board(w *guest.Writer) {
	w.Key("rows").Int(discs.Side)
	w.Key("cols").Int(discs.Side)
	w.Key("opening").Int(b.opening)
	w.Key("squares").Grid(discs.Side, discs.Side, ".xo#",
		guest.Bits{uint64(b.start.Mine)}, guest.Bits{uint64(b.start.Theirs)}, guest.Bits{uint64(b.start.Holes)})
}
