package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// rounds is what a Loop or a Scan has got so far.
type rounds struct {
	trace   *trace
	control *control
	done    int
	carried []*tensor.Tensor
	// Each pile has the type and shape of one round's part of an output, and the data of all.
	piles []tensor.Tensor
	// live is the bytes in use outside the loop, and in the piles.
	live int64
}

func (t *trace) newRounds(c *control, carried []*tensor.Tensor) *rounds {
	return &rounds{trace: t, control: c, carried: carried, piles: make([]tensor.Tensor, len(c.stacked)), live: t.live}
}

// keep takes a round's results: the values to carry, and then the parts to stack.
func (r *rounds) keep(out []*tensor.Tensor) error {
	r.carried = out[:len(r.carried)]
	for i, part := range out[len(r.carried):] {
		pile := &r.piles[i]
		if r.done == 0 {
			pile.DType, pile.Shape = part.DType, part.Shape
		}
		if part.DType != pile.DType || !slices.Equal(part.Shape, pile.Shape) {
			return fmt.Errorf("round %d gives %v to stack, but the first gave %v", r.done, part, pile)
		}
		size := int64(len(part.Data))
		if err := r.trace.charge(cost{work: priceMoved * int64(part.Len()), bytes: size}); err != nil {
			return err
		}
		pile.Data = append(pile.Data, part.Data...)
		r.live, r.trace.live = r.live+size, r.trace.live+size
	}
	r.done++
	r.trace.env.Round++
	r.trace.live = r.live + bytesOf(r.carried)
	return nil
}

// finish returns the node's outputs.
func (r *rounds) finish() ([]*tensor.Tensor, error) {
	out, ports := slices.Clone(r.carried), r.control.bodies[0].outputs
	for i, port := range ports[len(ports)-len(r.piles):] {
		pile := &r.piles[i]
		if r.done == 0 {
			// Only the body's declaration says what the parts would have been.
			pile.DType = cmp.Or(port.DType, tensor.F32)
			for _, dim := range port.Shape {
				pile.Shape = append(pile.Shape, max(0, dim.Size))
			}
		}
		whole, err := r.stack(pile, r.control.stacked[i])
		if err != nil {
			return nil, err
		}
		out = append(out, whole)
	}
	return out, nil
}

func (r *rounds) stack(pile *tensor.Tensor, way course) (*tensor.Tensor, error) {
	axis, err := way.axisAmong(len(pile.Shape) + 1)
	if err != nil {
		return nil, err
	}
	shape := slices.Insert(slices.Clone(pile.Shape), axis, r.done)
	whole, err := r.trace.allocate(pile.DType, shape, tensor.Product(shape[:axis+1]))
	if err != nil {
		return nil, err
	}
	size, width := sizeOf(pile), tensor.Product(pile.Shape[axis:])*pile.DType.Size()
	for round := range r.done {
		part, index := pile.Data[round*size:][:size], way.index(round, r.done)
		for at := 0; at < size; at += width {
			copy(whole.Data[at*r.done+index*width:], part[at:][:width])
		}
	}
	return whole, nil
}
