package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// reshaped gives the first input another shape.
func (c *Call) reshaped(shape ...int) {
	in := c.In[0]
	out := c.output(in.DType, shape...)
	if out.Len() != in.Len() {
		refuse("%v cannot take the shape %v", in, shape)
	}
	c.then(func() { copy(out.Data, in.Data) })
	c.Form = Reshaped{}
}

func identity(c *Call) { c.reshaped(c.In[0].Shape...) }

func reshape(c *Call) {
	in, shape := c.In[0], c.intsIn(1)
	for i, size := range shape {
		if size == 0 && !c.flag("allowzero") {
			shape[i] = in.Shape[axisOf(i, len(in.Shape))]
		}
	}
	if free := slices.Index(shape, -1); free >= 0 {
		shape[free] = 1
		rest, ok := tensor.Count(shape)
		if !ok || rest == 0 || in.Len()%rest != 0 {
			refuse("%v cannot take the shape %v", in, c.intsIn(1))
		}
		shape[free] = in.Len() / rest
	}
	c.reshaped(shape...)
}

func flatten(c *Call) {
	shape, axis := c.In[0].Shape, c.int("axis", 1)
	if axis != len(shape) {
		axis = axisOf(axis, len(shape))
	}
	c.reshaped(tensor.Product(shape[:axis]), tensor.Product(shape[axis:]))
}

func squeeze(c *Call) {
	in, named := c.In[0], c.intsIn(1)
	axes := axesOf(named, len(in.Shape))
	var shape []int
	for axis, size := range in.Shape {
		switch {
		case !slices.Contains(axes, axis), size != 1 && named == nil:
			shape = append(shape, size)
		case size != 1:
			refuse("axis %d of %v is not 1", axis, in)
		}
	}
	c.reshaped(shape...)
}

func unsqueeze(c *Call) {
	shape, axes := slices.Clone(c.In[0].Shape), c.intsIn(1)
	if axes != nil {
		for _, axis := range slices.Sorted(slices.Values(axesOf(axes, len(shape)+len(axes)))) {
			shape = slices.Insert(shape, axis, 1)
		}
	}
	c.reshaped(shape...)
}

// literal gives a value that is at hand.
func (c *Call) literal(t *tensor.Tensor) { c.output(t.DType, t.Shape...).Data = t.Data }

func shapeOf(c *Call) {
	shape := c.In[0].Shape
	bound := func(i int) int { return within(i, len(shape), 0, len(shape)) }
	var sizes []int64
	for axis := bound(c.int("start", 0)); axis < bound(c.int("end", len(shape))); axis++ {
		sizes = append(sizes, int64(shape[axis]))
	}
	c.literal(tensor.Of(tensor.I64, sizes, len(sizes)))
}

func sizeOf(c *Call) { c.literal(tensor.Of(tensor.I64, []int64{int64(c.In[0].Len())})) }

func constant(c *Call) {
	if len(c.node.Attributes) != 1 {
		refuse("it needs exactly one attribute")
	}
	switch a := c.node.Attributes[0]; {
	case a.Name == "value_float":
		c.literal(tensor.Of(tensor.F32, []float32{c.float(a.Name, 0)}))
	case a.Name == "value_int" && a.Kind == onnx.KindInt:
		c.literal(tensor.Of(tensor.I64, []int64{a.Int}))
	case a.Name == "value_floats" && a.Kind == onnx.KindFloats:
		c.literal(tensor.Of(tensor.F32, a.Floats, len(a.Floats)))
	case a.Name == "value_ints" && a.Kind == onnx.KindInts:
		c.literal(tensor.Of(tensor.I64, a.Ints, len(a.Ints)))
	case len(a.Tensors) == 1:
		c.literal(a.Tensors[0].Value)
	default:
		refuse("attribute %q has the wrong type", a.Name)
	}
}

func constantOfShape(c *Call) {
	value := tensor.New(tensor.F32)
	if a := c.attribute("value", onnx.KindTensor); a != nil {
		if len(a.Tensors) != 1 || a.Tensors[0].Value.Len() != 1 {
			refuse(`attribute "value" must hold one element`)
		}
		value = a.Tensors[0].Value
	}
	out := c.output(value.DType, c.intsIn(0)...)
	c.then(func() { fill(out.Data, value.Data) })
}

// sequence is Range.
func sequence(c *Call) {
	dtype := numberType(c.In...)
	var ends [3]float64
	for i, t := range c.In {
		if t.Len() != 1 {
			refuse("it takes single numbers, not %v", t)
		}
		ends[i] = c.floatsIn(i)[0]
	}
	start, span, delta := ends[0], ends[1]-ends[0], ends[2]
	count := math.Ceil(span / delta)
	if delta == 0 || count != count {
		refuse("there is no range from %v to %v by %v", start, ends[1], delta)
	}
	out := c.output(dtype, int(max(0, min(count, maxAxis))))
	if dtype.Float() {
		sequenceOf(c, out, tensor.F64, start, delta)
		return
	}
	var exact [3]int64
	for i, t := range c.In {
		convert(tensor.Bytes(exact[i:i+1]), tensor.I64, t.Data, dtype)
	}
	sequenceOf(c, out, tensor.I64, exact[0], exact[2])
}

func sequenceOf[T int64 | float64](c *Call, out *tensor.Tensor, dtype tensor.DType, start, delta T) {
	wide := c.temp(dtype, out.Shape...)
	c.then(func() {
		values := tensor.View[T](wide)
		for i := range values {
			values[i] = start + T(T(i)*delta)
		}
	})
	c.convert(out, wide)
}
