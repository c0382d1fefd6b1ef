package wasm

// Opcode names an instruction. One with a prefix byte is prefix<<8 | number.
type Opcode uint16

// The opcodes that the runtime looks for or writes.
const (
	Unreachable  Opcode = 0x00
	Nop          Opcode = 0x01
	Block        Opcode = 0x02
	Loop         Opcode = 0x03
	If           Opcode = 0x04
	Else         Opcode = 0x05
	Try          Opcode = 0x06
	Catch        Opcode = 0x07
	Throw        Opcode = 0x08
	Rethrow      Opcode = 0x09
	ThrowRef     Opcode = 0x0a
	End          Opcode = 0x0b
	Br           Opcode = 0x0c
	BrIf         Opcode = 0x0d
	BrTable      Opcode = 0x0e
	Return       Opcode = 0x0f
	Call         Opcode = 0x10
	CallIndirect Opcode = 0x11
	Delegate     Opcode = 0x18
	CatchAll     Opcode = 0x19
	Drop         Opcode = 0x1a
	Select       Opcode = 0x1b
	SelectTyped  Opcode = 0x1c
	TryTable     Opcode = 0x1f
	LocalGet     Opcode = 0x20
	LocalSet     Opcode = 0x21
	LocalTee     Opcode = 0x22
	GlobalGet    Opcode = 0x23
	GlobalSet    Opcode = 0x24
	TableGet     Opcode = 0x25
	TableSet     Opcode = 0x26
	I32Load      Opcode = 0x28
	I32Store     Opcode = 0x36
	I64Store     Opcode = 0x37
	I32Store8    Opcode = 0x3a
	I64Store32   Opcode = 0x3e
	MemorySize   Opcode = 0x3f
	MemoryGrow   Opcode = 0x40
	I32Const     Opcode = 0x41
	I64Const     Opcode = 0x42
	F32Const     Opcode = 0x43
	F64Const     Opcode = 0x44
	I32Eqz       Opcode = 0x45
	I32Eq        Opcode = 0x46
	I32LtS       Opcode = 0x48
	I32LtU       Opcode = 0x49
	I64Eqz       Opcode = 0x50
	I64Eq        Opcode = 0x51
	I64Ne        Opcode = 0x52
	I64LtS       Opcode = 0x53
	I64GeS       Opcode = 0x59
	F32Eq        Opcode = 0x5b
	F64Eq        Opcode = 0x61
	I32Add       Opcode = 0x6a
	I32Sub       Opcode = 0x6b
	I32Mul       Opcode = 0x6c
	I32DivU      Opcode = 0x6e
	I32And       Opcode = 0x71
	I64Add       Opcode = 0x7c
	I64Sub       Opcode = 0x7d
	I64Or        Opcode = 0x84
	I64And       Opcode = 0x83
	I64Shl       Opcode = 0x86
	I64ShrU      Opcode = 0x88
	I32Wrap      Opcode = 0xa7
	I64ExtendU   Opcode = 0xad
	F32Bits      Opcode = 0xbc
	F64Bits      Opcode = 0xbd
	F32FromBits  Opcode = 0xbe
	F64FromBits  Opcode = 0xbf
	RefNull      Opcode = 0xd0
	RefIsNull    Opcode = 0xd1
	RefFunc      Opcode = 0xd2

	MemoryInit Opcode = 0xfc08
	DataDrop   Opcode = 0xfc09
	MemoryCopy Opcode = 0xfc0a
	MemoryFill Opcode = 0xfc0b
	TableInit  Opcode = 0xfc0c
	ElemDrop   Opcode = 0xfc0d
	TableCopy  Opcode = 0xfc0e
	TableGrow  Opcode = 0xfc0f
	TableSize  Opcode = 0xfc10
	TableFill  Opcode = 0xfc11

	V128Const     Opcode = 0xfd0c
	I32x4Extract  Opcode = 0xfd1b
	I32x4Replace  Opcode = 0xfd1c
	F32x4Eq       Opcode = 0xfd41
	F64x2Eq       Opcode = 0xfd47
	V128Bitselect Opcode = 0xfd52
)

// In reports whether op is from first to last.
func (op Opcode) In(first, last Opcode) bool { return first <= op && op <= last }

// Opens reports whether op starts a construct that an end closes.
func (op Opcode) Opens() bool { return op.In(Block, If) || op == Try || op == TryTable }
