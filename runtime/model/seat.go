package model

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/graph"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// budget bounds one turn of a model. A term that is zero takes its default.
type budget struct {
	terms.Terms
	guard *guard.Guard
	room  func(charged int64) error
}

func (b *budget) adapterOps() int64 { return cmp.Or(b.AdapterOps, adapter.DefaultOps) }

// surcharges keep, for the graph and for each adapter, a second tally of what is
// slow for its price. Each is then charged the greater of its two tallies.
func (b *budget) surcharges() bool { return b.Semantics >= 2 }

// Seat plays one seat of one match, and holds its memory and buffers. It
// serves one caller at a time.
type Seat struct {
	model   *Model
	encoder *Encoder
	session *graph.Session
	inputs  []*tensor.Tensor // in the graph's order
	outputs []*tensor.Tensor // in the manifest's order
	wanted  []bool           // in the graph's order
	read    []*tensor.Tensor // in the head's order
	decoder decoder
	// place and turns, with the seed of the terms, decide what the graph draws.
	place, turns uint64
}

// NewSeat returns the first seat of a match, with no memory.
func (m *Model) NewSeat() *Seat {
	return &Seat{
		model:   m,
		encoder: m.manifest.newEncoder(),
		session: m.graph.NewSession(),
		inputs:  make([]*tensor.Tensor, len(m.inputs)),
		outputs: make([]*tensor.Tensor, len(m.outputs)),
		wanted:  make([]bool, len(m.graph.Outputs)),
	}
}

// Begin makes this the seat of that number in a new match. It drops the memory and
// keeps the buffers. What random operators draw depends only on the seed of
// the terms, the number, and how many turns the seat has played since.
func (s *Seat) Begin(number int) {
	s.place, s.turns = uint64(number), 0
	for i := range s.encoder.memory {
		s.encoder.memory[i].DType = 0
	}
}

// Act returns the action for a view under the terms and their head, as JSON that is valid
// until the seat's next call. A refusal is the entry's fault, and a strike; any
// other error says that the view does not suit the head. The seat's memory changes
// only when the graph has answered.
//
// watch, unless it is nil, guards the turn, which must be the work of its Run. A
// seat whose turn was abandoned is of no further use. room, unless it is nil, is
// told the graph's memory so far, before any is allocated for it. It may wait. If
// it fails, so does the turn, and the entry is not at fault.
func (s *Seat) Act(view []byte, head *Head, t terms.Terms, watch *guard.Guard, room func(charged int64) error) ([]byte, inference.Usage, error) {
	return s.act(view, head, &budget{t, watch, room}, false)
}

// Trace is Act with every output computed in full. After an error it holds as
// much as there was.
func (s *Seat) Trace(view []byte, head *Head, t terms.Terms) (inference.Trace, error) {
	action, usage, err := s.act(view, head, &budget{Terms: t}, true)
	manifest := s.model.manifest
	trace := inference.Trace{
		Inputs: export(manifest.inputs, s.encoder.inputs), Outputs: export(manifest.outputs, s.outputs),
		Action: action, Usage: usage,
	}
	if err == nil {
		trace.Scores = s.decoder.unitScores(head)
	}
	return trace, err
}

func (s *Seat) act(text []byte, head *Head, budget *budget, dense bool) ([]byte, inference.Usage, error) {
	var usage inference.Usage
	clear(s.outputs)
	s.session.Draw(graph.Lot{Seed: budget.Program.Seed, Seat: s.place, Turn: s.turns})
	s.turns++
	view, err := s.encoder.encode(text, budget, &usage)
	if err != nil {
		return nil, usage, s.blameMemory(err)
	}
	if head == nil {
		return nil, usage, errors.New("the game has no head, so only programs can play it")
	}
	cells, err := s.decoder.begin(head, view)
	if err != nil {
		return nil, usage, err
	}
	need, err := s.need(head, cells)
	if err != nil {
		return nil, usage, err
	}
	if dense {
		need = graph.Need{}
	}
	if err := s.infer(budget, need, inference.GraphFailed, &usage); err != nil {
		return nil, usage, s.blameMemory(err)
	}
	s.encoder.memory.keep(s.model.manifest.outputs, s.outputs)
	action, err := s.decode(head, view, budget)
	return action, usage, err
}

func (s *Seat) decode(head *Head, view value.Value, budget *budget) ([]byte, error) {
	s.read = s.read[:0]
	for _, name := range head.outputs {
		s.read = append(s.read, s.outputs[find(s.model.manifest.outputs, name)])
	}
	action, err := s.decoder.decode(head, view, s.read, &s.encoder.machine, budget.adapterOps())
	if err != nil {
		return nil, refuse(inference.HeadUnreadable, "%v", err)
	}
	return action, nil
}

func (s *Seat) blameMemory(err error) error {
	fault, ok := refusal.As(err)
	if ok && !s.encoder.memory.empty() && (fault.Code == inference.AdapterInvalid || fault.Code == inference.GraphFailed) {
		return refuse(inference.MemoryRoundTrip, "given its own memory: %s", fault.Detail)
	}
	return err
}

// need tells the graph which outputs, and which of their cells, will be read.
func (s *Seat) need(head *Head, cells []tensor.Cell) (graph.Need, error) {
	declared := s.model.manifest.outputs
	need := graph.Need{Outputs: s.wanted}
	for i, out := range declared {
		s.wanted[s.model.outputs[i]] = slices.Contains(memoryNames[:], out.Name)
	}
	for _, name := range head.outputs {
		at := find(declared, name)
		if at < 0 {
			return need, refuse(inference.HeadUnreadable, "the game reads an output named %q, which the manifest does not declare", name)
		}
		place := s.model.outputs[at]
		if head.perCell() && !s.wanted[place] {
			need.Sparse, need.Output, need.Cells = true, place, cells
		}
		s.wanted[place] = true
	}
	return need, nil
}

// infer runs the graph on the encoder's inputs and fills s.outputs.
func (s *Seat) infer(budget *budget, need graph.Need, code string, usage *inference.Usage) error {
	for i, at := range s.model.inputs {
		s.inputs[i] = s.encoder.inputs[at]
	}
	limits := graph.Limits{Work: budget.Work, MemoryBytes: budget.ModelMemoryBytes, Surcharges: budget.surcharges(), Guard: budget.guard, Room: budget.room}
	start := time.Now()
	outputs, used, err := s.session.Run(s.inputs, limits, need)
	usage.Work, usage.MemoryBytes, usage.GraphTime = used.Work, used.MemoryBytes, time.Since(start)
	if err != nil {
		return graphError(code, err)
	}
	elements := 0
	for i, out := range s.model.manifest.outputs {
		t := outputs[s.model.outputs[i]]
		if err := s.encoder.bound.check(out, t); err != nil {
			return refuse(code, "the graph's output %v", err)
		}
		if elements += t.Len(); elements > inference.MaxElements {
			return refuse(code, "the graph's outputs hold more than %d elements", inference.MaxElements)
		}
		s.outputs[i] = t
	}
	return nil
}

// graphError words the failure of a run, under code unless it passed a budget.
func graphError(code string, err error) error {
	switch {
	case errors.Is(err, graph.ErrOverWork) && code == inference.ProbeFailed:
		code = inference.ProbeTooSlow
	case errors.Is(err, graph.ErrOverWork):
		code = inference.TooSlow
	case errors.Is(err, graph.ErrOverMemory) && code == inference.GraphFailed:
		code = inference.GraphOverMemory
	}
	return refuse(code, "%v", err)
}
