package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func transpose(c *Call) {
	in, named := c.In[0], c.ints("perm")
	order := axesOf(named, len(in.Shape))
	if named == nil {
		slices.Reverse(order)
	}
	if len(order) != len(in.Shape) {
		refuse("%v is no order of the axes of %v", named, in)
	}
	var shape []int
	for _, axis := range order {
		shape = append(shape, in.Shape[axis])
	}
	c.strideBy(c.output(in.DType, shape...), in, permuted(in.Shape, order...))
}

func expand(c *Call) {
	in := c.In[0]
	out := c.output(in.DType, broadcast(in.Shape, c.intsIn(1))...)
	c.stride(out, in, stepsOf(in.Shape, len(out.Shape)))
}

func concat(c *Call) {
	shape := slices.Clone(c.In[0].Shape)
	axis, total := axisOf(c.requiredInt("axis"), len(shape)), 0
	var parts []*tensor.Tensor
	for _, t := range c.In {
		if len(t.Shape) == len(shape) {
			shape[axis] = t.Shape[axis]
		}
		if !slices.Equal(t.Shape, shape) {
			refuse("%v and %v differ on an axis other than %d", c.In[0], t, axis)
		}
		if total += shape[axis]; shape[axis] > 0 {
			parts = append(parts, t)
		}
	}
	shape[axis] = total
	c.join(c.output(sameType(c.In...), shape...), parts, axis)
	c.Form = Join{axis}
}

// join adds a step that fills out with parts, side by side along an axis.
func (c *Call) join(out *tensor.Tensor, parts []*tensor.Tensor, axis int) {
	outer, _, inner := around(out.Shape, axis)
	inner *= out.DType.Size()
	c.surcharge(surchargeElement, outer, len(parts))
	c.then(func() {
		dst := out.Data
		for i := range outer {
			for _, t := range parts {
				n := t.Shape[axis] * inner
				dst = dst[copy(dst, t.Data[i*n:][:n]):]
			}
		}
	})
}

func shifted(start, step int) func(int) int { return func(i int) int { return start + i*step } }

// within counts a negative index from the end of n, and keeps it from low to high.
func within(index, n, low, high int) int {
	if index < 0 {
		index += n
	}
	return min(max(index, low), high)
}

func slice(c *Call) {
	in := c.In[0]
	starts, ends, axes, steps := c.intsIn(1), c.intsIn(2), c.intsIn(3), c.intsIn(4)
	if axes == nil {
		axes = axesOf(nil, len(starts))
	}
	if steps == nil {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	if len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		refuse("starts %v, ends %v, axes %v and steps %v do not make a slice", starts, ends, axes, steps)
	}
	shape, maps := slices.Clone(in.Shape), make([]func(int) int, len(in.Shape))
	for i, axis := range axesOf(axes, len(shape)) {
		n, step := shape[axis], steps[i]
		start := within(starts[i], n, 0, n)
		span := within(ends[i], n, 0, n) - start
		if step < 0 {
			start = within(starts[i], n, 0, n-1)
			span = start - within(ends[i], n, -1, n-1)
		}
		shape[axis], maps[axis] = (max(span, 0)+abs(step)-1)/abs(step), shifted(start, step)
	}
	c.remap(shape, maps, nil)
}

func split(c *Call) {
	in, sizes, parts := c.In[0], c.intsIn(1), len(c.node.Outputs)
	axis := axisOf(c.int("axis", 0), len(in.Shape))
	n := in.Shape[axis]
	if sizes == nil {
		each := (n + parts - 1) / parts
		for i := range parts {
			sizes = append(sizes, max(0, min(each, n-i*each)))
		}
	}
	start := 0
	for _, size := range sizes {
		shape, maps := slices.Clone(in.Shape), make([]func(int) int, len(in.Shape))
		shape[axis], maps[axis] = size, shifted(start, 1)
		c.remap(shape, maps, nil)
		start += size
	}
	if start != n || len(sizes) != parts || c.int("num_outputs", parts) != parts {
		refuse("axis %d of %v cannot be split into %d outputs by these sizes", axis, in, parts)
	}
}

func tile(c *Call) {
	in, repeats := c.In[0], c.intsIn(1)
	if len(repeats) != len(in.Shape) {
		refuse("%v cannot be repeated by %v", in, repeats)
	}
	shape, maps := slices.Clone(in.Shape), make([]func(int) int, len(in.Shape))
	for axis, n := range in.Shape {
		if shape[axis] *= repeats[axis]; repeats[axis] != 1 {
			maps[axis] = func(i int) int { return i % n }
		}
	}
	c.remap(shape, maps, nil)
}

func pad(c *Call) {
	in, pads, value := c.In[0], c.intsIn(1), c.optional(2)
	axes, mode := axesOf(c.intsIn(3), len(in.Shape)), c.choice("mode", "constant", "edge", "reflect", "wrap")
	if len(pads) != 2*len(axes) {
		refuse("%d axes need %d pads, not %v", len(axes), 2*len(axes), pads)
	}
	if value != nil && value.Len() == 0 {
		value = nil
	}
	if sameType(in, value); value != nil && value.Len() != 1 {
		refuse("the padding must be one value, not %v", value)
	}
	shape, maps := slices.Clone(in.Shape), make([]func(int) int, len(in.Shape))
	for i, axis := range axes {
		before, after := pads[i], pads[len(axes)+i]
		if before == 0 && after == 0 {
			continue
		}
		// Negative pads crop first; the rest pads what is left.
		kept := shape[axis] + min(before, 0) + min(after, 0)
		if shape[axis] += before + after; kept <= 0 && shape[axis] > 0 && mode != "constant" {
			refuse("axis %d of %v has nothing to repeat", axis, in)
		}
		maps[axis] = padding(mode, max(-before, 0), kept, max(before, 0))
	}
	c.remap(shape, maps, value)
}

// padding maps an axis that has n elements from first on, after a margin.
func padding(mode string, first, n, margin int) func(int) int {
	return func(i int) int {
		switch i -= margin; {
		case i >= 0 && i < n:
			return first + i
		case mode == "constant":
			return -1
		case mode == "edge" || n == 1:
			return first + max(0, min(i, n-1))
		case mode == "wrap":
			return first + (i%n+n)%n
		}
		i = abs(i) % (2*n - 2)
		return first + min(i, 2*n-2-i)
	}
}

// remap declares an output that takes its elements from the first input, axis by
// axis, as Remap describes. A filler stands in for zero.
func (c *Call) remap(shape []int, maps []func(int) int, filler *tensor.Tensor) {
	r := &remapping{in: c.In[0], out: c.output(c.In[0].DType, shape...), filler: filler}
	if filler == nil || known(filler) && !slices.ContainsFunc(filler.Data, func(b byte) bool { return b != 0 }) {
		form, _ := c.Form.(Remap)
		c.Form = append(form, maps)
	}
	if r.out.Len() == 0 {
		return
	}
	for len(maps) > 0 && maps[len(maps)-1] == nil {
		maps = maps[:len(maps)-1]
	}
	if r.maps = maps; len(maps) == 0 {
		c.then(func() { copy(r.out.Data, r.in.Data) })
		return
	}
	last := len(maps) - 1
	c.surchargeRemap(shape, last)
	r.sources, r.runs = c.temp(tensor.I32, shape[last]), c.temp(tensor.I32, shape[last])
	c.then(r.run)
}

// surchargeRemap counts the rows that are visited on each axis down to the last
// that moves, and the indices of that axis.
func (c *Call) surchargeRemap(shape []int, last int) {
	for axis := range last {
		c.surcharge(surchargeRow, tensor.Product(shape[:axis+1]))
	}
	c.surcharge(surchargeRow, shape[last])
	if tensor.Product(shape[last+1:]) > 1 {
		c.surcharge(surchargeElement, tensor.Product(shape[:last+1]))
	}
}

type remapping struct {
	in, out, filler *tensor.Tensor
	// maps ends at the last axis that moves. Along that axis, sources is the map
	// and runs says how many elements from each on can be moved as one.
	maps          []func(int) int
	sources, runs *tensor.Tensor
	// scattered says that runs are too short to be worth finding.
	scattered bool
}

func (r *remapping) run() {
	sources, runs := tensor.View[int32](r.sources), tensor.View[int32](r.runs)
	breaks, gaps := 0, false
	for i := len(sources) - 1; i >= 0; i-- {
		source := int32(r.maps[len(r.maps)-1](i))
		sources[i], runs[i], gaps = source, 1, gaps || source < 0
		if i+1 < len(sources) && (source < 0 && sources[i+1] < 0 || source >= 0 && sources[i+1] == source+1) {
			runs[i] += runs[i+1]
		} else {
			breaks++
		}
	}
	r.scattered = !gaps && 4*breaks > len(sources) && tensor.Product(r.out.Shape[len(r.maps):]) == 1
	r.move(r.out.Data, r.in.Data, 0)
}

func (r *remapping) move(dst, src []byte, axis int) {
	dstSize, srcSize := len(dst)/r.out.Shape[axis], len(src)/max(1, r.in.Shape[axis])
	last := axis == len(r.maps)-1
	if last && r.scattered {
		elementsOf(r.out.DType).pick(dst, src, tensor.View[int32](r.sources))
		return
	}
	sources, runs := tensor.View[int32](r.sources), tensor.View[int32](r.runs)
	for i, n := 0, 1; i < r.out.Shape[axis]; i += n {
		source := i
		if last {
			source, n = int(sources[i]), int(runs[i])
		} else if r.maps[axis] != nil {
			source = r.maps[axis](i)
		}
		switch to := dst[i*dstSize:][:n*dstSize]; {
		case source < 0 && r.filler != nil:
			fill(to, r.filler.Data)
		case source < 0:
			clear(to)
		case last:
			copy(to, src[source*srcSize:])
		default:
			r.move(to, src[source*srcSize:][:srcSize], axis+1)
		}
	}
}

func (numbers[T, _]) pick(out, in []byte, sources []int32) {
	dst, src := tensor.As[T](out), tensor.As[T](in)
	for i, source := range sources {
		dst[i] = src[source]
	}
}
