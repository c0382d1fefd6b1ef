// Package wasm reads and writes core modules of WebAssembly 2.0, with exceptions.
//
// Decoding checks a module's structure, its limits and every index in it, so
// that a rewriter may add functions, globals and locals that the module's own
// code cannot name. Type checking is left to the engine.
package wasm

import (
	"fmt"
	"slices"
	"strings"
)

// PageBytes is the unit of linear memory.
const PageBytes = 1 << 16

// Preamble opens every core module.
const Preamble = "\x00asm\x01\x00\x00\x00"

// ValueType is the type of a local, a global or an operand.
type ValueType byte

const (
	I32       ValueType = 0x7f
	I64       ValueType = 0x7e
	F32       ValueType = 0x7d
	F64       ValueType = 0x7c
	V128      ValueType = 0x7b
	FuncRef   ValueType = 0x70
	ExternRef ValueType = 0x6f
	ExnRef    ValueType = 0x69
)

var valueTypeNames = map[ValueType]string{
	I32: "i32", I64: "i64", F32: "f32", F64: "f64", V128: "v128", FuncRef: "funcref", ExternRef: "externref", ExnRef: "exnref",
}

func (t ValueType) String() string { return valueTypeNames[t] }

func (t ValueType) IsReference() bool { return t == FuncRef || t == ExternRef || t == ExnRef }

// Kind is the sort of thing that is exported.
type Kind byte

const (
	KindFunc Kind = iota
	KindTable
	KindMemory
	KindGlobal
	KindTag
)

// Module is a decoded module without its custom sections. It may share bytes
// with the binary that it came from.
type Module struct {
	Types    []FuncType
	Imports  []Import // only functions can be imported
	Funcs    []Func   // numbered after the imports
	Tables   []Table
	Memory   *Limits
	Tags     []uint32 // the type of each kind of exception
	Globals  []Global
	Exports  []Export
	Start    *uint32
	Elements []Element
	Data     []Data
}

type FuncType struct{ Params, Results []ValueType }

// Signature parses a type written as "iI:i", with i for i32, I for i64, f for f32, F for f64 and v for v128.
func Signature(text string) FuncType {
	parse := func(letters string) (types []ValueType) {
		for _, letter := range letters {
			types = append(types, map[rune]ValueType{'i': I32, 'I': I64, 'f': F32, 'F': F64, 'v': V128}[letter])
		}
		return types
	}
	params, results, _ := strings.Cut(text, ":")
	return FuncType{parse(params), parse(results)}
}

func (t FuncType) Equal(other FuncType) bool {
	return slices.Equal(t.Params, other.Params) && slices.Equal(t.Results, other.Results)
}

// Key is the same for types that are equal, and only for those.
func (t FuncType) Key() string {
	return string(list(list(nil, t.Params, valueType), t.Results, valueType))
}

func (t FuncType) String() string { return fmt.Sprintf("%v -> %v", t.Params, t.Results) }

type Import struct {
	Module, Name string
	Type         uint32
}

func (i Import) String() string { return fmt.Sprintf("%.64q from %.64q", i.Name, i.Module) }

type Func struct {
	Type   uint32
	Locals []ValueType // beyond the parameters
	Body   Code        // with its final end
}

type Limits struct {
	Min, Max uint32
	HasMax   bool
}

type Table struct {
	Type ValueType
	Limits
}

type Global struct {
	Type    ValueType
	Mutable bool
	Init    Code // one constant instruction, with no end
}

type Export struct {
	Name  string
	Kind  Kind
	Index uint32
}

// Mode says when a segment is applied.
type Mode byte

const (
	Active Mode = iota
	Passive
	Declared
)

// Null is the item of an [Element] that refers to nothing.
const Null = ^uint32(0)

type Element struct {
	Mode          Mode
	Table, Offset uint32
	Type          ValueType
	Items         []uint32 // function indexes, or Null
}

type Data struct {
	Mode   Mode
	Offset uint32
	Bytes  []byte
}

// NumFuncs counts imported and defined functions.
func (m *Module) NumFuncs() uint32 { return uint32(len(m.Imports) + len(m.Funcs)) }

// TypeOf returns the type of an imported or defined function.
func (m *Module) TypeOf(function uint32) FuncType {
	if int(function) < len(m.Imports) {
		return m.Types[m.Imports[function].Type]
	}
	return m.Types[m.Funcs[int(function)-len(m.Imports)].Type]
}

// BlockType returns what a block takes and leaves, given its [Instruction.Value].
func (m *Module) BlockType(value int64) FuncType {
	switch {
	case value >= 0:
		return m.Types[value]
	case value == ShortType(Void):
		return FuncType{}
	default:
		return FuncType{Results: []ValueType{ValueType(value + 0x80)}}
	}
}

// Exported returns the index of what is exported under name.
func (m *Module) Exported(name string, kind Kind) (index uint32, ok bool) {
	for _, e := range m.Exports {
		if e.Name == name && e.Kind == kind {
			return e.Index, true
		}
	}
	return 0, false
}

// Require reports whether name is an exported function of the given [Signature].
func (m *Module) Require(name, signature string) error {
	index, ok := m.Exported(name, KindFunc)
	if !ok {
		return fmt.Errorf("the module exports no function %.80q", name)
	}
	if got, want := m.TypeOf(index), Signature(signature); !got.Equal(want) {
		return fmt.Errorf("the module's %.80q is %v; it must be %v", name, got, want)
	}
	return nil
}

// AddType returns the index of t, which it adds if need be.
func (m *Module) AddType(t FuncType) uint32 {
	if i := slices.IndexFunc(m.Types, t.Equal); i >= 0 {
		return uint32(i)
	}
	m.Types = append(m.Types, t)
	return uint32(len(m.Types) - 1)
}

// AddFunc appends a function and returns its index. It supplies the final end.
func (m *Module) AddFunc(t FuncType, body Code, locals ...ValueType) uint32 {
	m.Funcs = append(m.Funcs, Func{m.AddType(t), locals, body.Op(End)})
	return m.NumFuncs() - 1
}

// AddGlobal appends a mutable global and returns its index.
func (m *Module) AddGlobal(t ValueType, init Code) uint32 {
	m.Globals = append(m.Globals, Global{t, true, init})
	return uint32(len(m.Globals) - 1)
}

// Uses reports whether any function holds one of the instructions.
func (m *Module) Uses(ops ...Opcode) bool {
	for _, f := range m.Funcs {
		for in := range f.Body.All() {
			if slices.Contains(ops, in.Op) {
				return true
			}
		}
	}
	return false
}

// ChangesTables reports whether a table can differ from what the active
// segments put in it.
func (m *Module) ChangesTables() bool {
	return m.Uses(TableSet, TableInit, TableCopy, TableGrow, TableFill)
}

// Renumber changes every reference to a function. The caller moves the
// functions themselves.
func (m *Module) Renumber(to func(function uint32) uint32) {
	renumber := func(code Code) Code {
		return code.Replace(func(out Code, in *Instruction) Code { return out.Op(in.Op, to(in.Index)) }, Call, RefFunc)
	}
	for i, f := range m.Funcs {
		m.Funcs[i].Body = renumber(f.Body)
	}
	for i, g := range m.Globals {
		m.Globals[i].Init = renumber(g.Init)
	}
	for i, e := range m.Exports {
		if e.Kind == KindFunc {
			m.Exports[i].Index = to(e.Index)
		}
	}
	for _, e := range m.Elements {
		for i, item := range e.Items {
			if item != Null {
				e.Items[i] = to(item)
			}
		}
	}
	if m.Start != nil {
		m.Start = new(to(*m.Start))
	}
}
