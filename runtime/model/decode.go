package model

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
	"github.com/rung-ladder/rung/runtime/internal/value"
)

// decode turns s.outputs into s.action.
func (s *Seat) decode(head *Head, view value.Value, budget Budget) error {
	if head.kind == programHead {
		return s.runProgram(head, view, budget)
	}
	o, name := &s.offer, head.outputs[0]
	if policy := s.output(name); !o.score(head, policy) {
		return refuse(HeadUnreadable, "the output %q is %v, but the game reads %s", name, policy, o.readable(head))
	}
	o.picks = o.picks[:0]
	for scores := range slices.Chunk(o.scores, len(head.choices)) {
		// Only a greater score displaces: ties go to the first, and so does a NaN.
		best := o.legal[0]
		for _, choice := range o.legal[1:] {
			if scores[choice] > scores[best] {
				best = choice
			}
		}
		o.picks = append(o.picks, best)
	}
	s.action = head.appendAction(s.action[:0], o.picks)
	return nil
}

func (s *Seat) output(name string) *tensor.Tensor {
	return s.outputs[find(s.model.manifest.outputs, name)]
}

// score fills o.scores, or reports that the head cannot read policy.
func (o *offer) score(head *Head, policy *tensor.Tensor) bool {
	if policy.DType != tensor.F32 {
		return false
	}
	values, choices := tensor.View[float32](policy), len(head.choices)
	o.scores = o.scores[:0]
	switch {
	case head.kind == choiceHead && len(values) == choices, slices.Equal(policy.Shape, []int{o.units, choices}):
		o.scores = append(o.scores, values...)
	case head.perCell() && slices.Equal(policy.Shape, []int{1, choices, o.size.Row, o.size.Col}):
		for _, cell := range o.cells {
			for choice := range choices {
				o.scores = append(o.scores, values[(choice*o.size.Row+cell.Row)*o.size.Col+cell.Col])
			}
		}
	default:
		return false
	}
	return true
}

// readable words the shapes that score takes.
func (o *offer) readable(head *Head) string {
	choices := len(head.choices)
	switch {
	case head.kind == choiceHead:
		return fmt.Sprintf("f32 with %d elements, one for each choice", choices)
	case head.perCell():
		return fmt.Sprintf("f32[1 %d %d %d], a score for each cell, or f32[%d %d], for each unit", choices, o.size.Row, o.size.Col, o.units, choices)
	}
	return fmt.Sprintf("f32[%d %d], a row for each unit", o.units, choices)
}

func (s *Seat) runProgram(head *Head, view value.Value, budget Budget) error {
	machine := &s.encoder.machine
	outputs := machine.Arena.Members(len(head.outputs))
	for i, name := range head.outputs {
		outputs[i] = value.Member{Key: value.OfString(name), Value: value.OfTensor(s.output(name))}
	}
	action, _, err := machine.Run(head.action, machine.Arena.With(view, outputs), budget.adapterOps())
	if err == nil {
		s.action, err = value.Append(s.action[:0], action, maxActionBytes)
	}
	if err != nil {
		return refuse(HeadUnreadable, "the game's head: %v", err)
	}
	return nil
}
