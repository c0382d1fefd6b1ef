// Package graph runs ONNX graphs under budgets of work and memory, with the
// same bits on every machine.
//
// Load checks a file and folds its constants. For each set of input shapes a
// Session traces the graph once, charging each node, and lowers the trace to a
// plan: steps over one arena, with convolutions and what lies between them fused.
// A graph whose shapes or branches depend on its inputs' values, or that has
// loops, is traced at every run instead.
package graph

import (
	"errors"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Run's error wraps one of these when a node would pass a limit.
var (
	ErrOverWork   = errors.New("over the budget of work")
	ErrOverMemory = errors.New("over the budget of memory")
)

// Operators lists the operators that Load accepts, sorted.
func Operators() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(ops.Names(), maps.Keys(controls))))
}

// Graph is a loaded model. It is immutable: goroutines may share it.
type Graph struct {
	// Inputs lists what Run takes, and Outputs what it returns, in order.
	Inputs, Outputs []tensor.Port
	kernels         *kernel.Set
	weights         *ops.Weights

	block
	// Tensors are numbered, those of subgraphs too, and the inputs first. constants has nil for one that varies.
	constants []*tensor.Tensor
	// dynamic says that some shape or branch depends on an input's values or on chance, or that there are loops.
	dynamic bool
	// listBytes is the size of the weights that attributes hold.
	listBytes int
}

// The package's own ceilings: a minute's work, and memory that 32-bit offsets reach.
const (
	maxWork        = 600_000_000_000
	maxMemoryBytes = 1 << 30
)

// Lot decides what the random operators of a Run draw: the same for the same Lot, and unrelated for any other.
type Lot = ops.Lot

// Limits bounds one Run. A zero field means the package's own ceiling.
type Limits struct {
	Work, MemoryBytes int64
	// Surcharges keeps a second tally, of the operators and shapes that are slow
	// for their price. The work is then the greater of the two.
	Surcharges bool
	// Guard, if set, may abandon the Run, which must then be inside its own.
	// The Session is of no further use after that.
	Guard *guard.Guard
	// Room, if set, is told the memory charged so far, before a Run allocates for
	// it. It may wait, and its error ends the Run. It changes no result or charge.
	Room func(charged int64) error
}

// Usage is what the dense graph costs at the inputs' sizes, whatever was needed of it.
type Usage struct{ Work, MemoryBytes int64 }

// Need says what the caller will read, so that the rest may be skipped. It
// never changes a value, a charge or an error. The zero Need asks for everything.
type Need struct {
	// Outputs has a flag for each output; nil wants all. One that is not wanted
	// has its dtype and shape, but any data or none.
	Outputs []bool
	// Sparse says that the output at index Output, if it is [1,C,H,W], is read
	// only at Cells. Its other cells hold anything. Cells outside it are ignored.
	Sparse bool
	Output int
	Cells  []tensor.Cell
}

// ConstantBytes is the size of the weights as decoded, and of what Load computed from them.
func (g *Graph) ConstantBytes() (bytes int64) {
	for _, t := range g.constants {
		if t != nil {
			bytes += int64(len(t.Data))
		}
	}
	return bytes + int64(g.listBytes)
}
