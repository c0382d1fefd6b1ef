package ops

import (
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func rnn(c *Call) {
	r := c.floatRecurrence(1, 1, 1, "Tanh")
	r.advance = func() {
		r.recur(r.recurred.Data, r.states[0].Data, r.direction)
		for sequence := range r.batch {
			if r.running(sequence, r.step) {
				gate := r.summed(sequence)
				r.activate(0, gate)
				copy(r.row(r.states[0], sequence), gate)
			}
		}
	}
}

// summed returns a sequence's gates before their activations.
func (r *recurrence) summed(sequence int) []float32 {
	gates := r.input(sequence)
	r.combine(kernel.Add, gates, tensor.View[float32](r.recurred)[sequence*len(gates):])
	r.addBias(gates, r.gates)
	return gates
}

func lstm(c *Call) { c.floatRecurrence(4, 2, 1, "Sigmoid", "Tanh", "Tanh").asLSTM() }

func (r *recurrence) asLSTM() {
	needTensor(r.optional(inPeepholes), tensor.F32, r.directions, 3*r.size)
	coupled := r.flag("input_forget")
	r.advance = func() {
		r.recur(r.recurred.Data, r.states[0].Data, r.direction)
		for sequence := range r.batch {
			if r.running(sequence, r.step) {
				r.stepLSTM(sequence, coupled)
			}
		}
	}
}

func (r *recurrence) stepLSTM(sequence int, coupled bool) {
	gates, n := r.summed(sequence), r.size
	input, output, forget, candidate := gates[:n], gates[n:2*n], gates[2*n:3*n], gates[3*n:]
	hidden, cell := r.row(r.states[0], sequence), r.row(r.states[1], sequence)
	// The old hidden state has been used, so it serves as scratch.
	open := func(gate []float32, i int) {
		if peepholes := r.optional(inPeepholes); peepholes != nil {
			r.env.Kernels.Map(kernel.Mul, kernel.Params{}, hidden, cell, r.row(peepholes, 3*r.direction+i))
			r.combine(kernel.Add, gate, hidden)
		}
		r.activate(0, gate)
	}
	if open(input, 0); coupled {
		r.env.Kernels.Map(kernel.Affine, kernel.Params{Q: -1, R: 1}, forget, input, nil)
	} else {
		open(forget, 2)
	}
	r.activate(1, candidate)
	r.combine(kernel.Mul, candidate, input)
	r.combine(kernel.Mul, cell, forget)
	r.combine(kernel.Add, cell, candidate)
	open(output, 1)
	copy(hidden, cell)
	r.activation(2)(hidden)
	r.combine(kernel.Mul, hidden, output)
}

func gru(c *Call) {
	if !c.flag("linear_before_reset") {
		r := c.floatRecurrence(3, 1, 3, "Sigmoid", "Tanh")
		reset := c.temp(tensor.F32, r.batch, r.size)
		r.advance = func() { r.resetFirst(reset) }
		return
	}
	r := c.floatRecurrence(3, 1, 1, "Sigmoid", "Tanh")
	r.advance = r.resetLast
}

// resetLast is a GRU's step in which the reset gate scales the recurrent product.
func (r *recurrence) resetLast() {
	n := r.size
	r.recur(r.recurred.Data, r.states[0].Data, r.direction)
	for sequence := range r.batch {
		if !r.running(sequence, r.step) {
			continue
		}
		gates, recurred := r.input(sequence), r.row(r.recurred, 3*sequence)[:3*n]
		r.addBias(recurred, 3)
		r.combine(kernel.Add, gates[:2*n], recurred)
		r.activate(0, gates[:2*n])
		r.combine(kernel.Mul, recurred[2*n:], gates[n:])
		r.combine(kernel.Add, gates[2*n:], recurred[2*n:])
		r.update(sequence, gates[:n], gates[2*n:])
	}
}

// resetFirst is a GRU's step in which the reset gate scales the state. Here
// recurred has one gate of every sequence, and then the next gate.
func (r *recurrence) resetFirst(reset *tensor.Tensor) {
	n, gateBytes := r.size, len(reset.Data)
	for gate := range 2 {
		r.recur(r.recurred.Data[gate*gateBytes:], r.states[0].Data, 3*r.direction+gate)
	}
	clear(reset.Data)
	for sequence := range r.batch {
		if !r.running(sequence, r.step) {
			continue
		}
		gates, updating, resetting := r.input(sequence), r.row(r.recurred, sequence), r.row(r.recurred, r.batch+sequence)
		r.addBias(gates, 3)
		r.combine(kernel.Add, updating, gates)
		r.combine(kernel.Add, resetting, gates[n:])
		r.activate(0, updating)
		r.activate(0, resetting)
		r.env.Kernels.Map(kernel.Mul, kernel.Params{}, r.row(reset, sequence), resetting, r.row(r.states[0], sequence))
		copy(resetting, gates[2*n:]) // the candidate takes the place of the gate that is spent
	}
	r.recur(r.recurred.Data[2*gateBytes:], reset.Data, 3*r.direction+2)
	for sequence := range r.batch {
		if r.running(sequence, r.step) {
			candidate := r.row(r.recurred, r.batch+sequence)
			r.combine(kernel.Add, candidate, r.row(r.recurred, 2*r.batch+sequence))
			r.update(sequence, r.row(r.recurred, sequence), candidate)
		}
	}
}

// update activates a GRU's candidate and blends it in, keeping a share of the old state.
func (r *recurrence) update(sequence int, keep, candidate []float32) {
	hidden := r.row(r.states[0], sequence)
	r.activate(1, candidate)
	r.combine(kernel.Mul, hidden, keep)
	r.env.Kernels.Map(kernel.Affine, kernel.Params{Q: -1, R: 1}, keep, keep, nil)
	r.combine(kernel.Mul, candidate, keep)
	r.combine(kernel.Add, hidden, candidate)
}

// activation changes a gate's values in place.
type activation func(xs []float32)

// activations reads those of a recurrent operator, which are as many as its defaults.
// Each that has an alpha or a beta takes the next one listed.
func (c *Call) activations(names []string) (list []activation) {
	if a := c.attribute("activations", onnx.KindStrings); a != nil {
		// An RNN's default is written as two, even for one direction.
		if len(a.Strings) != len(names) && (len(names) != 1 || len(a.Strings) != 2) {
			refuse("it takes %d activations, not %d", len(names), len(a.Strings))
		}
		names = a.Strings[:len(names)]
	}
	alpha, beta := c.nextFloat("activation_alpha"), c.nextFloat("activation_beta")
	for _, name := range names {
		list = append(list, c.activationNamed(name, alpha, beta))
	}
	return list
}

// nextFloat returns a function that gives a list attribute's entries in turn, and then its argument.
func (c *Call) nextFloat(name string) func(otherwise float32) float32 {
	var rest []float32
	if a := c.attribute(name, onnx.KindFloats); a != nil {
		rest = a.Floats
	}
	return func(next float32) float32 {
		if len(rest) > 0 {
			next, rest = rest[0], rest[1:]
		}
		return next
	}
}

func (c *Call) activationNamed(name string, alpha, beta func(float32) float32) activation {
	inKernel := func(f kernel.Func, p kernel.Params) activation {
		return func(xs []float32) { c.env.Kernels.Map(f, p, xs, xs, nil) }
	}
	switch strings.ToLower(name) {
	case "relu":
		return inKernel(kernel.Relu, kernel.Params{})
	case "tanh":
		return inKernel(kernel.Tanh, kernel.Params{})
	case "sigmoid":
		return inKernel(kernel.Sigmoid, kernel.Params{})
	case "affine":
		return inKernel(kernel.Affine, kernel.Params{Q: alpha(1), R: beta(0)})
	case "leakyrelu":
		return inKernel(kernel.LeakyRelu, kernel.Params{P: alpha(0.01)})
	case "hardsigmoid":
		return inKernel(kernel.HardSigmoid, kernel.Params{P: alpha(0.2), Q: beta(0.5)})
	}
	f := plainActivation(name, alpha, beta)
	c.charge(priceSlow, c.Out[0].Len(), 2)
	return func(xs []float32) {
		for i, x := range xs {
			xs[i] = float32(f(float64(x)))
		}
	}
}

func plainActivation(name string, alpha, beta func(float32) float32) func(float64) float64 {
	switch strings.ToLower(name) {
	case "thresholdedrelu":
		return above(alpha(1))
	case "scaledtanh":
		outer, inner := float64(alpha(1)), float64(beta(1))
		return func(x float64) float64 { return outer * kernel.Tanh64(float64(inner*x)) }
	case "elu":
		scale := float64(alpha(1))
		return func(x float64) float64 {
			if x < 0 {
				return scale * kernel.Expm1(x)
			}
			return x
		}
	case "softsign":
		return softSign
	case "softplus":
		return kernel.Softplus
	}
	refuse("there is no activation %.40q", name)
	return nil
}
