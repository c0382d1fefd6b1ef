package model

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// A decoder turns a model's outputs into one seat's actions, in buffers that it
// keeps from turn to turn. The zero decoder is ready to use.
type decoder struct {
	units int
	legal []int
	cells []tensor.Cell
	size  tensor.Cell

	key    []byte
	scores []float32 // unit by unit
	picks  []int
	action []byte
}

// begin starts a turn, and returns the cell of each unit if the head has "size".
// An error says that the view does not suit the head.
func (d *decoder) begin(head *Head, view value.Value) ([]tensor.Cell, error) {
	err := head.read(view, d)
	return d.cells, err
}

// decode ends the turn, given the tensors that the head names. A program
// head runs on machine, for at most ops operations. The action is valid until
// the next turn. An error says that the outputs do not suit the head.
func (d *decoder) decode(head *Head, view value.Value, outputs []*tensor.Tensor, machine *adapter.Machine, ops int64) ([]byte, error) {
	if head.kind == terms.ProgramHead {
		return d.runProgram(head, view, outputs, machine, ops)
	}
	if policy := outputs[0]; !d.score(head, policy) {
		return nil, fmt.Errorf("the output %q is %v, but the game reads %s", head.outputs[0], policy, d.readable(head))
	}
	d.picks = d.picks[:0]
	for scores := range slices.Chunk(d.scores, len(head.choices)) {
		// Only a greater score displaces: ties go to the first, and so does a NaN.
		best := d.legal[0]
		for _, choice := range d.legal[1:] {
			if scores[choice] > scores[best] {
				best = choice
			}
		}
		d.picks = append(d.picks, best)
	}
	d.action = head.appendAction(d.action[:0], d.picks)
	return d.action, nil
}

// unitScores has, for each unit of the turn just decoded, the score of each choice.
// A program head has none.
func (d *decoder) unitScores(head *Head) [][]float32 {
	if head.kind == terms.ProgramHead {
		return nil
	}
	return slices.Collect(slices.Chunk(d.scores, len(head.choices)))
}

// score fills d.scores, or reports that the head cannot read policy.
func (d *decoder) score(head *Head, policy *tensor.Tensor) bool {
	if policy.DType != tensor.F32 {
		return false
	}
	values, choices := tensor.View[float32](policy), len(head.choices)
	d.scores = d.scores[:0]
	switch {
	case head.kind == terms.ChoiceHead && len(values) == choices, slices.Equal(policy.Shape, []int{d.units, choices}):
		d.scores = append(d.scores, values...)
	case head.perCell() && slices.Equal(policy.Shape, []int{1, choices, d.size.Row, d.size.Col}):
		for _, cell := range d.cells {
			for choice := range choices {
				d.scores = append(d.scores, values[(choice*d.size.Row+cell.Row)*d.size.Col+cell.Col])
			}
		}
	default:
		return false
	}
	return true
}

// readable words the shapes that score takes.
func (d *decoder) readable(head *Head) string {
	choices := len(head.choices)
	switch {
	case head.kind == terms.ChoiceHead:
		return fmt.Sprintf("f32 with %d elements, one for each choice", choices)
	case head.perCell():
		return fmt.Sprintf("f32[1 %d %d %d], a score for each cell, or f32[%d %d], for each unit", choices, d.size.Row, d.size.Col, d.units, choices)
	}
	return fmt.Sprintf("f32[%d %d], a row for each unit", d.units, choices)
}

func (d *decoder) runProgram(head *Head, view value.Value, outputs []*tensor.Tensor, machine *adapter.Machine, ops int64) ([]byte, error) {
	named := machine.Arena.Members(len(head.outputs))
	for i, name := range head.outputs {
		named[i] = value.Member{Key: value.OfString(name), Value: value.OfTensor(outputs[i])}
	}
	action, _, err := machine.Run(head.action, machine.Arena.With(view, named), ops)
	if err == nil {
		d.action, err = value.Append(d.action[:0], action, maxActionBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("the game's head: %w", err)
	}
	return d.action, nil
}
