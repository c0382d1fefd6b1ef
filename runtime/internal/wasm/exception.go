package wasm

// Clause is one of a try_table's handlers.
type Clause struct {
	All   bool   // it catches every tag
	Ref   bool   // it also leaves a reference to the exception
	Tag   uint32 // unless All
	Label uint32 // counted from outside the try_table
}

// Clauses returns a try_table's handlers in order, and none for any other instruction.
func (in *Instruction) Clauses() []Clause {
	if in.Op != TryTable {
		return nil
	}
	r := NewReader(in.Bytes[1:])
	r.blockType()
	return r.clauses()
}

func (r *Reader) clauses() (list []Clause) {
	r.Each("catches in a try_table", maxClauses, func() {
		kind := r.within("kind of catch", uint32(r.Byte()), 4)
		clause := Clause{All: kind&2 != 0, Ref: kind&1 != 0}
		if !clause.All {
			clause.Tag = r.U32()
		}
		clause.Label = r.U32()
		list = append(list, clause)
	})
	return list
}

// TryTable appends a try_table of a block's type.
func (c Code) TryTable(blockType int64, clauses ...Clause) Code {
	return list(c.Op(TryTable).Signed(blockType), clauses, func(c Code, clause Clause) Code {
		var kind byte
		if clause.Ref {
			kind = 1
		}
		if clause.All {
			return append(c, kind|2).U32(clause.Label)
		}
		return append(c, kind).U32(clause.Tag).U32(clause.Label)
	})
}

func (d *decoder) tag(r *Reader) uint32 {
	r.within("kind of tag", uint32(r.Byte()), 1)
	t := r.Index("type", len(d.Types))
	if r.Err() == nil && len(d.Types[t].Results) > 0 {
		r.Fail("a tag's type has results")
	}
	return t
}

// HasExceptions reports whether the module uses any part of exception handling.
func (m *Module) HasExceptions() bool {
	found := len(m.Tags) > 0
	m.EachValueType(func(t *ValueType) { found = found || *t == ExnRef })
	for i := 0; i < len(m.Funcs) && !found; i++ {
		for in := range m.Funcs[i].Body.All() {
			found = found || in.Op == Try || in.Op == TryTable || in.Op == ThrowRef || in.NamesExnRef()
		}
	}
	return found
}

// NamesExnRef reports whether the instruction spells out the type exnref.
func (in *Instruction) NamesExnRef() bool {
	return in.Value == ShortType(ExnRef) && in.Op != I32Const && in.Op != I64Const
}

// EachValueType visits the types of parameters, results, locals and globals.
func (m *Module) EachValueType(visit func(*ValueType)) {
	each := func(types []ValueType) {
		for i := range types {
			visit(&types[i])
		}
	}
	for _, t := range m.Types {
		each(t.Params)
		each(t.Results)
	}
	for _, f := range m.Funcs {
		each(f.Locals)
	}
	for i := range m.Globals {
		visit(&m.Globals[i].Type)
	}
}
