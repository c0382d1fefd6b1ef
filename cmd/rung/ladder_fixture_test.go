package main

import (
	"testing"

	"github.com/rung-ladder/rung/arcade"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma"
	"github.com/rung-ladder/rung/soma/somatest"
)

// startLadder starts what "rung up" serves, in this process.
func startLadder(t testing.TB, opts somatest.Options) *somatest.Ladder {
	t.Helper()
	opts.Part = func(settings config.File, memory *budget.Memory) soma.Part {
		return arcade.Part(settings, memory, examples.Files)
	}
	return somatest.Start(t, opts)
}
