package ops

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// The prices of work, as docs/operators.md publishes them. They decide results:
// changing one needs a new version of the match semantics.
const (
	priceNode        = 1000
	priceMultiplyAdd = 1
	priceElement     = 8
	priceWindow      = 16
	priceSmooth      = 32
	priceRun         = 64
	priceSlow        = 256
)

// The surcharges, for what takes several times as long as its price stands for.
// They are a second tally, and decide results as the prices do.
const (
	surchargeTap     = 4
	surchargeElement = 32
	surchargeRow     = 64
	surchargeSetup   = 128
	surchargeWide    = 768
)

const (
	// maxAxis bounds an axis and every number that a shape is computed from, so
	// that the product of two cannot overflow.
	maxAxis = 1<<31 - 1
	// Unpayable is where a charge stops growing.
	Unpayable = 1 << 60
)

// ErrHuge is Prepare's error for a tensor that no budget could hold.
var ErrHuge = errors.New("a tensor is impossibly large")

// Env is what the calls of one session share. They run one at a time.
type Env struct {
	Kernels *kernel.Set
	Weights *Weights
	// Guard watches the present run. A call that can take long gives it many chances to look.
	Guard *guard.Guard
	// Lot is that of the present run, and Round counts the rounds of loops that it has finished.
	Lot   Lot
	Round uint64

	job   kernel.Job
	cells [96]kernel.Cell
	rows  [96]int32
}

// Call is a node at known shapes. Preparing one takes little time and memory
// whatever the shapes, so its cost is known before anything is spent.
type Call struct {
	// In has nil for an input that is absent or not read. Out and Temps have types and shapes; the
	// caller gives them buffers, with any contents, before Run. An output that
	// already has data needs no Run.
	In, Out, Temps []*tensor.Tensor
	// Work is the price, and Surcharge what the call adds to the second tally.
	Work, Surcharge int64
	// Fallible says that Run may refuse its inputs' values.
	Fallible bool
	// Cellwise says that each place on the last two axes of the output depends
	// only on the same place in those inputs that have the same two axes.
	Cellwise bool
	// Form, if not nil, says what Run computes in a way that can be fused: it is
	// a Reshaped, Widened, Remap, Join, Lanewise, Scaled, Ranged, Requantized, Convolution or Pool.
	Form any

	env    *Env
	node   *onnx.Node
	stream uint64
	steps  []func()
	err    error
}

// Reshaped is the first input's bytes under another shape.
type Reshaped struct{}

// Widened is an i8 input as f32.
type Widened struct{}

// Remap has an entry for each output, which takes its elements from the first
// input. Each axis maps an index to the input's, or to -1 for zero; nil keeps it.
type Remap [][]func(int) int

// Join is the inputs side by side.
type Join struct{ Axis int }

// Lanewise is Func of the input, or of the two inputs after broadcasting.
type Lanewise struct {
	Func   kernel.Func
	Params kernel.Params
	Binary bool
	// Varying, if not nil, gives the Params of each run.
	Varying func() kernel.Params
}

// refusal unwinds a prepare function. It never leaves the package.
type refusal struct{ error }

// catchRefusal, when deferred, turns a refusal into an error.
func catchRefusal(err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		*err = r.error
	default:
		panic(r)
	}
}

// Prepare works out a call. An input needs data only if the node Shapes by it;
// any that has data must keep it.
func (n *Node) Prepare(env *Env, in []*tensor.Tensor) (_ *Call, err error) {
	defer catchRefusal(&err)
	c := &Call{In: slices.Clone(in), Work: priceNode, env: env, node: n.source, stream: n.stream}
	widened := false
	for i, t := range in {
		if t == nil {
			continue
		}
		checkShape(t.Shape)
		if n.role(i) == 'h' && half(t.DType) {
			c.In[i], widened = c.converted(t, tensor.F32), true
		}
	}
	n.prepare(c)
	if len(c.Out) < len(n.source.Outputs) {
		refuse("it gives %d outputs here, not %d", len(c.Out), len(n.source.Outputs))
	}
	if widened {
		c.narrow(in[0].DType)
	}
	if !slices.ContainsFunc(c.Out, func(t *tensor.Tensor) bool { return t.Len() > 0 }) {
		c.steps, c.Temps, c.Form = nil, nil, nil
	}
	if widened {
		c.Form, c.Cellwise = nil, false
	}
	return c, nil
}

// narrow rounds the f32 results of a call on 16-bit floats to that type.
func (c *Call) narrow(dtype tensor.DType) {
	for i, wide := range c.Out {
		// LayerNormalization's statistics stay wide.
		if half(dtype) && wide.DType == tensor.F32 && (i == 0 || c.node.Op != "LayerNormalization") {
			c.Out[i] = describe(dtype, wide.Shape)
			c.Temps = append(c.Temps, wide)
			c.convert(c.Out[i], wide)
		}
	}
}

// Run fills the outputs.
func (c *Call) Run() error {
	c.err = nil
	for _, step := range c.steps {
		c.env.Guard.Look()
		step()
	}
	return c.err
}

// then adds a step to Run. Steps read their tensors' Data only when they run.
func (c *Call) then(step func()) { c.steps = append(c.steps, step) }

// charge adds the product of its arguments to the work.
func (c *Call) charge(factors ...int) { c.Work = addProduct(c.Work, factors) }

// surcharge adds the product of its arguments to the second tally.
func (c *Call) surcharge(factors ...int) { c.Surcharge = addProduct(c.Surcharge, factors) }

func addProduct(sum int64, factors []int) int64 {
	total := 1
	for _, f := range factors {
		if f != 0 && total > Unpayable/f {
			total = Unpayable
		} else {
			total *= f
		}
	}
	return min(sum+int64(total), Unpayable)
}

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

func checkShape(shape []int) {
	if len(shape) > onnx.MaxRank {
		refuse("a tensor would have %d axes; the limit is %d", len(shape), onnx.MaxRank)
	}
	if slices.ContainsFunc(shape, func(d int) bool { return d < 0 }) {
		refuse("a tensor would have the shape %v", shape)
	}
	if _, ok := tensor.Count(shape); !ok || slices.ContainsFunc(shape, func(d int) bool { return d >= maxAxis }) {
		panic(refusal{fmt.Errorf("%w: %v", ErrHuge, shape)})
	}
}

func describe(dtype tensor.DType, shape []int) *tensor.Tensor {
	checkShape(shape)
	return &tensor.Tensor{DType: dtype, Shape: slices.Clone(shape)}
}

// output declares the next output, and charges for writing it.
func (c *Call) output(dtype tensor.DType, shape ...int) *tensor.Tensor {
	t := describe(dtype, shape)
	c.Out = append(c.Out, t)
	c.charge(priceElement, t.Len())
	return t
}

func (c *Call) temp(dtype tensor.DType, shape ...int) *tensor.Tensor {
	t := describe(dtype, shape)
	c.Temps = append(c.Temps, t)
	return t
}

// working declares a result that only this call reads, and charges for writing it.
func (c *Call) working(dtype tensor.DType, shape ...int) *tensor.Tensor {
	t := c.temp(dtype, shape...)
	c.charge(priceElement, t.Len())
	return t
}

// optional returns an input, or nil.
func (c *Call) optional(i int) *tensor.Tensor {
	if i >= len(c.In) {
		return nil
	}
	return c.In[i]
}

// wants reports whether the node names an optional output.
func (c *Call) wants(output int) bool { return output < len(c.node.Outputs) }

// known reports whether t's data is here, and so is the same in every run.
func known(t *tensor.Tensor) bool { return len(t.Data) > 0 }

func half(d tensor.DType) bool { return d == tensor.F16 || d == tensor.BF16 }

// sameType returns the type that the tensors share. It skips nil ones.
func sameType(ts ...*tensor.Tensor) tensor.DType {
	for _, t := range ts {
		if t != nil && t.DType != ts[0].DType {
			refuse("%v and %v must have one type", ts[0], t)
		}
	}
	return ts[0].DType
}

func numberType(ts ...*tensor.Tensor) tensor.DType {
	if sameType(ts...) == tensor.Bool {
		refuse("it takes numbers, not %v", ts[0])
	}
	return ts[0].DType
}

func floatType(ts ...*tensor.Tensor) tensor.DType {
	if !sameType(ts...).Float() {
		refuse("it takes floats, not %v", ts[0])
	}
	return ts[0].DType
}

func needRank(t *tensor.Tensor, least, most int) {
	if len(t.Shape) < least || len(t.Shape) > most {
		refuse("it cannot take %v, which has %d axes", t, len(t.Shape))
	}
}

// axisOf resolves an axis, which counts from the end if it is negative.
func axisOf(axis, rank int) int {
	if axis < -rank || axis >= rank {
		refuse("there is no axis %d among %d", axis, rank)
	}
	return (axis + rank) % rank
}

// axesOf resolves distinct axes. Nil stands for all.
func axesOf(axes []int, rank int) []int {
	resolved := make([]int, 0, rank)
	for _, axis := range axes {
		if axis = axisOf(axis, rank); slices.Contains(resolved, axis) {
			refuse("axis %d is named twice", axis)
		}
		resolved = append(resolved, axis)
	}
	for axis := 0; axes == nil && axis < rank; axis++ {
		resolved = append(resolved, axis)
	}
	return resolved
}

// around returns the number of elements before, along and after an axis.
func around(shape []int, axis int) (outer, n, inner int) {
	return tensor.Product(shape[:axis]), shape[axis], tensor.Product(shape[axis+1:])
}
