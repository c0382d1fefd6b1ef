package graph

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Session holds the plans and buffers of one caller at a time.
type Session struct {
	graph *Graph
	env   ops.Env

	plans     map[string]*plan
	planBytes int
	arena     []byte
	key       []byte
	cells     []kernel.Cell
}

// NewSession is cheap; buffers come with the first Run.
func (g *Graph) NewSession() *Session {
	return &Session{graph: g, env: ops.Env{Kernels: g.kernels, Weights: g.weights}, plans: map[string]*plan{}}
}

// Draw sets the Lot of the runs that follow.
func (s *Session) Draw(lot Lot) { s.env.Lot = lot }

// Run evaluates the graph. The outputs are valid until the next Run, and must
// not be written to or passed back as its inputs: copy them. On ErrOverWork or
// ErrOverMemory, Usage includes the node that was refused.
func (s *Session) Run(inputs []*tensor.Tensor, limits Limits, need Need) ([]*tensor.Tensor, Usage, error) {
	if err := s.graph.checkInputs(inputs); err != nil {
		return nil, Usage{}, err
	}
	limits.Work, limits.MemoryBytes = within(limits.Work, maxWork), within(limits.MemoryBytes, maxMemoryBytes)
	s.env.Guard = limits.Guard
	if s.graph.dynamic {
		return s.runEager(inputs, limits)
	}
	p, usage, err := s.planFor(inputs, limits, need)
	switch {
	case errors.Is(err, errUnplanned):
		return s.runEager(inputs, limits)
	case err != nil:
		return nil, usage, err
	case p.eager:
		outputs, _, err := s.runEager(inputs, limits)
		return outputs, usage, err
	}
	s.cells = s.cells[:0]
	for _, c := range need.Cells {
		if c.Row >= 0 && c.Row < p.rows && c.Col >= 0 && c.Col < p.cols {
			s.cells = append(s.cells, kernel.Cell{Row: int32(c.Row), Col: int32(c.Col)})
		}
	}
	if err := p.run(inputs, s.cells, limits.Guard); err != nil {
		return nil, usage, err
	}
	return p.outputs, usage, nil
}

func within(limit, ceiling int64) int64 {
	if limit == 0 {
		return ceiling
	}
	return min(limit, ceiling)
}

func (g *Graph) checkInputs(inputs []*tensor.Tensor) error {
	if len(inputs) != len(g.Inputs) {
		return fmt.Errorf("the graph takes %d inputs, not %d", len(g.Inputs), len(inputs))
	}
	for i, port := range g.Inputs {
		t := inputs[i]
		fits := t.DType == port.DType && len(t.Data) == sizeOf(t) && (port.Shape == nil || len(port.Shape) == len(t.Shape))
		for axis := 0; fits && axis < len(port.Shape); axis++ {
			fits = port.Shape[axis].Size < 0 || port.Shape[axis].Size == t.Shape[axis]
		}
		if !fits {
			return fmt.Errorf("input %q is %v, but the graph takes %v%v", port.Name, t, port.DType, port.Shape)
		}
	}
	return nil
}

func (s *Session) runEager(inputs []*tensor.Tensor, limits Limits) ([]*tensor.Tensor, Usage, error) {
	t := trace{limits: limits, eager: true}
	if err := t.run(s.graph, &s.env, inputs); err != nil {
		return nil, t.usage, err
	}
	var outputs []*tensor.Tensor
	for _, number := range s.graph.results {
		out := t.tensors[number].Clone()
		quietNaNs(out.DType, out.Data)
		outputs = append(outputs, out)
	}
	return outputs, t.usage, nil
}

// planFor finds or makes the plan for the inputs' shapes and the outputs needed.
func (s *Session) planFor(inputs []*tensor.Tensor, limits Limits, need Need) (*plan, Usage, error) {
	s.key = strconv.AppendBool(s.key[:0], limits.Surcharges)
	for _, t := range inputs {
		s.key = append(s.key, byte(len(t.Shape)))
		for _, size := range t.Shape {
			s.key = binary.AppendUvarint(s.key, uint64(size))
		}
	}
	for i := range s.graph.Outputs {
		s.key = append(s.key, byte(need.of(i)))
	}
	if p := s.plans[string(s.key)]; p != nil && p.usage.Work <= limits.Work && p.usage.MemoryBytes <= limits.MemoryBytes {
		return p, p.usage, nil
	}

	t := trace{limits: limits}
	if err := t.run(s.graph, &s.env, inputs); err != nil {
		return nil, t.usage, err
	}
	p := lower(s.graph, &t, need)
	if s.planBytes += p.heldBytes; p.arenaBytes > len(s.arena) || s.planBytes > maxPlanBytes {
		clear(s.plans)
		s.planBytes = p.heldBytes
	}
	if p.arenaBytes > len(s.arena) {
		// Growing by a quarter at least spares a list that lengthens each turn.
		s.arena = tensor.Bytes(kernel.Aligned(max(p.arenaBytes, len(s.arena)*5/4) / 4))
	}
	p.bind(s.arena)
	s.plans[string(s.key)] = p
	return p, p.usage, nil
}

// extent is how much of an output is read.
type extent byte

const (
	nothing extent = iota
	someCells
	everything
)

func (n Need) of(output int) extent {
	switch {
	case output < len(n.Outputs) && !n.Outputs[output]:
		return nothing
	case n.Sparse && n.Output == output:
		return someCells
	}
	return everything
}

// quietNaNs gives every NaN one pattern. Processors differ in which they make,
// and no operator can tell.
func quietNaNs(dtype tensor.DType, data []byte) {
	switch dtype {
	case tensor.F16:
		replaceAbove(tensor.As[uint16](data), 0x7c00, 0x7e00)
	case tensor.BF16:
		replaceAbove(tensor.As[uint16](data), 0x7f80, 0x7fc0)
	case tensor.F32:
		replaceAbove(tensor.As[uint32](data), 0x7f80<<16, 0x7fc0<<16)
	case tensor.F64:
		replaceAbove(tensor.As[uint64](data), math.Float64bits(math.Inf(1)), 0x7ff8<<48)
	}
}

func replaceAbove[T uint16 | uint32 | uint64](floats []T, infinity, nan T) {
	for i, bits := range floats {
		if bits<<1 > infinity<<1 {
			floats[i] = nan
		}
	}
}

// HeldBytes is what the session keeps between runs.
func (s *Session) HeldBytes() int64 { return int64(len(s.arena) + s.planBytes) }

// RunBytes is the most that a session holds during a run that is charged so much memory.
func RunBytes(charged int64) int64 { return (2*charged+spareArenaBytes)*5/4 + maxPlanBytes }
