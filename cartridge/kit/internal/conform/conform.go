// Package conform holds a loaded game to the cartridge contract.
//
// It records a few short matches, and most checks then ask for the same things
// in another way and compare. Matches are tried smallest first and turns in
// order, so the first failure that a check meets is its smallest.
package conform

import (
	"context"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
)

// Outcome is the verdict of one check.
type Outcome struct {
	Name, Message   string
	Failed, Skipped bool
	Call            Call
}

// A check returns what it tried, or a [*failure], a [skip], or a fault of the platform.
type check struct {
	name string
	run  func(*suite) (string, error)

	// gate says that the checks after this one cannot run if it fails.
	gate bool
}

// largeActions is for authors alone. On a ladder the referee bounds what an
// action may add, so a cartridge that keeps too much can still be hosted.
const largeActions = "large-actions"

var checks = []check{
	{"manifests", (*suite).manifests, false},
	{"reference", (*suite).reference, false},
	{"boards", (*suite).boards, true},
	{"play", (*suite).play, true},
	{"ending", (*suite).ending, false},
	{"results", (*suite).results, true},
	{"determinism", (*suite).determinism, false},
	{"state", (*suite).state, false},
	{"reuse", (*suite).reuse, false},
	{"waves", (*suite).waves, false},
	{"action-forms", (*suite).actionForms, false},
	{"refs", (*suite).refs, false},
	{"junk-actions", (*suite).junkActions, false},
	{largeActions, (*suite).largeActions, false},
	{"junk-state", (*suite).junkState, false},
	{"replays", (*suite).replays, false},
	{"schemas", (*suite).schemas, false},
	{"headroom", (*suite).headroom, false},
	{"fairness", (*suite).fairness, false},
}

type suite struct {
	ctx     context.Context
	game    *cartridge.Game
	matches []*match // recorded by play
}

// Run runs every check or, for a host, those that a ladder depends on.
func Run(ctx context.Context, game *cartridge.Game, forHost bool) ([]Outcome, error) {
	s := &suite{ctx: ctx, game: game}
	var outcomes []Outcome
	var closed error
	for _, c := range checks {
		if forHost && c.name == largeActions {
			continue
		}
		outcome, err := Outcome{Name: c.name}, closed
		if err == nil {
			outcome.Message, err = c.run(s)
		}
		if failed, ok := errors.AsType[*failure](err); ok {
			outcome.Failed, outcome.Message, outcome.Call = true, err.Error(), failed.call
			if c.gate {
				closed = skip("it needs " + c.name + " to pass")
			}
		} else if why, ok := errors.AsType[skip](err); ok {
			outcome.Skipped, outcome.Message = true, string(why)
		} else if err != nil {
			return nil, fmt.Errorf("checking %s: %w", c.name, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// skip is why a check does not apply.
type skip string

func (s skip) Error() string { return string(s) }

// failure is a broken promise.
type failure struct {
	message string
	call    Call
}

func (f *failure) Error() string { return f.message }

func fail(format string, args ...any) error { return Call{}.fail(format, args...) }
