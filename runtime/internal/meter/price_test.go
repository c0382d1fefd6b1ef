package meter_test

import (
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// fuelOf runs m's run(5).
func fuelOf(t *testing.T, machine *vm.Machine, m *wasm.Module) int64 {
	t.Helper()
	guest, _, err := runMetered(t, machine, m.Encode())
	if err != nil {
		t.Fatal(err)
	}
	return guest.Used()
}

// Stored matches were decided by these numbers, so none may change without new semantics.
func TestPrices(t *testing.T) {
	const empty, emptyType, bytes, entries = 1, 1, 807, 3
	three := func(length int32) code { return code{}.I32(0).I32(0).I32(length) }
	machine := newMachine(t)
	for name, c := range map[string]struct {
		body code
		want int64
	}{
		"structure":      {code{}.Op(wasm.Nop).Op(wasm.Block, wasm.Void).Op(wasm.Loop, wasm.Void).Op(wasm.End).Op(wasm.End), 0},
		"arithmetic":     {code{}.I32(6).I32(3).Op(wasm.I32DivU).Op(wasm.Drop), 4},
		"memory":         {code{}.I32(0).I32(0).Op(wasm.I32Load, 0, 0).Op(wasm.I32Store, 0, 0), 4},
		"call":           {code{}.Op(wasm.Call, empty), 8},
		"call_indirect":  {code{}.I32(0).Op(wasm.CallIndirect, emptyType, 0), 1 + 16},
		"memory.fill":    {three(bytes).Op(wasm.MemoryFill, 0), 3 + 16 + bytes/8},
		"memory.copy":    {three(bytes).Op(wasm.MemoryCopy, 0, 0), 3 + 16 + bytes/8},
		"table.copy":     {three(entries).Op(wasm.TableCopy, 0, 0), 3 + 16 + entries},
		"ref.func":       {code{}.Op(wasm.RefFunc, empty).Op(wasm.Drop), 1000 + 1},
		"memory.grow":    {code{}.I32(2).Op(wasm.MemoryGrow, 0).Op(wasm.Drop), 2 + 1000 + 2*32768},
		"refused growth": {code{}.I32(1000).Op(wasm.MemoryGrow, 0).Op(wasm.Drop), 2 + 1000},
	} {
		m := runnable(c.body.I32(0))
		m.AddFunc(wasm.FuncType{}, nil)
		m.Tables = []wasm.Table{{Type: wasm.FuncRef, Limits: wasm.Limits{Min: entries}}}
		m.Elements = []wasm.Element{{Type: wasm.FuncRef, Items: []uint32{empty}}}
		const result = 1
		if got := fuelOf(t, machine, m) - result; got != c.want {
			t.Errorf("%s costs %d, want %d", name, got, c.want)
		}
	}
}
