package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// The prices of control flow, as docs/operators.md publishes them. They decide
// results. A node in a subgraph is prepared anew each time that it runs, and may
// run without end, so it pays for that too.
const (
	priceStep  = 12_000
	pricePort  = 2_000
	priceMoved = 8
	pricePiece = 64
)

// direct runs a node that has subgraphs. Unless it is an If, the trace is eager.
func (t *trace) direct(n *node) error {
	live := t.live
	out, err := n.control.run(t, n.control, n.inputs(t.tensors))
	if err != nil {
		return err
	}
	for i, number := range n.out {
		t.tensors[number] = out[i]
	}
	t.live = live
	return t.charge(cost{work: priceStep, bytes: bytesOf(out)})
}

func bytesOf(ts []*tensor.Tensor) (bytes int64) {
	for _, t := range ts {
		bytes += int64(sizeOf(t))
	}
	return bytes
}

// enter runs a body once, and leaves nothing of it in use but what it returns.
func (t *trace) enter(b *body, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t.env.Guard.Look()
	if err := t.charge(cost{work: b.price}); err != nil {
		return nil, err
	}
	copy(t.tensors[b.first:], in)
	if err := t.walk(&b.block); err != nil {
		return nil, err
	}
	out := make([]*tensor.Tensor, len(b.results))
	for i, number := range b.results {
		out[i] = t.tensors[number]
	}
	for _, number := range b.results {
		if number >= b.first && t.eager {
			t.tensors[number] = t.graph.constants[number]
		}
	}
	clear(t.tensors[b.first:][:b.inputs])
	return out, nil
}

func truthOf(condition *tensor.Tensor) (bool, error) {
	if condition.DType != tensor.Bool || condition.Len() != 1 {
		return false, fmt.Errorf("a condition must be one bool, not %v", condition)
	}
	return condition.Data[0] != 0, nil
}

// branch is If.
func (t *trace) branch(c *control, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	holds, err := truthOf(in[0])
	switch {
	case err != nil:
		return nil, err
	case holds:
		return t.enter(c.bodies[0], nil)
	}
	return t.enter(c.bodies[1], nil)
}

// loop is Loop. Its body's condition ends it even if the node is given none, as in onnxruntime.
func (t *trace) loop(c *control, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	most, condition := int64(math.MaxInt64), tensor.Of(tensor.Bool, []uint8{1})
	if count := in[0]; count != nil {
		if count.DType != tensor.I64 || count.Len() != 1 {
			return nil, fmt.Errorf("the number of rounds must be one i64, not %v", count)
		}
		most = tensor.View[int64](count)[0]
	}
	if in[1] != nil {
		condition = in[1]
	}
	r := t.newRounds(c, in[2:])
	for {
		holds, err := truthOf(condition)
		if err != nil {
			return nil, err
		}
		if !holds || int64(r.done) >= most {
			return r.finish()
		}
		round := tensor.Of(tensor.I64, []int64{int64(r.done)})
		out, err := t.enter(c.bodies[0], append([]*tensor.Tensor{round, condition}, r.carried...))
		if err != nil {
			return nil, err
		}
		if err := r.keep(out[1:]); err != nil {
			return nil, err
		}
		condition = out[0]
	}
}

// scan is Scan.
func (t *trace) scan(c *control, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	sources := in[c.carried:]
	axes, length, err := scanAxes(sources, c.sliced)
	if err != nil {
		return nil, err
	}
	r := t.newRounds(c, in[:c.carried])
	for round := range length {
		given := slices.Clone(r.carried)
		for i, whole := range sources {
			part, err := t.slice(whole, axes[i], c.sliced[i].index(round, length))
			if err != nil {
				return nil, err
			}
			given = append(given, part)
		}
		out, err := t.enter(c.bodies[0], given)
		if err != nil {
			return nil, err
		}
		if err := r.keep(out); err != nil {
			return nil, err
		}
	}
	return r.finish()
}

// scanAxes resolves the axis of each input of a Scan, and returns the length that they share.
func scanAxes(sources []*tensor.Tensor, courses []course) (axes []int, length int, err error) {
	for i, whole := range sources {
		axis, err := courses[i].axisAmong(len(whole.Shape))
		if err != nil {
			return nil, 0, err
		}
		if i > 0 && whole.Shape[axis] != length {
			return nil, 0, fmt.Errorf("%v and %v differ in length along the axes that are scanned", sources[0], whole)
		}
		axes, length = append(axes, axis), whole.Shape[axis]
	}
	return axes, length, nil
}

func (c course) axisAmong(rank int) (int, error) {
	if c.axis < -int64(rank) || c.axis >= int64(rank) {
		return 0, fmt.Errorf("there is no axis %d among %d", c.axis, rank)
	}
	return (int(c.axis) + rank) % rank, nil
}

func (c course) index(round, length int) int {
	if c.backward {
		return length - 1 - round
	}
	return round
}

// allocate charges for a tensor that is copied together from so many pieces, and keeps it in use.
func (t *trace) allocate(dtype tensor.DType, shape []int, pieces int) (*tensor.Tensor, error) {
	count, ok := tensor.Count(shape)
	if !ok || len(shape) > onnx.MaxRank {
		return nil, fmt.Errorf("a tensor would have the shape %v", shape)
	}
	c := cost{work: pricePort + int64(priceMoved*count+pricePiece*min(pieces, count)), bytes: int64(count * dtype.Size())}
	if err := t.charge(c); err != nil {
		return nil, err
	}
	t.live += c.bytes
	return tensor.New(dtype, shape...), nil
}

// slice copies what lies at one index of an axis.
func (t *trace) slice(whole *tensor.Tensor, axis, index int) (*tensor.Tensor, error) {
	shape := slices.Concat(whole.Shape[:axis], whole.Shape[axis+1:])
	part, err := t.allocate(whole.DType, shape, tensor.Product(shape[:axis]))
	if err != nil {
		return nil, err
	}
	width := tensor.Product(shape[axis:]) * whole.DType.Size()
	for at := 0; at < len(part.Data); at += width {
		copy(part.Data[at:][:width], whole.Data[at*whole.Shape[axis]+index*width:])
	}
	return part, nil
}
