package wasm

import "slices"

// DropTable replaces a table that never changes, which an engine fills again for
// each instance, by selectors: functions that take a callee's arguments and then
// its place in the table, and make a direct call. They trap where call_indirect would.
//
// A selector chooses among at most span places, or else among other selectors.
// Two short ones take less of the guest's stack than one long one, but cost a call more.
func (m *Module) DropTable(span int) {
	if len(m.Tables) != 1 || len(m.Elements) != 1 || m.Elements[0].Mode != Active ||
		m.ChangesTables() || m.Uses(TableGet, TableSize, ElemDrop, RefFunc) {
		return
	}
	table, selectors := m.Elements[0], map[uint32]uint32{}
	for i, f := range m.Funcs {
		body := f.Body.Replace(func(out Code, in *Instruction) Code {
			if _, made := selectors[in.Index]; !made {
				selectors[in.Index] = m.addSelector(m.Types[in.Index], int(table.Offset), table.Items, span)
			}
			return out.Op(Call, selectors[in.Index])
		}, CallIndirect)
		m.Funcs[i].Body = body
	}
	m.Tables, m.Elements = nil, nil
}

// addSelector adds the selector of the items that stand in the table from first on.
func (m *Module) addSelector(callee FuncType, first int, items []uint32, span int) uint32 {
	var arguments Code
	for i := range callee.Params {
		arguments = arguments.Op(LocalGet, uint32(i))
	}
	place := Code{}.Op(LocalGet, uint32(len(callee.Params)))
	index := slices.Clone(place).I32(int32(first)).Op(I32Sub)

	var cases []Code
	if len(items) > span {
		index = index.I32(int32(span)).Op(I32DivU)
		for group := range slices.Chunk(items, span) {
			selector := m.addSelector(callee, first+span*len(cases), group, span)
			cases = append(cases, slices.Concat(arguments, place).Op(Call, selector))
		}
	} else {
		cases = make([]Code, len(items))
		for i, function := range items {
			if function != Null && m.TypeOf(function).Equal(callee) {
				cases[i] = slices.Clone(arguments).Op(Call, function)
			}
		}
	}
	return m.AddFunc(FuncType{Params: append(slices.Clone(callee.Params), I32), Results: callee.Results}, choose(index, cases))
}

// choose returns code that returns the value of the case at index, or traps if there is none.
func choose(index Code, cases []Code) Code {
	labels := make([]uint32, len(cases)+1) // Label 0 traps.
	blocks, ends, count := Code{}.Op(Block, Void), Code{}.Op(End).Op(Unreachable), uint32(0)
	for i, value := range cases {
		if value != nil {
			count++
			labels[i], blocks = count, blocks.Op(Block, Void)
			ends = append(ends.Op(End), value...).Op(Return)
		}
	}
	return append(append(blocks, index...).BrTable(labels), ends...)
}
