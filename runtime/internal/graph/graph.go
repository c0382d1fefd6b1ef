// Package graph runs ONNX graphs under budgets of work and memory, with the
// same bits on every machine.
package graph

import (
	"errors"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// The window of opsets that Load accepts.
const (
	MinOpset = 13
	MaxOpset = 23
)

// The codes of an Error.
const (
	ParseFailed      = "PARSE_FAILED"
	OpNotAllowed     = "OP_NOT_ALLOWED"
	OpsetUnsupported = "OPSET_UNSUPPORTED"
)

// Error says why a file is refused. Message names the node, if there is one.
type Error struct {
	Code    string
	Node    string
	Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Run's error wraps one of these when a node would pass a limit.
var (
	ErrOverWork   = errors.New("over the budget of work")
	ErrOverMemory = errors.New("over the budget of memory")
)

// Stats describes a file, whether or not it can run.
type Stats struct {
	Opset int
	// Operators maps each operator to the name of the first node that uses it.
	Operators map[string]string
	Params    int64
	Nodes     int
	// TensorsDigest identifies the weights, whatever their names, order and encoding.
	TensorsDigest string
}

// Inspect reads a file's statistics. Its error is an *Error.
func Inspect(file []byte) (Stats, error) { return Stats{}, errors.ErrUnsupported }

// Operators lists the operators that Load accepts, sorted.
func Operators() []string { return nil }

// Port is an input or output as the file declares it.
type Port struct {
	Name  string
	DType tensor.DType
	// Shape is nil if the file does not give the rank.
	Shape []Dim
}

// Dim is a fixed Size, or else Size is -1 and Name may say what it stands for.
type Dim struct {
	Size int
	Name string
}

// Graph is a loaded model. It is immutable: goroutines may share it.
type Graph struct{ inputs, outputs []Port }

// Load reads and checks a file. Its error is an *Error.
func Load(file []byte) (*Graph, error) { return nil, errors.ErrUnsupported }

// Inputs lists what Run takes, in order.
func (g *Graph) Inputs() []Port { return g.inputs }

// Outputs lists what Run returns, in order.
func (g *Graph) Outputs() []Port { return g.outputs }

// Stats is what Inspect gives for the file.
func (g *Graph) Stats() Stats { return Stats{} }

// Limits bounds one Run. A zero field means the package's own ceiling.
type Limits struct{ Work, MemoryBytes int64 }

// Usage is what the dense graph costs at the inputs' sizes, whatever was needed of it.
type Usage struct{ Work, MemoryBytes int64 }

// Cell is a place on the last two axes of a [1,C,H,W] tensor.
type Cell struct{ Row, Col int }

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
	Cells  []Cell
}

// Session holds the plans and buffers of one caller at a time.
type Session struct{}

// NewSession is cheap; buffers come with the first Run.
func (g *Graph) NewSession() *Session { return &Session{} }

// Run evaluates the graph. The outputs are valid until the next Run, and must
// not be written to or passed back as its inputs: copy them. On ErrOverWork or
// ErrOverMemory, Usage includes the node that was refused.
func (s *Session) Run(inputs []*tensor.Tensor, limits Limits, need Need) ([]*tensor.Tensor, Usage, error) {
	return nil, Usage{}, errors.ErrUnsupported
}
