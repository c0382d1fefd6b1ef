package model

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/samber/lo"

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
	d.picks, d.scores = d.picks[:0], d.scores[:0]
	if policy := outputs[0]; !d.pickBest(head, policy) && !d.pickChosen(head, policy) {
		return nil, fmt.Errorf("the output %q is %v, but the game reads %s", head.outputs[0], policy, d.readable(head))
	}
	d.action = head.appendAction(d.action[:0], d.picks)
	return d.action, nil
}

// pickBest fills d.picks from scores, or reports that policy holds none that the head reads.
func (d *decoder) pickBest(head *Head, policy *tensor.Tensor) bool {
	if !d.score(head, policy) {
		return false
	}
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
	return true
}

// pickChosen is pickBest for indices. One that is no legal choice stands for the idle one.
func (d *decoder) pickChosen(head *Head, policy *tensor.Tensor) bool {
	byCell := head.perCell() && d.isMap(policy)
	if !isIndex(policy.DType) || !byCell && !d.isList(head, policy) {
		return false
	}
	idle := head.idleAmong(d.legal)
	for unit := range d.units {
		at := unit
		if byCell {
			at = d.cells[unit].Row*d.size.Col + d.cells[unit].Col
		}
		pick := indexAt(policy, at)
		if _, legal := slices.BinarySearch(d.legal, pick); !legal {
			pick = idle
		}
		d.picks = append(d.picks, pick)
	}
	return true
}

// isMap reports whether t has one element for each cell, as a board or in one row.
func (d *decoder) isMap(t *tensor.Tensor) bool {
	n := len(t.Shape)
	board := n >= 2 && t.Shape[n-2] == d.size.Row && t.Shape[n-1] == d.size.Col
	return t.Len() == d.size.Row*d.size.Col && (board || n < 3 && longAxes(t.Shape) <= 1)
}

// isList reports whether t has an element for each unit. It may have spare ones,
// unless it could then be taken for the map of another board.
func (d *decoder) isList(head *Head, t *tensor.Tensor) bool {
	spare := head.kind == terms.UnitsHead && !head.perCell() && t.Len() > d.units
	return len(t.Shape) < 4 && longAxes(t.Shape) <= 1 && (t.Len() == d.units || spare)
}

func longAxes(shape []int) int { return lo.CountBy(shape, func(size int) bool { return size > 1 }) }

func isIndex(dtype tensor.DType) bool { return dtype.Signed() || dtype.Unsigned() }

// indexAt reads an element of a tensor of integers. A negative one gives a negative number.
func indexAt(t *tensor.Tensor, at int) int {
	var word [8]byte
	width := t.DType.Size()
	if copy(word[:], t.Data[at*width:][:width]); t.DType.Signed() && word[width-1] >= 0x80 {
		return -1
	}
	return int(binary.LittleEndian.Uint64(word[:]))
}

// unitScores has, for each unit of the turn just decoded, the score of each choice.
// A chosen index scores 1 and the others 0. A program head has none.
func (d *decoder) unitScores(head *Head) [][]float32 {
	if head.kind == terms.ProgramHead {
		return nil
	}
	if len(d.scores) == 0 {
		d.scores = make([]float32, len(d.picks)*len(head.choices))
		for unit, pick := range d.picks {
			d.scores[unit*len(head.choices)+pick] = 1
		}
	}
	return slices.Collect(slices.Chunk(d.scores, len(head.choices)))
}

// score fills d.scores, or reports that the head cannot read policy.
func (d *decoder) score(head *Head, policy *tensor.Tensor) bool {
	if policy.DType != tensor.F32 {
		return false
	}
	values, choices := tensor.View[float32](policy), len(head.choices)
	switch {
	case head.kind == terms.ChoiceHead && len(values) == choices, slices.Equal(policy.Shape, []int{d.units, choices}), slices.Equal(policy.Shape, []int{1, d.units, choices}):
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

// readable words the outputs that a head takes.
func (d *decoder) readable(head *Head) string {
	choices := len(head.choices)
	switch {
	case head.kind == terms.ChoiceHead:
		return fmt.Sprintf("f32 with %d elements, one for each choice, or one integer", choices)
	case head.perCell():
		return fmt.Sprintf("f32[1 %d %d %d], a score for each cell, or f32[%d %d], for each unit, or an integer for each of either", choices, d.size.Row, d.size.Col, d.units, choices)
	}
	return fmt.Sprintf("f32[%d %d], a row for each unit, or an integer for each", d.units, choices)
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
