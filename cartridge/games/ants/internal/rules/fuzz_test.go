package rules

import (
	"testing"

	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
)

func FuzzBoard(f *testing.F) {
	gametest.FuzzBoard(f, Game, pond, `{"rows":1,"cols":2,"players":1,"symmetry":{"dr":0,"dc":0},"water":[0,2],"hills":[[0,0]]}`)
}

func FuzzState(f *testing.F) { gametest.FuzzState(f, Game, pond) }
