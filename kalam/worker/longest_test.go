package worker

import (
	"testing"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func TestNoTermsOverflowAJobsTimeout(t *testing.T) {
	box := must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	terms := must(cartridge.Read(games.Builtins()[0].Files)).Terms()
	turns := guard.Limit(time.Second) * time.Duration(2*terms.MaxTurns)
	if got := longestMatch(box, terms, 2); got < turns {
		t.Errorf("two seats may take %v, but the timeout is %v", turns, got)
	}
	terms = terms.WithTurnMS(60_000)
	terms.MaxTurns = 1_000_000
	if match, admission := longestMatch(box, terms, 64), longestAdmission(box, terms, 1000); match < turns || admission < turns {
		t.Errorf("the longest terms give %v and %v", match, admission)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
