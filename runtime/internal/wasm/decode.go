package wasm

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/userfile"
)

// Limits on a module. They are far above what compilers write, and bound the
// work of compiling it and of each instantiation.
const (
	maxTypes        = 10_000
	maxImports      = 1_000
	maxFuncs        = 100_000
	maxTables       = 4
	maxGlobals      = 1_000
	maxTags         = 1_000
	maxClauses      = 1_000
	maxExports      = 10_000
	maxSegments     = 100_000
	maxElements     = 1_000
	maxParams       = 128
	maxResults      = 16
	maxLocals       = 10_000
	maxLocalsInAll  = 2_000_000
	maxLabels       = 65_536
	maxNesting      = 10_000
	maxBodyBytes    = 2 << 20
	maxMemoryPages  = 1 << 16
	MaxTableEntries = 1 << 17
)

// The sections of a module, by id.
const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
)

var sectionOrder = []byte{
	sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionTag, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

// Decode reads a module.
func Decode(binary []byte) (*Module, error) { return decoder{}.decode(binary) }

// DecodeOwn reads what [Module.Encode] wrote of a decoded module, which may since have
// grown. It is quick, because it does not look inside the functions.
func DecodeOwn(binary []byte) (*Module, error) { return decoder{own: true}.decode(binary) }

func (d decoder) decode(binary []byte) (*Module, error) {
	if !bytes.HasPrefix(binary, []byte(Preamble)) {
		return nil, fmt.Errorf("this is %s, not a core WebAssembly module", userfile.Identify(binary))
	}
	d.Module = &Module{}
	r := NewReader(binary)
	r.Bytes(uint32(len(Preamble)))
	for remaining := sectionOrder; r.More(); {
		id := r.Byte()
		if id != sectionCustom {
			place := slices.Index(remaining, id)
			if place < 0 {
				r.Fail("section %d is unknown, repeated or out of order", id)
			}
			remaining = remaining[place+1:]
		}
		r.Sized(func(r *Reader) { d.section(id, r) })
	}
	if d.bodies != len(d.Funcs) {
		r.Fail("%d functions have %d bodies", len(d.Funcs), d.bodies)
	}
	if d.dataCount != nil && *d.dataCount != len(d.Data) {
		r.Fail("%d data segments are declared and %d given", *d.dataCount, len(d.Data))
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return d.Module, nil
}

type decoder struct {
	*Module
	own                   bool
	dataCount             *int
	bodies, locals, items int
}

func (d *decoder) section(id byte, r *Reader) {
	switch id {
	case sectionCustom:
		r.Name()
		r.Rest()
	case sectionType:
		r.Each("types", maxTypes, func() { d.Types = append(d.Types, r.funcType()) })
	case sectionImport:
		r.Each("imports", maxImports, func() { d.Imports = append(d.Imports, d.readImport(r)) })
	case sectionFunction:
		r.Each("functions", maxFuncs, func() { d.Funcs = append(d.Funcs, Func{Type: r.Index("type", len(d.Types))}) })
	case sectionTable:
		r.Each("tables", maxTables, func() {
			d.Tables = append(d.Tables, Table{r.refType(), r.limits("table entries", MaxTableEntries)})
		})
	case sectionMemory:
		r.Each("memories", 1, func() { d.Memory = new(r.limits("pages of memory", maxMemoryPages)) })
	case sectionTag:
		r.Each("tags", maxTags, func() { d.Tags = append(d.Tags, d.tag(r)) })
	case sectionGlobal:
		r.Each("globals", maxGlobals, func() { d.Globals = append(d.Globals, d.global(r)) })
	case sectionExport:
		r.Each("exports", maxExports, func() { d.Exports = append(d.Exports, d.export(r)) })
	case sectionStart:
		d.Start = new(r.Index("function", int(d.NumFuncs())))
	case sectionElement:
		r.Each("element segments", maxElements, func() { d.Elements = append(d.Elements, d.element(r)) })
	case sectionDataCount:
		d.dataCount = new(int(r.U32()))
	case sectionCode:
		r.Each("function bodies", len(d.Funcs), func() { r.Sized(d.body) })
	case sectionData:
		r.Each("data segments", maxSegments, func() { d.Data = append(d.Data, d.data(r)) })
	}
}

func (r *Reader) funcType() (t FuncType) {
	if form := r.Byte(); form != 0x60 {
		r.Fail("type form %#x is not in WebAssembly 2.0", form)
	}
	r.Each("parameters", maxParams, func() { t.Params = append(t.Params, r.valueType()) })
	r.Each("results", maxResults, func() { t.Results = append(t.Results, r.valueType()) })
	return t
}

func (r *Reader) limits(what string, most uint32) Limits {
	flags := r.Byte()
	if flags > 1 {
		r.Fail("shared and 64-bit memories and tables are not supported")
	}
	l := Limits{Min: r.U32(), HasMax: flags == 1}
	if l.HasMax {
		l.Max = r.U32()
	}
	if l.Min > most {
		r.Fail("%d %s; the most is %d", l.Min, what, most)
	} else if l.HasMax && l.Max < l.Min {
		r.Fail("at least %d %s and at most %d", l.Min, what, l.Max)
	}
	return l
}

func (d *decoder) readImport(r *Reader) Import {
	i := Import{Module: r.Name(), Name: r.Name()}
	if Kind(r.Byte()) != KindFunc {
		r.Fail("the import of %v is not a function", i)
	}
	i.Type = r.Index("type", len(d.Types))
	return i
}

func (d *decoder) global(r *Reader) Global {
	t := r.valueType()
	mutable := r.within("kind of global", uint32(r.Byte()), 2) == 1
	return Global{t, mutable, d.constant(r, I32Const, I64Const, F32Const, F64Const, V128Const, RefNull, RefFunc).Bytes}
}

func (d *decoder) export(r *Reader) Export {
	e := Export{Name: r.Name(), Kind: Kind(r.within("kind of export", uint32(r.Byte()), 5))}
	counts := [...]int{int(d.NumFuncs()), len(d.Tables), d.memories(), len(d.Globals), len(d.Tags)}
	e.Index = r.Index([...]string{"function", "table", "memory", "global", "tag"}[e.Kind], counts[e.Kind])
	return e
}

func (d *decoder) memories() int {
	if d.Memory == nil {
		return 0
	}
	return 1
}

// constant reads an expression of one instruction. With no imported globals,
// WebAssembly 2.0 has no other.
func (d *decoder) constant(r *Reader, allowed ...Opcode) (in Instruction) {
	r.instruction(&in)
	if !slices.Contains(allowed, in.Op) || Opcode(r.Byte()) != End {
		r.Fail("an initial value is not a plain constant")
	}
	if in.Op == RefFunc {
		r.within("function", in.Index, int(d.NumFuncs()))
	}
	return in
}

func (d *decoder) element(r *Reader) Element {
	flags := r.Index("form of element segment", 8)
	e := Element{Type: FuncRef, Mode: [...]Mode{Active, Passive, Active, Declared}[flags&3]}
	expressions := flags&4 != 0
	if flags&3 == 2 {
		e.Table = r.U32()
	}
	if e.Mode == Active {
		r.within("table", e.Table, len(d.Tables))
		e.Offset = uint32(d.constant(r, I32Const).Value)
	}
	if flags&3 != 0 && expressions {
		e.Type = r.refType()
	} else if flags&3 != 0 {
		r.within("kind of element", uint32(r.Byte()), 1)
	}
	r.Each("more table entries", MaxTableEntries-d.items, func() {
		item := Null
		if !expressions {
			item = r.Index("function", int(d.NumFuncs()))
		} else if in := d.constant(r, RefFunc, RefNull); in.Op == RefFunc {
			item = in.Index
		}
		e.Items = append(e.Items, item)
	})
	d.items += len(e.Items)
	if e.Mode == Active && r.Err() == nil && uint64(e.Offset)+uint64(len(e.Items)) > uint64(d.Tables[e.Table].Min) {
		r.Fail("an element segment lies outside its table")
	}
	return e
}

func (d *decoder) data(r *Reader) Data {
	flags := r.Index("form of data segment", 3)
	if flags == 1 {
		return Data{Mode: Passive, Bytes: r.Bytes(r.U32())}
	}
	if flags == 2 {
		r.Index("memory", 1)
	}
	data := Data{Offset: uint32(d.constant(r, I32Const).Value), Bytes: r.Bytes(r.U32())}
	if d.Memory == nil || uint64(data.Offset)+uint64(len(data.Bytes)) > uint64(d.Memory.Min)*PageBytes {
		r.Fail("a data segment lies outside memory")
	}
	return data
}

func (d *decoder) body(r *Reader) {
	f := &d.Funcs[d.bodies]
	d.bodies++
	if size := len(r.data) - r.at; size > maxBodyBytes && !d.own {
		r.Fail("a function of %d bytes; the most is %d", size, maxBodyBytes)
	}
	r.Each("groups of locals", maxLocals, func() {
		count, t := r.U32(), r.valueType()
		if count > uint32(min(maxLocals-len(f.Locals), maxLocalsInAll-d.locals)) {
			r.Fail("too many locals; the most is %d in a function and %d in all", maxLocals, maxLocalsInAll)
			return
		}
		if !d.own {
			d.locals += int(count)
		}
		f.Locals = append(f.Locals, slices.Repeat([]ValueType{t}, int(count))...)
	})
	f.Body = r.data[r.at:len(r.data):len(r.data)]

	if d.own {
		r.Rest()
	} else {
		d.instructions(r, len(d.Types[f.Type].Params)+len(f.Locals))
	}
}

func (d *decoder) instructions(r *Reader, locals int) {
	var in Instruction
	for open := []Opcode{Block}; len(open) > 0 && r.Err() == nil; {
		r.instruction(&in)
		d.checkIndexes(r, &in, locals, len(open))
		switch innermost := &open[len(open)-1]; {
		case in.Op.Opens() && len(open) > maxNesting:
			r.Fail("blocks are nested more than %d deep", maxNesting)
		case in.Op.Opens():
			open = append(open, in.Op)
		case in.Op == End:
			open = open[:len(open)-1]
		case in.Op == Else && *innermost != If:
			r.Fail("an else has no if")
		case in.Op == Delegate && *innermost != Try:
			r.Fail("a delegate has no try")
		case in.Op == Delegate:
			open = open[:len(open)-1]
		case (in.Op == Catch || in.Op == CatchAll) && *innermost != Try && *innermost != Catch:
			r.Fail("a catch has no try")
		case in.Op == Else, in.Op == Catch, in.Op == CatchAll:
			*innermost = in.Op
		case in.Op == Rethrow && r.Err() == nil:
			if from := open[len(open)-1-int(in.Index)]; from != Catch && from != CatchAll {
				r.Fail("a rethrow names no catch")
			}
		}
	}
}

func (d *decoder) checkIndexes(r *Reader, in *Instruction, locals, labels int) {
	switch in.Op {
	case LocalGet, LocalSet, LocalTee:
		r.within("local", in.Index, locals)
	case GlobalGet, GlobalSet:
		r.within("global", in.Index, len(d.Globals))
	case Block, Loop, If, Try, TryTable:
		if in.Value >= 0 {
			r.within("type", uint32(in.Value), len(d.Types))
		}
		for _, clause := range in.Clauses() {
			r.within("label", clause.Label, labels)
			if !clause.All {
				r.within("tag", clause.Tag, len(d.Tags))
			}
		}
	case Throw, Catch:
		r.within("tag", in.Index, len(d.Tags))
	case Delegate:
		r.within("label", in.Index, labels-1)
	case Br, BrIf, Rethrow:
		r.within("label", in.Index, labels)
	case BrTable:
		r.within("label", slices.Max(in.Labels), labels)
	case Call, RefFunc:
		r.within("function", in.Index, int(d.NumFuncs()))
	case CallIndirect:
		r.within("type", in.Index, len(d.Types))
		r.within("table", in.Second, len(d.Tables))
	case TableGet, TableSet, TableGrow, TableSize, TableFill, TableCopy:
		r.within("table", max(in.Index, in.Second), len(d.Tables))
	case TableInit:
		r.within("element segment", in.Index, len(d.Elements))
		r.within("table", in.Second, len(d.Tables))
	case ElemDrop:
		r.within("element segment", in.Index, len(d.Elements))
	case MemoryInit, DataDrop:
		if d.dataCount == nil {
			r.Fail("the data count section is missing")
		} else {
			r.within("data segment", in.Index, *d.dataCount)
		}
	}
}
