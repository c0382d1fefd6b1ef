package wasm

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Code is a run of encoded instructions. Its methods append one, as append does.
type Code []byte

// Void is the operand of a block, loop or if that takes and leaves nothing.
const Void = 0x40

// Op appends an instruction with unsigned operands.
func (c Code) Op(op Opcode, operands ...uint32) Code {
	if op > 0xff {
		c = append(c, byte(op>>8)).U32(uint32(op & 0xff))
	} else {
		c = append(c, byte(op))
	}
	for _, operand := range operands {
		c = c.U32(operand)
	}
	return c
}

// I32 appends an i32.const.
func (c Code) I32(value int32) Code { return c.Op(I32Const).Signed(int64(value)) }

// I64 appends an i64.const.
func (c Code) I64(value int64) Code { return c.Op(I64Const).Signed(value) }

// Const appends the constant of a number type that has these bits.
func (c Code) Const(t ValueType, bits uint64) Code {
	switch t {
	case I32:
		return c.I32(int32(bits))
	case I64:
		return c.I64(int64(bits))
	case F32:
		return binary.LittleEndian.AppendUint32(c.Op(F32Const), uint32(bits))
	default:
		return binary.LittleEndian.AppendUint64(c.Op(F64Const), bits)
	}
}

// BrTable appends a br_table whose last label is the default.
func (c Code) BrTable(labels []uint32) Code {
	c = c.Op(BrTable, uint32(len(labels)-1))
	for _, label := range labels {
		c = c.U32(label)
	}
	return c
}

// U32 appends a bare unsigned number.
func (c Code) U32(value uint32) Code { return binary.AppendUvarint(c, uint64(value)) }

// Signed appends a bare signed number.
func (c Code) Signed(value int64) Code {
	for ; value < -64 || value > 63; value >>= 7 {
		c = append(c, byte(value)|0x80)
	}
	return append(c, byte(value)&0x7f)
}

// Sized appends bytes after their length.
func (c Code) Sized(bytes []byte) Code { return append(c.U32(uint32(len(bytes))), bytes...) }

// Name appends a string after its length.
func (c Code) Name(name string) Code { return c.Sized([]byte(name)) }

// Instruction is one decoded instruction.
type Instruction struct {
	Op     Opcode
	Index  uint32   // the first index or label, or a memory access's offset
	Second uint32   // the second index
	Value  int64    // an integer constant, or the type of a block, select or ref.null
	Labels []uint32 // a br_table's, with the default last
	Bytes  []byte   // the whole encoding
}

// All yields the instructions of code that [Decode] accepted or that this
// package wrote. It reuses the value that it yields.
func (c Code) All() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		var in Instruction
		for r := NewReader(c); r.More(); {
			r.instruction(&in)
			if !yield(&in) {
				return
			}
		}
	}
}

// Replace returns the code with each instruction of ops replaced by what with appends.
func (c Code) Replace(with func(out Code, in *Instruction) Code, ops ...Opcode) Code {
	out := make(Code, 0, len(c)+len(c)/64)
	for in := range c.All() {
		if slices.Contains(ops, in.Op) {
			out = with(out, in)
		} else {
			out = append(out, in.Bytes...)
		}
	}
	return out
}

// Decoded returns the instructions as a list.
func (c Code) Decoded() []Instruction {
	list := make([]Instruction, 0, len(c)/2)
	for in := range c.All() {
		list = append(list, *in)
	}
	return list
}

// StartsWith reports whether the first instructions of code have those opcodes.
func StartsWith(code []Instruction, ops ...Opcode) bool {
	is := func(in Instruction, op Opcode) bool { return in.Op == op }
	return len(code) >= len(ops) && slices.EqualFunc(code[:len(ops)], ops, is)
}

func (r *Reader) instruction(in *Instruction) {
	start := r.at
	*in = Instruction{Op: Opcode(r.Byte())}
	if in.Op == 0xfc || in.Op == 0xfd {
		in.Op = in.Op<<8 | Opcode(r.within("WebAssembly 2.0 instruction with that prefix and number", r.U32(), 0x100))
	}
	switch op := in.Op; {
	case op.In(LocalGet, TableSet), op == Br, op == BrIf, op == Call, op == RefFunc,
		op.In(Catch, Rethrow), op == Delegate,
		op == DataDrop, op == ElemDrop, op.In(TableGrow, TableFill):
		in.Index = r.U32()
	case op.In(I32Eqz, 0xc4), op == End, op <= Nop, op == Else, op == Return, op == Drop, op == Select,
		op == RefIsNull, op == ThrowRef, op == CatchAll, op.In(0xfc00, 0xfc07):
	case op == I32Const:
		in.Value = r.Signed(32)
	case op == I64Const:
		in.Value = r.Signed(64)
	case op.In(I32Load, I64Store32):
		in.Index = r.memoryOffset()
	case op == TryTable:
		in.Value = r.blockType()
		r.clauses()
	case op.Opens():
		in.Value = r.blockType()
	case op == BrTable:
		r.Each("labels in a br_table", maxLabels, func() { in.Labels = append(in.Labels, r.U32()) })
		in.Labels = append(in.Labels, r.U32())
	case op == CallIndirect, op == TableInit, op == TableCopy:
		in.Index, in.Second = r.U32(), r.U32()
	case op == F32Const:
		r.Bytes(4)
	case op == F64Const:
		r.Bytes(8)
	case op == MemoryInit:
		in.Index = r.U32()
		r.onlyMemory()
	case op == MemoryCopy:
		r.onlyMemory()
		r.onlyMemory()
	case op == MemorySize, op == MemoryGrow, op == MemoryFill:
		r.onlyMemory()
	case op == SelectTyped:
		r.Each("types of a select", 1, func() { in.Value = ShortType(r.valueType()) })
	case op == RefNull:
		in.Value = ShortType(r.nullType())
	case op>>8 == 0xfd:
		// wazero takes one byte for the number, so it would read other instructions here than we do.
		if r.at-start > 2+int(op&0xff)>>7 {
			r.Fail("the number of a vector instruction is padded")
		}
		r.vectorOperands(in)
	default:
		r.Fail("instruction %#x is not in WebAssembly 2.0; threads, tail calls and GC are not supported", uint16(op))
	}
	in.Bytes = r.data[start:r.at]
}

func (r *Reader) vectorOperands(in *Instruction) {
	switch op := in.Op & 0xff; {
	case op <= 0x0b, op.In(0x5c, 0x5d): // loads and stores
		in.Index = r.memoryOffset()
	case op <= 0x0d: // a constant or a shuffle
		r.Bytes(16)
	case op.In(0x15, 0x22): // one lane
		r.Byte()
	case op.In(0x54, 0x5b): // loads and stores of one lane
		in.Index = r.memoryOffset()
		r.Byte()
	}
}

func (r *Reader) memoryOffset() uint32 {
	if alignment := r.U32(); alignment > 4 {
		r.Fail("a memory access has alignment %d", alignment)
	}
	return r.U32()
}

func (r *Reader) onlyMemory() { r.within("memory", uint32(r.Byte()), 1) }

// ShortType returns the type of a block that takes nothing and leaves t, which may be [Void].
func ShortType(t ValueType) int64 { return int64(t) - 0x80 }

// blockType returns the index of a type, or a negative number for a short form.
func (r *Reader) blockType() int64 {
	if r.More() && r.data[r.at]&0xc0 == 0x40 {
		if r.data[r.at] == Void {
			return ShortType(ValueType(r.Byte()))
		}
		return ShortType(r.valueType())
	}
	index := r.Signed(33)
	if index < 0 {
		r.Fail("a block's type is malformed")
	}
	return index
}
