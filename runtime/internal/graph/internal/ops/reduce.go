package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func reduce(f function) func(*Call) {
	return func(c *Call) {
		if f != greatest && f != least {
			numberType(c.In[0])
		}
		c.reduce(f, c.reducedAxes(), c.int("keepdims", 1) != 0)
	}
}

func (c *Call) reducedAxes() []int {
	axes := c.intsIn(1)
	if axes == nil {
		axes = c.ints("axes")
	}
	if axes == nil && c.flag("noop_with_empty_axes") {
		axes = []int{}
	}
	return axesOf(axes, len(c.In[0].Shape))
}

func reduceLogSum(c *Call) {
	floatType(c.In[0])
	reduce(add)(c)
	c.logarithm(c.Out[0])
}

// reduceLogSumExp takes the greatest element out first, so that no power overflows.
func reduceLogSumExp(c *Call) {
	in, axes := c.In[0], c.reducedAxes()
	kept, shape := reduced(in.Shape, axes, c.int("keepdims", 1) != 0)
	out, w := c.output(floatType(in), shape...), newWalk(in.Shape, stepsOf(kept, len(kept)))
	tops, powers := c.temp(in.DType, kept...), c.working(in.DType, in.Shape...)
	c.reduceBy(greatest, tops, in, w)
	c.then(func() {
		for i := range tops.Len() {
			if math.IsInf(floatAt(tops, i), 0) {
				setFloat(tops, i, 0)
			}
		}
	})
	if in.Len() > 0 {
		c.applyFunction(subtract, powers, in, tops)
		c.smoothInPlace(powers, kernel.Exp, kernel.Exp64)
	}
	c.reduceBy(add, out, powers, w)
	c.logarithm(out)
	sum := elementsOf(out.DType).function(add)
	c.then(func() { sum(out.Data, out.Data, tops.Data, nil) })
}

// logarithm adds a step that replaces each element of t with its logarithm.
func (c *Call) logarithm(t *tensor.Tensor) {
	c.charge(priceSlow, t.Len())
	c.apply(inFloat64(t.DType, kernel.Log64), t, t)
}

func globalPool(f function) func(*Call) {
	return func(c *Call) {
		floatType(c.In[0])
		needRank(c.In[0], 3, onnx.MaxRank)
		c.reduce(f, axesOf(nil, len(c.In[0].Shape))[2:], true)
	}
}

// reduced returns a shape with the axes as 1, and the same again or without them.
func reduced(shape, axes []int, keep bool) (kept, result []int) {
	for axis, size := range shape {
		gone := slices.Contains(axes, axis)
		if gone {
			size = 1
		}
		if kept = append(kept, size); keep || !gone {
			result = append(result, size)
		}
	}
	return kept, result
}

func (c *Call) reduce(f function, axes []int, keep bool) {
	in := c.In[0]
	kept, shape := reduced(in.Shape, axes, keep)
	c.reduceBy(f, c.output(in.DType, shape...), in, newWalk(in.Shape, stepsOf(kept, len(kept))))
}

// reduceBy adds a step that reduces in to out. The walk is over in, and its operand is out.
func (c *Call) reduceBy(f function, out, in *tensor.Tensor, w *walk) {
	totals := c.temp(tensor.F64, out.Len())
	c.chargeRunningProduct(f, in)
	c.charge(priceElement, in.Len())
	c.surcharge(surchargeRow, tensor.Product(w.sizes))
	if w.step[0] != 0 {
		c.surcharge(surchargeElement, in.Len())
	}
	c.then(func() {
		elementsOf(in.DType).reduce(f, out.Data, totals.Data, in.Data, w)
		if in.DType == tensor.Bool && in.Len() == 0 && f == least {
			fill(out.Data, []byte{1})
		}
	})
}

// chargeRunningProduct allows for a product that stays subnormal, which makes every step slow.
func (c *Call) chargeRunningProduct(f function, in *tensor.Tensor) {
	if f == multiply && in.DType.Float() {
		c.charge(priceSlow, in.Len())
	}
}

// reduce adds in row-major order, in 64 bits.
func (numbers[T, Total]) reduce(f function, out, scratch, in []byte, w *walk) {
	dst, totals, src := tensor.As[T](out), tensor.As[Total](scratch), tensor.As[T](in)
	var initial T
	switch low, high := limits[T](); f {
	case greatest:
		initial = low
	case least:
		initial = high
	case multiply:
		initial = 1
	}
	for i := range totals {
		totals[i] = Total(initial)
	}
	for start, at := range w.rows {
		row := src[start:][:w.n]
		if w.step[0] == 0 {
			totals[at[0]] = fold(f, totals[at[0]], row)
			continue
		}
		for i := range row {
			totals[at[0]+i] = fold(f, totals[at[0]+i], row[i:i+1])
		}
	}
	for i, total := range totals {
		switch f {
		case mean:
			total = quotient(total, Total(len(src)/len(dst)))
		case length:
			total = Total(math.Sqrt(max(0, float64(total))))
		}
		dst[i] = T(total)
	}
}

func fold[T, Total number](f function, total Total, row []T) Total {
	switch f {
	case greatest:
		for _, x := range row {
			total = higher(total, Total(x))
		}
	case least:
		for _, x := range row {
			total = lower(total, Total(x))
		}
	case multiply:
		for _, x := range row {
			total *= Total(x)
		}
	case magnitudes:
		for _, x := range row {
			total += magnitude(Total(x))
		}
	case length, squares:
		for _, x := range row {
			total += Total(Total(x) * Total(x))
		}
	default:
		for _, x := range row {
			total += Total(x)
		}
	}
	return total
}

// magnitude is abs with no branch on a float's sign.
func magnitude[T number](a T) T {
	if isFloat[T]() {
		return T(math.Abs(float64(a)))
	}
	return abs(a)
}

func argExtreme(f function) func(*Call) {
	return func(c *Call) {
		in := c.In[0]
		axis, last := axisOf(c.int("axis", 0), len(in.Shape)), c.flag("select_last_index")
		_, n, inner := around(in.Shape, axis)
		if n == 0 {
			refuse("axis %d of %v is empty", axis, in)
		}
		_, shape := reduced(in.Shape, []int{axis}, c.int("keepdims", 1) != 0)
		out, typed := c.output(tensor.I64, shape...), elementsOf(numberType(in))
		c.charge(priceElement, in.Len())
		c.then(func() { typed.argExtreme(f, last, tensor.View[int64](out), in.Data, n, inner) })
	}
}

// argExtreme never lets a NaN displace anything, nor be displaced from the first place.
func (numbers[T, _]) argExtreme(f function, last bool, out []int64, in []byte, n, inner int) {
	for o := range out {
		lane, best := tensor.As[T](in)[o/inner*n*inner+o%inner:], 0
		for i := 1; i < n; i++ {
			if x, y := lane[i*inner], lane[best*inner]; f == greatest && x > y || f == least && x < y || last && x == y {
				best = i
			}
		}
		out[o] = int64(best)
	}
}

func cumSum(c *Call)  { c.cumulate(add) }
func cumProd(c *Call) { c.cumulate(multiply) }

func (c *Call) cumulate(f function) {
	in, axes := c.In[0], c.intsIn(1)
	if len(axes) != 1 {
		refuse("it takes one axis, not %v", axes)
	}
	_, n, inner := around(in.Shape, axisOf(axes[0], len(in.Shape)))
	out, exclusive, reverse := c.output(numberType(in), in.Shape...), c.flag("exclusive"), c.flag("reverse")
	c.charge(priceElement, in.Len())
	c.chargeRunningProduct(f, in)
	c.then(func() { elementsOf(in.DType).cumulate(f, out.Data, in.Data, n, inner, exclusive, reverse) })
}

func (numbers[T, _]) cumulate(f function, out, in []byte, n, inner int, exclusive, reverse bool) {
	dst, src := tensor.As[T](out), tensor.As[T](in)
	for base := 0; base < len(dst); base += n * inner {
		at, step, lag := base, inner, 0
		if reverse {
			at, step = base+(n-1)*inner, -inner
		}
		if copy(dst[at:at+inner], src[at:]); exclusive {
			for i := at; i < at+inner; i++ {
				dst[i] = T(bit(f == multiply))
			}
			lag = step
		}
		for range n - 1 {
			at += step
			for i := at; i < at+inner; i++ {
				if f == multiply {
					dst[i] = dst[i-step] * src[i-lag]
				} else {
					dst[i] = dst[i-step] + src[i-lag]
				}
			}
		}
	}
}
