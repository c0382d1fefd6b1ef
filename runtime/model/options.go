package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// machines serve the methods of heads, which goroutines share.
var machines = sync.Pool{New: func() any { return new(adapter.Machine) }}

func release(m *adapter.Machine) {
	m.Reset()
	machines.Put(m)
}

// Asks reports whether the seat with this view is to move: "asks" is truthy,
// and the view lists a unit or a legal choice. A nil head always asks.
func (h *Head) Asks(view []byte) (bool, error) {
	if h == nil {
		return true, nil
	}
	m := machines.Get().(*adapter.Machine)
	defer release(m)
	if h.asks != nil {
		document, err := m.Arena.Parse(view)
		if err != nil {
			return false, viewError(err)
		}
		if asked, _, err := m.Run(h.asks, document, adapter.DefaultOps); err != nil || !asked.Truthy() {
			return false, err
		}
	}
	list := h.units
	if h.kind == terms.ChoiceHead {
		list = h.legal
	}
	if list == nil {
		return true, nil
	}
	member, err := m.Arena.ParseMember(view, list[0])
	if err != nil {
		return false, viewError(err)
	}
	return list[1:].in(member).Truthy(), nil
}

// Options reads what a view offers.
func (h *Head) Options(view []byte) (inference.Options, error) {
	m := machines.Get().(*adapter.Machine)
	defer release(m)
	var members []value.Member
	for _, p := range []path{h.units, h.size, h.legal} {
		if p == nil {
			continue
		}
		member, err := m.Arena.ParseMember(view, p[0])
		if err != nil {
			return inference.Options{}, viewError(err)
		}
		members = append(members, value.Member{Key: value.OfString(p[0]), Value: member})
	}
	var d decoder
	if err := h.read(value.OfObject(members), &d); err != nil {
		return inference.Options{}, err
	}
	options := inference.Options{Units: d.units, Legal: d.legal, Size: [2]int{d.size.Row, d.size.Col}}
	for _, cell := range d.cells {
		options.Cells = append(options.Cells, [2]int{cell.Row, cell.Col})
	}
	return options, nil
}

// Action builds an action from one index in Choices for each unit.
func (h *Head) Action(picks []int) ([]byte, error) {
	switch {
	case h.kind == terms.ProgramHead:
		return nil, errors.New("a program head has no choices to pick from")
	case h.kind == terms.ChoiceHead && len(picks) != 1:
		return nil, fmt.Errorf("an action is one choice, not %d", len(picks))
	}
	for _, pick := range picks {
		if pick < 0 || pick >= len(h.choices) {
			return nil, fmt.Errorf("there is no choice %d; they run from 0 to %d", pick, len(h.choices)-1)
		}
	}
	return h.appendAction(nil, picks), nil
}

func (h *Head) appendAction(action []byte, picks []int) []byte {
	if h.kind == terms.ChoiceHead {
		return append(action, h.choices[picks[0]]...)
	}
	action = append(action, '[')
	for i, pick := range picks {
		if i > 0 {
			action = append(action, ',')
		}
		action = append(action, h.choices[pick]...)
	}
	return append(action, ']')
}

// Picks is the inverse of Action. What is not a choice has the index -1.
func (h *Head) Picks(action []byte) ([]int, error) {
	var arena value.Arena
	parsed, err := arena.Parse(action)
	if err != nil {
		return nil, fmt.Errorf("the action cannot be read: %w", err)
	}
	choices := []value.Value{parsed}
	if h.kind == terms.UnitsHead {
		choices = parsed.Items()
	}
	picks := make([]int, len(choices))
	for i, choice := range choices {
		var ok bool
		if picks[i], ok = h.index[string(appendKey(nil, choice))]; !ok {
			picks[i] = -1
		}
	}
	return picks, nil
}

// Idle returns the action that does least: "idle" for every unit, or the first
// legal choice where "idle" is not given or not legal. Under a program head it
// is "idle" itself, or nil.
func (h *Head) Idle(view []byte) ([]byte, error) {
	if h.kind == terms.ProgramHead {
		return slices.Clone(h.idle), nil
	}
	options, err := h.Options(view)
	if err != nil {
		return nil, err
	}
	return h.appendAction(nil, slices.Repeat([]int{h.idleAmong(options.Legal)}, options.Units)), nil
}

// idleAmong returns the index of "idle" if it is legal, and otherwise the first that is.
func (h *Head) idleAmong(legal []int) int {
	return legal[max(0, slices.IndexFunc(legal, func(i int) bool { return slices.Equal(h.choices[i], h.idle) }))]
}

// Random returns a legal action, with each unit's choice drawn by below, which gives a number
// from 0 to n-1. It is nil if the head is nil, or the view leaves nothing to choose.
func (h *Head) Random(view []byte, below func(n int) int) ([]byte, error) {
	if h == nil {
		return nil, nil
	}
	options, err := h.Options(view)
	if err != nil || options.Units == 0 || len(options.Legal) == 0 {
		return nil, err
	}
	return h.Action(lo.Times(options.Units, func(int) int { return options.Legal[below(len(options.Legal))] }))
}

// read fills d from a view. If the view lists no legal choice, so that its
// seat would not be asked, all are legal.
func (h *Head) read(view value.Value, d *decoder) error {
	d.units, d.legal, d.cells = 0, d.legal[:0], d.cells[:0]
	if h.legal != nil {
		for _, choice := range h.legal.in(view).Items() {
			d.key = appendKey(d.key[:0], choice)
			at, ok := h.index[string(d.key)]
			if !ok {
				return fmt.Errorf("the view's %q lists %s, which is not one of the head's choices", h.legal, choice.Brief())
			}
			d.legal = append(d.legal, at)
		}
		slices.Sort(d.legal)
		d.legal = slices.Compact(d.legal)
	}
	if len(d.legal) == 0 {
		for i := range h.choices {
			d.legal = append(d.legal, i)
		}
	}
	switch h.kind {
	case terms.ChoiceHead:
		d.units = 1
	case terms.UnitsHead:
		return h.readUnits(view, d)
	}
	return nil
}

func (h *Head) readUnits(view value.Value, d *decoder) error {
	units := h.units.in(view)
	if units.Kind() != value.Array && units.Kind() != value.Null {
		return fmt.Errorf("the view's %q must be a list of units, not %s", h.units, units.Brief())
	}
	if d.units = len(units.Items()); !h.perCell() {
		return nil
	}
	var ok bool
	if d.size, ok = readCell(h.size.in(view)); !ok {
		return fmt.Errorf("the view's %q must be [rows, cols], not %s", h.size, h.size.in(view).Brief())
	}
	for _, unit := range units.Items() {
		cell, ok := readCell(unit)
		if !ok || cell.Row >= d.size.Row || cell.Col >= d.size.Col {
			return fmt.Errorf("the view's %q holds %s, which is not a [row, col] on the board", h.units, unit.Brief())
		}
		d.cells = append(d.cells, cell)
	}
	return nil
}

func readCell(v value.Value) (tensor.Cell, bool) {
	items := v.Items()
	if len(items) < 2 {
		return tensor.Cell{}, false
	}
	row, rowOK := items[0].Whole()
	col, colOK := items[1].Whole()
	return tensor.Cell{Row: int(row), Col: int(col)}, rowOK && colOK && row >= 0 && col >= 0
}

// path is the keys and indices that lead to a part of a view.
type path []string

func parsePath(text string) path {
	if text == "" {
		return nil
	}
	return strings.Split(text, ".")
}

func (p path) String() string { return strings.Join(p, ".") }

// in returns what the path leads to, or null.
func (p path) in(v value.Value) value.Value {
	for _, step := range p {
		if v.Kind() != value.Array {
			v, _ = v.Get(step)
		} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.Items()) {
			v = v.Items()[i]
		} else {
			return value.Value{}
		}
	}
	return v
}
