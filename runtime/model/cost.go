package model

import (
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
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

// ConstantBytes is the size of the weights in memory. A small file can ask for many.
func (m *Model) ConstantBytes() int64 { return m.graph.ConstantBytes() }

// adapterBytes bounds the values and tensors that adapters make in one turn.
const adapterBytes = 64 << 20

// TurnBytes is the most that a seat holds during a turn whose graph is charged so much memory.
func TurnBytes(charged int64) int64 { return graph.RunBytes(charged) + adapterBytes }

// Shed drops the seat's buffers if they come to more than keep bytes. Its memory
// and its last action stay, so no result changes.
func (s *Seat) Shed(keep int64) {
	if s.session.HeldBytes()+int64(s.encoder.machine.Arena.HeldBytes()) <= keep {
		return
	}
	s.session, s.encoder.machine = s.model.graph.NewSession(), adapter.Machine{}
	clear(s.inputs)
	clear(s.outputs)
	clear(s.read)
	clear(s.encoder.inputs)
}
