package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func reduce(f function) func(*Call) {
	return func(c *Call) {
		axes := c.intsIn(1)
		if axes == nil {
			axes = c.ints("axes")
		}
		if axes == nil && c.flag("noop_with_empty_axes") {
			axes = []int{}
		}
		if f != greatest && f != least {
			numberType(c.In[0])
		}
		c.reduce(f, axesOf(axes, len(c.In[0].Shape)), c.int("keepdims", 1) != 0)
	}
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
	out, w := c.output(in.DType, shape...), newWalk(in.Shape, stepsOf(kept, len(kept)))
	totals := c.temp(tensor.F64, out.Len())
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

// reduce adds in row-major order, in 64 bits.
func (numbers[T, Total]) reduce(f function, out, scratch, in []byte, w *walk) {
	dst, totals, src := tensor.As[T](out), tensor.As[Total](scratch), tensor.As[T](in)
	var initial T
	switch low, high := limits[T](); f {
	case greatest:
		initial = low
	case least:
		initial = high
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
	case length:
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

func cumSum(c *Call) {
	in, axes := c.In[0], c.intsIn(1)
	if len(axes) != 1 {
		refuse("it takes one axis, not %v", axes)
	}
	_, n, inner := around(in.Shape, axisOf(axes[0], len(in.Shape)))
	out, exclusive, reverse := c.output(numberType(in), in.Shape...), c.flag("exclusive"), c.flag("reverse")
	c.charge(priceElement, in.Len())
	c.then(func() { elementsOf(in.DType).cumSum(out.Data, in.Data, n, inner, exclusive, reverse) })
}

func (numbers[T, _]) cumSum(out, in []byte, n, inner int, exclusive, reverse bool) {
	dst, src := tensor.As[T](out), tensor.As[T](in)
	for base := 0; base < len(dst); base += n * inner {
		at, step, lag := base, inner, 0
		if reverse {
			at, step = base+(n-1)*inner, -inner
		}
		if copy(dst[at:at+inner], src[at:]); exclusive {
			clear(dst[at : at+inner])
			lag = step
		}
		for range n - 1 {
			at += step
			for i := at; i < at+inner; i++ {
				dst[i] = dst[i-step] + src[i-lag]
			}
		}
	}
}
