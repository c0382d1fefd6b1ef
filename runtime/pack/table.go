package pack

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// dropTable replaces a table that never changes, which an engine fills again for
// each instance, by a function for each type of call that picks a direct one.
func dropTable(m *wasm.Module) {
	if len(m.Tables) != 1 || len(m.Elements) != 1 || m.ChangesTables() || m.Uses(wasm.TableGet, wasm.TableSize, wasm.ElemDrop, wasm.RefFunc) {
		return
	}
	selectors := map[uint32]uint32{}
	for i := range len(m.Funcs) {
		var body wasm.Code
		for in := range m.Funcs[i].Body.All() {
			if in.Op != wasm.CallIndirect {
				body = append(body, in.Bytes...)
				continue
			}
			if _, made := selectors[in.Index]; !made {
				selectors[in.Index] = addSelector(m, m.Types[in.Index])
			}
			body = body.Op(wasm.Call, selectors[in.Index])
		}
		m.Funcs[i].Body = body
	}
	m.Tables, m.Elements = nil, nil
}

// addSelector adds a function that takes a callee's arguments and then its place
// in the table. It traps where call_indirect would.
func addSelector(m *wasm.Module, callee wasm.FuncType) uint32 {
	var arguments wasm.Code
	for i := range callee.Params {
		arguments = arguments.Op(wasm.LocalGet, uint32(i))
	}
	table := m.Elements[0]
	labels := make([]uint32, int(table.Offset)+len(table.Items)+1) // Label 0 traps.
	body, cases, count := wasm.Code{}.Op(wasm.Block, wasm.Void), wasm.Code{}.Op(wasm.End).Op(wasm.Unreachable), uint32(0)
	for i, function := range table.Items {
		if function != wasm.Null && m.TypeOf(function).Equal(callee) {
			count++
			labels[int(table.Offset)+i] = count
			body = body.Op(wasm.Block, wasm.Void)
			cases = append(cases.Op(wasm.End), arguments...).Op(wasm.Call, function).Op(wasm.Return)
		}
	}
	body = append(body.Op(wasm.LocalGet, uint32(len(callee.Params))).BrTable(labels), cases...)
	return m.AddFunc(wasm.FuncType{Params: append(slices.Clone(callee.Params), wasm.I32), Results: callee.Results}, body)
}
