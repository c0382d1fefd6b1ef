package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Requantized is Inner of 8-bit inputs. Each goes through its function in Before,
// and the result through After.
type Requantized struct {
	Inputs       []*tensor.Tensor
	Before       []Lanewise
	Inner, After Lanewise
}

// onFloats prepares another operator as part of this call, with the same attributes.
func (c *Call) onFloats(prepare func(*Call), in ...*tensor.Tensor) *Call {
	inner := &Call{In: in, env: c.env, node: c.node}
	prepare(inner)
	c.charge(int(inner.Work))
	c.surcharge(int(inner.Surcharge))
	c.Temps, c.steps = slices.Concat(c.Temps, inner.Temps, inner.Out), append(c.steps, inner.steps...)
	return inner
}

// decodedInputs returns the quantised inputs that start at each place, and their floats.
func (c *Call) decodedInputs(places ...int) (in []quantized, floats []*tensor.Tensor) {
	for _, i := range places {
		q := c.scaledInput(i).perTensor()
		in, floats = append(in, q), append(floats, c.decoded(q, q.data.Shape))
	}
	return in, floats
}

// qLinear is an operator between dequantising so many inputs and quantising its result.
func qLinear(prepare func(*Call), inputs int) func(*Call) {
	return func(c *Call) {
		if c.flag("channels_last") {
			refuse("attribute \"channels_last\" must be 0")
		}
		in, floats := c.decodedInputs([]int{0, 3}[:inputs]...)
		inner := c.onFloats(prepare, floats...)
		y := c.scaledOutput(3*inputs, in[0].data.DType, inner.Out[0].Shape)
		c.encode(y, inner.Out[0])
		f, ok := inner.Form.(Lanewise)
		if !ok || !allKnown(y.scale, y.zero) {
			return
		}
		form := Requantized{Inner: f, After: y.encoding()}
		for _, q := range in {
			if !allKnown(q.scale, q.zero) {
				return
			}
			form.Inputs, form.Before = append(form.Inputs, q.data), append(form.Before, q.decoding())
		}
		c.Form = form
	}
}

func qLinearConcat(c *Call) {
	var places []int
	for i := 2; i < len(c.In); i += 3 {
		places = append(places, i)
	}
	in, floats := c.decodedInputs(places...)
	joined := c.onFloats(concat, floats...).Out[0]
	c.encode(c.scaledOutput(0, in[0].data.DType, joined.Shape), joined)
}

func qLinearWhere(c *Call) {
	in, floats := c.decodedInputs(1, 4)
	chosen := c.onFloats(where, c.In[0], floats[0], floats[1]).Out[0]
	c.encode(c.scaledOutput(7, in[0].data.DType, chosen.Shape), chosen)
}

func qLinearSoftmax(c *Call) {
	x := c.scaledInput(0).perTensor()
	shape := slices.Clone(x.data.Shape)
	// Before opset 13, a distribution also takes in the axes after its own.
	if axis := axisOf(c.int("axis", -1), len(shape)); c.requiredInt("opset") < 13 {
		for i := axis + 1; i < len(shape); i++ {
			shape[axis], shape[i] = shape[axis]*shape[i], 1
		}
	}
	shares := c.onFloats(softmax(false), c.decoded(x, shape)).Out[0]
	c.encode(c.scaledOutput(3, x.data.DType, x.data.Shape), shares)
}
