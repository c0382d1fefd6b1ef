package wasm

import "slices"

// DropUnreachable removes the functions that no export, segment or global leads to.
func (m *Module) DropUnreachable() {
	live := make([]bool, m.NumFuncs())
	var pending []uint32
	mark := func(function uint32) {
		if function != Null && !live[function] {
			live[function], pending = true, append(pending, function)
		}
	}
	scan := func(code Code) {
		for in := range code.All() {
			if in.Op == Call || in.Op == RefFunc {
				mark(in.Index)
			}
		}
	}
	for _, e := range m.Exports {
		if e.Kind == KindFunc {
			mark(e.Index)
		}
	}
	for _, e := range m.Elements {
		for _, item := range e.Items {
			mark(item)
		}
	}
	for _, g := range m.Globals {
		scan(g.Init)
	}
	if m.Start != nil {
		mark(*m.Start)
	}
	for i := 0; i < len(pending); i++ {
		if own := int(pending[i]) - len(m.Imports); own >= 0 {
			scan(m.Funcs[own].Body)
		}
	}

	renumbered := make([]uint32, len(live))
	var kept []Func
	for function := range live {
		if own := function - len(m.Imports); own < 0 {
			renumbered[function] = uint32(function)
		} else if live[function] {
			renumbered[function] = uint32(len(m.Imports) + len(kept))
			kept = append(kept, m.Funcs[own])
		}
	}
	m.Funcs = kept
	m.Renumber(func(function uint32) uint32 { return renumbered[function] })
}

// TakeActiveData removes the active segments and returns them. Where code
// names segments by index they stay as empty ones, as they are once applied.
func (m *Module) TakeActiveData() (active []Data) {
	m.Data = slices.Clone(m.Data)
	for i, d := range m.Data {
		if d.Mode == Active {
			active, m.Data[i] = append(active, d), Data{Mode: Passive}
		}
	}
	if len(m.Data) > 0 && !m.Uses(MemoryInit, DataDrop) {
		m.Data = nil
	}
	return active
}
