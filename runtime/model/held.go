package model

import (
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/graph"
)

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
