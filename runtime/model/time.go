package model

import (
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/graph"
)

// opTime is what one operation of an adapter stands for.
const opTime = 20 * time.Nanosecond

// Allowance is the time that a turn's terms stand for: the graph's work, and
// the operations of each of the model's adapters and of the game's head.
func (m *Model) Allowance(t terms.Terms) time.Duration { return allowance(t, len(m.manifest.inputs)) }

// LongestAllowance is [Model.Allowance] for a model with the most inputs.
func LongestAllowance(t terms.Terms) time.Duration { return allowance(t, maxPorts) }

func allowance(t terms.Terms, inputs int) time.Duration {
	b := budget{Terms: t}
	return graph.TimeOf(t.Work) + guard.Scale(opTime, float64(inputs+1)*float64(b.adapterOps()))
}

// Slowness returns what a guard of models needs: how many times longer than the
// reference this process takes over a model that is loaded with that kernel. It
// is measured once, when first asked for, and is at least 1.
func Slowness(kernel string) func() float64 { return graph.Slowness(kernel) }
