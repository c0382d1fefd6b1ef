package gowasm

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// fanOut is how many functions one selector chooses among. Two short selectors
// take less of the guest's stack than one long one.
const fanOut = 64

// DropTable replaces the table, which holds every function and which an engine
// fills again for each instance, by code that picks a direct call.
func DropTable(m *wasm.Module) {
	for _, f := range m.Funcs {
		for in := range f.Body.All() {
			if in.Op == wasm.CallIndirect && !m.Types[in.Index].Equal(goFunction) {
				return
			}
		}
	}
	own := len(m.Funcs)
	selectorType := wasm.Signature("ii:i") // a pc, and a place in the table
	const pc, place = 0, 1

	var groups []wasm.Code
	for group := range slices.Chunk(m.Elements[0].Items, fanOut) {
		calls := make([]wasm.Code, len(group))
		for i, function := range group {
			calls[i] = wasm.Code{}.Op(wasm.Unreachable)
			if function != wasm.Null && m.TypeOf(function).Equal(goFunction) {
				calls[i] = wasm.Code{}.Op(wasm.LocalGet, pc).Op(wasm.Call, function)
			}
		}
		selector := m.AddFunc(selectorType, choose(wasm.Code{}.Op(wasm.LocalGet, place).I32(fanOut-1).Op(wasm.I32And), calls))
		groups = append(groups, wasm.Code{}.Op(wasm.LocalGet, pc).Op(wasm.LocalGet, place).Op(wasm.Call, selector))
	}
	groupIndex := wasm.Code{}.Op(wasm.LocalGet, place).I32(firstFunction).Op(wasm.I32Sub).I32(fanOut).Op(wasm.I32DivU)
	selector := m.AddFunc(selectorType, choose(groupIndex, groups))

	for i, f := range m.Funcs[:own] {
		var body wasm.Code
		for in := range f.Body.All() {
			if in.Op == wasm.CallIndirect {
				body = body.Op(wasm.Call, selector)
			} else {
				body = append(body, in.Bytes...)
			}
		}
		m.Funcs[i].Body = body
	}
	m.Tables, m.Elements = nil, nil
}

// choose returns code that returns the value of the case at index, or traps.
func choose(index wasm.Code, cases []wasm.Code) (c wasm.Code) {
	labels := make([]uint32, len(cases)+1)
	for i := range labels {
		c, labels[i] = c.Op(wasm.Block, wasm.Void), uint32(i)
	}
	c = append(c, index...).BrTable(labels)
	for _, value := range cases {
		c = append(c.Op(wasm.End), value...).Op(wasm.Return)
	}
	return c.Op(wasm.End).Op(wasm.Unreachable)
}
