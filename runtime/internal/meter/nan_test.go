package meter_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Every instruction that passes a NaN's payload through arithmetic, as found by
// trying them all, must give the canonical NaN once metered.
func TestNaNsAreCanonical(t *testing.T) {
	const v128Load, v128Store = 0xfd00, 0xfd0b
	type shape struct{ load, store wasm.Opcode }
	shapes := []shape{{0x2a, 0x38}, {0x2b, 0x39}, {v128Load, v128Store}}
	bits32 := func(n uint32) []byte { return binary.LittleEndian.AppendUint32(nil, n) }
	bits64 := func(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }
	signalling := slices.Concat(bytes.Repeat(bits32(0xffa00000), 4), bytes.Repeat(bits64(0xfff4000000000000), 2))
	isQuieted := func(result []byte) bool {
		return bytes.HasPrefix(result, bits32(0xffe00000)) || bytes.HasPrefix(result, bits64(0xfffc000000000000))
	}

	machine, found := newMachine(t), map[wasm.Opcode]bool{}
	try := func(op wasm.Opcode, from, to shape, operands int, input int32) {
		const resultAt = 64
		body := append(wasm.Code{}.I32(resultAt), slices.Repeat(wasm.Code{}.I32(input).Op(from.load, 0, 0), operands)...)
		m := runnable(body.Op(op).Op(to.store, 0, 0).I32(0))
		m.Data = []wasm.Data{{Bytes: signalling}}
		original, _, err := runAsItIs(t, wazero.NewRuntimeConfigInterpreter(), m.Encode())
		if err != nil {
			return // op does not take these types
		}
		plain, _ := original.Memory().Read(resultAt, 8)
		isCanonical := func(result []byte) bool {
			return bytes.HasPrefix(result, bits32(0x7fc00000)) || bytes.HasPrefix(result, bits64(0x7ff8000000000000))
		}
		if !isQuieted(plain) && !isCanonical(plain) && !bytes.HasPrefix(plain, bits64(0x7ff8000000000001)) {
			return
		}
		found[op] = true
		if guest, _, err := runMetered(t, machine, m.Encode()); err != nil || !isCanonical(guest.Memory()[resultAt:]) {
			t.Errorf("instruction %#x gives %x, %v", op, guest.Memory()[resultAt:][:8], err)
		}
	}
	for operands := 1; operands <= 2; operands++ {
		for width, from := range shapes[:2] {
			for op := wasm.Opcode(0x8b); op <= 0xbb; op++ {
				try(op, from, shapes[0], operands, int32(16*width))
				try(op, from, shapes[1], operands, int32(16*width))
			}
			for op := wasm.Opcode(0xfd5e); op <= 0xfdff; op++ {
				try(op, shapes[2], shapes[2], operands, int32(16*width))
			}
		}
	}
	// Eleven operations and one change of width, in four shapes.
	if len(found) != 4*12 {
		t.Errorf("%d instructions make NaNs", len(found))
	}
}
