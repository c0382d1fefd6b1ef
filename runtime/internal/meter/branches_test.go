package meter_test

import (
	"bytes"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/rung-ladder/rung/runtime/internal/meter"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func TestFusedBranchesGoTheSameWay(t *testing.T) {
	var body code
	cases := 0
	for op := wasm.I32Eqz; op < wasm.F32Eq; op++ {
		for _, pair := range [][2]int64{{0, 0}, {1, 2}, {2, 1}, {-1, 1}, {1, -1}} {
			body = body.Op(wasm.Block, wasm.Void).Op(wasm.Block, uint32(wasm.I32))
			for i, operand := range op.Type().Params {
				body = body.Const(operand, uint64(pair[i]))
			}
			body = body.Op(op).Op(wasm.BrIf, 1).I32(int32(cases)).I32(1).Op(wasm.I32Store8, 0, 0).
				I32(7).I32(0).Op(wasm.I32Eqz).Op(wasm.BrIf, 0).Op(wasm.End).Op(wasm.Drop).Op(wasm.End) // This one carries a value.
			cases++
		}
	}
	m := runnable(body.I32(0))
	taken := func() []byte {
		instance, _, err := runAsItIs(t, wazero.NewRuntimeConfigInterpreter(), m.Encode())
		if err != nil {
			t.Fatal(err)
		}
		memory, _ := instance.Memory().Read(0, uint32(cases))
		return memory
	}
	want := taken()
	meter.FuseBranches(m)
	if got := taken(); !bytes.Equal(got, want) || !m.Uses(wasm.Else) {
		t.Errorf("got %v, want %v", got, want)
	}
}
