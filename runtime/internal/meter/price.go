package meter

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// Prices decide matches between programs, so a change to this file or to where
// function.go charges is a new version of the semantics.

// price is the fuel of one instruction, before any that goes by length.
func price(op wasm.Opcode) int64 {
	switch op {
	case wasm.Nop, wasm.Block, wasm.Loop, wasm.Else, wasm.End:
		return 0
	case wasm.Call:
		return 8
	case wasm.CallIndirect, wasm.MemoryInit, wasm.MemoryCopy, wasm.MemoryFill,
		wasm.TableInit, wasm.TableCopy, wasm.TableFill:
		return 16
	case wasm.MemoryGrow, wasm.TableGrow, wasm.RefFunc: // these leave compiled code
		return 1000
	default:
		return 1
	}
}

// lengthShift says what part of its length a bulk instruction costs: an eighth
// of the bytes, or every table entry.
func lengthShift(op wasm.Opcode) (shift int64, bulk bool) {
	switch op {
	case wasm.MemoryInit, wasm.MemoryCopy, wasm.MemoryFill:
		return 3, true
	case wasm.TableInit, wasm.TableCopy, wasm.TableFill:
		return 0, true
	default:
		return 0, false
	}
}

// PagePrice is the fuel that the host charges for each page that memory grows by.
const PagePrice = wasm.PageBytes / 2

// FrameBytes is what a call of f takes from the stack gauge if f makes calls itself. It is a
// little more once [Rewrite] has added the looks for exceptions.
func FrameBytes(m *wasm.Module, f wasm.Func) int32 {
	instructions := 0
	for range f.Body.All() {
		instructions++
	}
	return frameBytes(len(m.Types[f.Type].Params)+len(f.Locals), instructions)
}

// frameBytes is the nominal size of a function's frame. Engines spill more
// from longer functions, so length counts as well as locals.
func frameBytes(locals, instructions int) int32 { return int32(64 + 8*locals + instructions/8) }
