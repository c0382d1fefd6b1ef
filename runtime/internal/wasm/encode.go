package wasm

import "slices"

// Encode returns the module's binary.
func (m *Module) Encode() []byte {
	out := Code(Preamble)
	out = section(out, sectionType, m.Types, func(c Code, t FuncType) Code {
		return list(list(append(c, 0x60), t.Params, valueType), t.Results, valueType)
	})
	out = section(out, sectionImport, m.Imports, func(c Code, i Import) Code {
		return append(c.Name(i.Module).Name(i.Name), byte(KindFunc)).U32(i.Type)
	})
	out = section(out, sectionFunction, m.Funcs, func(c Code, f Func) Code { return c.U32(f.Type) })
	out = section(out, sectionTable, m.Tables, func(c Code, t Table) Code { return limits(valueType(c, t.Type), t.Limits) })
	if m.Memory != nil {
		out = section(out, sectionMemory, []Limits{*m.Memory}, limits)
	}
	out = section(out, sectionTag, m.Tags, func(c Code, t uint32) Code { return append(c, 0).U32(t) })
	out = section(out, sectionGlobal, m.Globals, func(c Code, g Global) Code {
		return append(flag(valueType(c, g.Type), g.Mutable), g.Init...).Op(End)
	})
	out = section(out, sectionExport, m.Exports, func(c Code, e Export) Code {
		return append(c.Name(e.Name), byte(e.Kind)).U32(e.Index)
	})
	if m.Start != nil {
		out = append(out, sectionStart).Sized(Code{}.U32(*m.Start))
	}
	out = section(out, sectionElement, m.Elements, element)
	if len(m.Data) > 0 {
		out = append(out, sectionDataCount).Sized(Code{}.U32(uint32(len(m.Data))))
	}
	out = m.code(out)
	return section(out, sectionData, m.Data, func(c Code, d Data) Code {
		if d.Mode == Passive {
			return append(c, 1).Sized(d.Bytes)
		}
		return append(c, 0).I32(int32(d.Offset)).Op(End).Sized(d.Bytes)
	})
}

func section[T any](c Code, id byte, items []T, encode func(Code, T) Code) Code {
	if len(items) == 0 {
		return c
	}
	return append(c, id).Sized(list(nil, items, encode))
}

func list[T any](c Code, items []T, encode func(Code, T) Code) Code {
	c = c.U32(uint32(len(items)))
	for _, item := range items {
		c = encode(c, item)
	}
	return c
}

func valueType(c Code, t ValueType) Code { return append(c, byte(t)) }

func flag(c Code, set bool) Code {
	if set {
		return append(c, 1)
	}
	return append(c, 0)
}

func limits(c Code, l Limits) Code {
	c = flag(c, l.HasMax).U32(l.Min)
	if l.HasMax {
		c = c.U32(l.Max)
	}
	return c
}

func element(c Code, e Element) Code {
	flags := [...]byte{Active: 2, Passive: 1, Declared: 3}[e.Mode]
	expressions := e.Type != FuncRef || slices.Contains(e.Items, Null)
	if expressions {
		flags |= 4
	}
	c = append(c, flags)
	if e.Mode == Active {
		c = c.U32(e.Table).I32(int32(e.Offset)).Op(End)
	}
	if !expressions {
		return list(append(c, 0), e.Items, Code.U32)
	}
	return list(valueType(c, e.Type), e.Items, func(c Code, item uint32) Code {
		if item == Null {
			return c.Op(RefNull, uint32(e.Type)).Op(End)
		}
		return c.Op(RefFunc, item).Op(End)
	})
}

// code appends the section of bodies. It is most of a module, so it is copied only once.
func (m *Module) code(c Code) Code {
	if len(m.Funcs) == 0 {
		return c
	}
	count, heads := Code{}.U32(uint32(len(m.Funcs))), make([]Code, len(m.Funcs))
	size := len(count)
	for i, f := range m.Funcs {
		heads[i] = head(f)
		size += len(heads[i]) + len(f.Body)
	}
	c = append(c, sectionCode).U32(uint32(size))
	c = append(slices.Grow(c, size), count...)
	for i, f := range m.Funcs {
		c = append(append(c, heads[i]...), f.Body...)
	}
	return c
}

// head returns what comes before a function's body: its size and locals.
func head(f Func) Code {
	var groups [][]ValueType
	for start, i := 0, 1; i <= len(f.Locals); i++ {
		if i == len(f.Locals) || f.Locals[i] != f.Locals[start] {
			groups = append(groups, f.Locals[start:i])
			start = i
		}
	}
	locals := list(nil, groups, func(c Code, group []ValueType) Code {
		return valueType(c.U32(uint32(len(group))), group[0])
	})
	return append(Code{}.U32(uint32(len(locals)+len(f.Body))), locals...)
}
