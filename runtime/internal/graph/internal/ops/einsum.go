package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// factor is a tensor in an Einsum. Its labels are distinct, and leave out axes of 1.
type factor struct {
	*tensor.Tensor
	labels []label
	steps  map[label]int
}

// newFactor takes a label for each axis. One that is repeated steps along a diagonal.
func newFactor(t *tensor.Tensor, labels []label) factor {
	f := factor{Tensor: t, steps: map[label]int{}}
	for axis, step := range stepsOf(t.Shape, len(t.Shape)) {
		if l := labels[axis]; step != 0 {
			if f.steps[l] == 0 {
				f.labels = append(f.labels, l)
			}
			f.steps[l] += step
		}
	}
	return f
}

// partition returns the labels that are among others, and then the rest.
func partition(labels, others []label) (among, rest []label) {
	for _, l := range labels {
		if slices.Contains(others, l) {
			among = append(among, l)
		} else {
			rest = append(rest, l)
		}
	}
	return among, rest
}

// contraction prepares an Einsum as transpositions, sums and matrix products.
type contraction struct {
	*Call
	*equation
}

// einsum multiplies its inputs from the left, and sums over each label as soon as nothing later has it.
func einsum(call *Call) {
	c := contraction{call, parseEquation(call.requiredText("equation"), call.In)}
	out := c.output(numberType(c.In...), c.shape(c.out)...)
	if slices.ContainsFunc(c.In, func(t *tensor.Tensor) bool { return t.Len() == 0 }) {
		c.then(func() { clear(out.Data) })
		return
	}
	c.charge(priceNode, len(c.In))
	var factors []factor
	for i, t := range c.In {
		factors = append(factors, newFactor(t, c.in[i]))
	}
	sofar := factors[0]
	for i, next := range factors[1:] {
		later := slices.Clone(c.out)
		for _, f := range factors[i+2:] {
			later = append(later, f.labels...)
		}
		sofar = c.summed(sofar, slices.Concat(later, next.labels))
		sofar = c.product(sofar, c.summed(next, slices.Concat(later, sofar.labels)), later)
	}
	sofar = c.summed(sofar, c.out)
	c.strideBy(out, sofar.Tensor, c.walk(sofar, c.out))
}

func (c contraction) walk(f factor, order []label) *walk {
	var steps []int
	for _, l := range order {
		steps = append(steps, f.steps[l])
	}
	return newWalk(c.shape(order), steps)
}

// inOrder reports whether f's elements lie as the labels would have them.
func (c contraction) inOrder(f factor, order []label) bool {
	w := c.walk(f, order)
	return w.n == f.Len() && w.step[0] <= 1
}

// arranged returns f's elements in row-major order of its labels, as they are listed.
func (c contraction) arranged(f factor, lists ...[]label) *tensor.Tensor {
	order := slices.Concat(lists...)
	if c.inOrder(f, order) {
		return f.Tensor
	}
	t := c.working(f.DType, c.shape(order)...)
	c.strideBy(t, f.Tensor, c.walk(f, order))
	return t
}

// summed sums f over the labels that are not needed.
func (c contraction) summed(f factor, needed []label) factor {
	kept, gone := partition(f.labels, needed)
	if gone == nil {
		return f
	}
	sums := newFactor(c.working(f.DType, c.shape(kept)...), kept)
	c.reduceBy(add, sums.Tensor, c.arranged(f, f.labels), c.walk(sums, f.labels))
	return sums
}

// product multiplies two factors, and sums over the labels that they share and that are not needed.
func (c contraction) product(a, b factor, needed []label) factor {
	shared, rows := partition(a.labels, b.labels)
	batch, depth := partition(shared, needed)
	_, cols := partition(b.labels, a.labels)
	labels := slices.Concat(batch, rows, cols)
	out := c.working(a.DType, c.shape(labels)...)

	p, right := matrices{c.count(rows), c.count(depth), c.count(cols), c.count(cols), 1}, b.Tensor
	if c.inOrder(b, slices.Concat(batch, cols, depth)) {
		p.kStep, p.nStep = 1, p.k
	} else {
		right = c.arranged(b, batch, depth, cols)
	}
	c.multiplyPairs(out, c.arranged(a, batch, rows, depth), right, p, c.count(batch))
	return newFactor(out, labels)
}

// multiplyPairs adds a step that multiplies each of count matrices in a by its like in b.
func (c *Call) multiplyPairs(out, a, b *tensor.Tensor, p matrices, count int) {
	c.surcharge(surchargeWide, count)
	c.multiply(out, a, b, p, newWalk([]int{count}, []int{1}, []int{1}))
}
