package model

import (
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/graph"
)

// opTime is what one operation of an adapter stands for.
const opTime = 20 * time.Nanosecond

// Allowance is the time that a turn's budget stands for: the graph's work, and
// the operations of each of the model's adapters and of the game's head.
func (m *Model) Allowance(budget Budget) time.Duration { return m.manifest.Allowance(budget) }

// Allowance is [Model.Allowance] for any model with this manifest.
func (m *Manifest) Allowance(budget Budget) time.Duration { return budget.time(len(m.inputs)) }

// LongestAllowance is [Model.Allowance] for a model with the most inputs.
func (b Budget) LongestAllowance() time.Duration { return b.time(maxPorts) }

func (b Budget) time(inputs int) time.Duration {
	return graph.TimeOf(b.Work) + guard.Scale(opTime, float64(inputs+1)*float64(b.adapterOps()))
}

// Slowness is how many times longer than the reference this process takes over
// a model. It is measured once, and is at least 1.
func Slowness() float64 { return graph.Slowness() }
