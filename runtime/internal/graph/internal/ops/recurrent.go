package ops

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const recurrentAttributes = "activation_alpha activation_beta activations clip direction hidden_size layout "

// The inputs of a recurrent operator.
const (
	inSequence = iota
	inWeights
	inRecurrence
	inBias
	inLengths
	inHidden
	inCell
	inPeepholes
)

// product multiplies some rows by the matrix of the given index.
type product func(out, rows []byte, matrix int)

// recurrence is an RNN, GRU or LSTM at known shapes. It runs one direction at a
// time: it multiplies the whole sequence by the input weights, and then steps.
type recurrence struct {
	*Call
	gates, directions         int
	steps, batch, width, size int
	// batchFirst is the layout whose tensors start with the batch axis.
	batchFirst, reverse bool
	// activations has an equal number for each direction.
	activations []activation
	clip        float32

	project, recur product
	// projected has the gates of every step and sequence, and recurred those of one step.
	projected, recurred *tensor.Tensor
	// states are the hidden state and an LSTM's cell state, with a row for each sequence.
	states []*tensor.Tensor
	// advance takes a step in each sequence that is still running.
	advance func()

	direction, step int
}

// recurrence checks what the three operators share, and declares their outputs.
// size is that of the hidden state, as the weights have it.
func (c *Call) recurrence(gates, states, size int, activations ...string) *recurrence {
	x, direction := c.In[inSequence], c.choice("direction", "forward", "reverse", "bidirectional")
	needRank(x, 3, 3)
	r := &recurrence{
		Call: c, gates: gates, directions: 1 + int(bit(direction == "bidirectional")), reverse: direction == "reverse",
		steps: x.Shape[0], batch: x.Shape[1], width: x.Shape[2], size: c.int("hidden_size", size),
		batchFirst: c.flag("layout"), clip: c.float("clip", 0),
	}
	if x.Len() == 0 || size == 0 || r.size != size {
		refuse("it cannot take %v with a hidden_size of %d and weights for %d", x, r.size, size)
	}
	if !(r.clip >= 0) {
		refuse("attribute \"clip\" cannot be %g", r.clip)
	}
	all, last := []int{r.steps, r.directions, r.batch, size}, []int{r.directions, r.batch, size}
	if r.batchFirst {
		r.steps, r.batch = r.batch, r.steps
		all, last = []int{r.batch, r.steps, r.directions, size}, []int{r.batch, r.directions, size}
	}
	needTensor(x, tensor.F32, x.Shape...)
	needTensor(c.optional(inBias), tensor.F32, r.directions, 2*gates*size)
	needTensor(c.optional(inLengths), tensor.I32, r.batch)
	c.output(tensor.F32, all...)
	for i := range states {
		needTensor(c.optional(inHidden+i), tensor.F32, last...)
		if r.states = append(r.states, c.temp(tensor.F32, r.batch, size)); c.wants(1 + i) {
			c.output(tensor.F32, last...)
		}
	}
	r.activations = c.activations(slices.Repeat(activations, r.directions))
	r.projected, r.recurred = c.temp(tensor.F32, r.steps, r.batch, gates, size), c.temp(tensor.F32, r.batch, gates, size)
	c.charge(priceSlow, r.directions, r.steps, r.batch, gates+1, 4)
	c.charge(priceSlow/2, r.directions, r.projected.Len())
	c.Fallible = c.optional(inLengths) != nil
	c.then(r.run)
	return r
}

// needTensor checks the type and shape of a tensor, unless it is nil.
func needTensor(t *tensor.Tensor, dtype tensor.DType, shape ...int) {
	if t != nil && (t.DType != dtype || !slices.Equal(t.Shape, shape)) {
		refuse("%v must be %v%v", t, dtype, shape)
	}
}

// floatRecurrence is recurrence with f32 weights. The recurrent ones of a
// direction are so many matrices, which are multiplied separately.
func (c *Call) floatRecurrence(gates, states, matrixCount int, activations ...string) *recurrence {
	weights, again := c.In[inWeights], c.In[inRecurrence]
	needRank(again, 3, 3)
	r := c.recurrence(gates, states, again.Shape[2], activations...)
	needTensor(weights, tensor.F32, r.directions, gates*r.size, r.width)
	needTensor(again, tensor.F32, r.directions, gates*r.size, r.size)
	first, each := matrices{r.steps * r.batch, r.width, gates * r.size, 1, r.width}, matrices{r.batch, r.size, gates * r.size / matrixCount, 1, r.size}
	c.chargeProducts(first, r.directions)
	c.chargeProducts(each, r.directions*r.steps*matrixCount)
	r.project, r.recur = c.multiplyWords(f32Matrices(weights, first), first.m), c.multiplyWords(f32Matrices(again, each), each.m)
	return r
}

func (r *recurrence) run() {
	for sequence := range r.batch {
		if n := r.length(sequence); n < 0 || n > r.steps {
			r.err = fmt.Errorf("sequence %d has the length %d, of %d steps", sequence, n, r.steps)
			return
		}
	}
	clear(r.Out[0].Data)
	for r.direction = 0; r.direction < r.directions; r.direction++ {
		r.begin()
		r.project(r.projected.Data, r.In[inSequence].Data, r.direction)
		for r.step = 0; r.step < r.steps; r.step++ {
			r.advance()
			r.record()
		}
		for i, out := range r.Out[1:] {
			for sequence := range r.batch {
				copy(r.stateIn(out, sequence), r.row(r.states[i], sequence))
			}
		}
	}
}

// begin sets the states. Those of a sequence with no steps are zero.
func (r *recurrence) begin() {
	for i, state := range r.states {
		clear(state.Data)
		for sequence := range r.batch {
			if initial := r.optional(inHidden + i); initial != nil && r.running(sequence, 0) {
				copy(r.row(state, sequence), r.stateIn(initial, sequence))
			}
		}
	}
}

// record copies this step's hidden states to the first output.
func (r *recurrence) record() {
	for sequence := range r.batch {
		if !r.running(sequence, r.step) {
			continue
		}
		at := (r.time(sequence)*r.directions+r.direction)*r.batch + sequence
		if r.batchFirst {
			at = (sequence*r.steps+r.time(sequence))*r.directions + r.direction
		}
		copy(r.row(r.Out[0], at), r.row(r.states[0], sequence))
	}
}

func (r *recurrence) length(sequence int) int {
	if lengths := r.optional(inLengths); lengths != nil {
		return int(tensor.View[int32](lengths)[sequence])
	}
	return r.steps
}

func (r *recurrence) running(sequence, step int) bool { return step < r.length(sequence) }

// time is where in a sequence this step is.
func (r *recurrence) time(sequence int) int {
	if r.reverse || r.direction == 1 {
		return r.length(sequence) - 1 - r.step
	}
	return r.step
}

// row returns the i-th run of t that is as long as a state.
func (r *recurrence) row(t *tensor.Tensor, i int) []float32 {
	return tensor.View[float32](t)[i*r.size:][:r.size]
}

// stateIn finds a sequence's state in an input or output that has every direction's.
func (r *recurrence) stateIn(t *tensor.Tensor, sequence int) []float32 {
	if r.batchFirst {
		return r.row(t, sequence*r.directions+r.direction)
	}
	return r.row(t, r.direction*r.batch+sequence)
}

// input returns what this step's input adds to a sequence's gates, with its bias.
// It may be called once a step, and the result may be overwritten.
func (r *recurrence) input(sequence int) []float32 {
	at := r.time(sequence)*r.batch + sequence
	if r.batchFirst {
		at = sequence*r.steps + r.time(sequence)
	}
	gates := r.row(r.projected, at*r.gates)[:r.gates*r.size]
	r.addBias(gates, 0)
	r.env.Guard.Did(len(gates) * priceSlow)
	return gates
}

// addBias starts at a gate's bias. The recurrent gates are numbered after the input's.
func (r *recurrence) addBias(gates []float32, first int) {
	if bias := r.optional(inBias); bias != nil {
		r.combine(kernel.Add, gates, tensor.View[float32](bias)[(2*r.direction*r.gates+first)*r.size:])
	}
}

// combine sets xs to f of xs and ys.
func (r *recurrence) combine(f kernel.Func, xs, ys []float32) {
	r.env.Kernels.Map(f, kernel.Params{}, xs, xs, ys)
}

// activation returns one of this direction's.
func (r *recurrence) activation(i int) activation {
	return r.activations[r.direction*len(r.activations)/r.directions+i]
}

// activate clips gates and applies an activation to them.
func (r *recurrence) activate(i int, gates []float32) {
	if r.clip > 0 {
		r.env.Kernels.Map(kernel.Clip, kernel.Params{P: -r.clip, Q: r.clip}, gates, gates, nil)
	}
	r.activation(i)(gates)
}
