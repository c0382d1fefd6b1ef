package worker

import (
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	// longestLoad covers compiling the largest program that the sandbox takes,
	// twice over. A model loads far sooner.
	longestLoad = 3 * time.Minute
	// longestRuntime covers compiling a runtime, if it is not warm after all.
	longestRuntime = 5 * time.Minute
	// longestLook is how long a seat can go on past its limit before the guard looks.
	longestLook = 10 * time.Second
)

// longestMatch is the most processor time that the entries of one match can take
// on this machine, loading included, before the guard stops them. Played
// again it is [guard.Patience] times as much. It leaves out the cartridge's
// calls, two for each turn, which the sandbox's timeout bounds.
func longestMatch(box *sandbox.Sandbox, t terms.Terms, seats []store.Seat) (all time.Duration) {
	for _, seat := range seats {
		all = guard.Scale(all+longestSeat(box, t.For(seat.Entry.Kind), t.MaxTurns, 1), 1)
	}
	return all
}

// longestAdmission is the most processor time that [kalam.Shelf.Measure] can take on this
// machine, for a game with that many reference observations.
func longestAdmission(box *sandbox.Sandbox, t terms.Terms, kind string, cases int) time.Duration {
	const probes = 1
	return longestSeat(box, t.For(kind), cases+probes, cases)
}

// longestSeat holds for a seat with those terms, however it is run.
func longestSeat(box *sandbox.Sandbox, t terms.Terms, turns, starts int) time.Duration {
	return max(longestProgram(t, turns, starts), longestModel(box, t, turns))
}

func longestProgram(t terms.Terms, turns, starts int) time.Duration {
	p := t.Program
	start := guard.Limit(terms.FuelTime(p.StartFuel)+p.BankTime()) + guard.Reserve(p.MemoryBytes)
	all := guard.Scale(start, float64(starts)) + guard.Scale(guard.Limit(terms.FuelTime(p.TurnFuel)), float64(turns))
	return guard.Scale(all+longestLoad+longestLook, guard.Slowness())
}

func longestModel(box *sandbox.Sandbox, t terms.Terms, turns int) time.Duration {
	all := guard.Reserve(t.ModelMemoryBytes) + guard.Scale(guard.Limit(model.LongestAllowance(t)), float64(turns))
	return guard.Scale(all+longestLoad+longestLook, model.Slowness(box.Config().Kernel)())
}
