package wasm_test

import (
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// withTable exports a caller for each of two types. Its table has places before and
// after its items, and among them holes and functions of both types.
func withTable() *wasm.Module {
	m := &wasm.Module{Tables: []wasm.Table{{Type: wasm.FuncRef, Limits: wasm.Limits{Min: 30}}}}
	unary, binary := wasm.Signature("i:i"), wasm.Signature("ii:i")
	first := wasm.Code{}.Op(wasm.LocalGet, 0)
	items := make([]uint32, 23)
	for i := range items {
		switch i % 4 {
		case 0:
			items[i] = wasm.Null
		case 1:
			items[i] = m.AddFunc(binary, wasm.Code{}.Op(wasm.LocalGet, 0).Op(wasm.LocalGet, 1).Op(wasm.I32Sub).I32(int32(i)).Op(wasm.I32Add))
		default:
			items[i] = m.AddFunc(unary, wasm.Code{}.Op(wasm.LocalGet, 0).I32(int32(i)).Op(wasm.I32Add))
		}
	}
	m.Elements = []wasm.Element{{Offset: 3, Type: wasm.FuncRef, Items: items}}
	m.Exports = []wasm.Export{
		{Name: "unary", Index: m.AddFunc(unary, append(wasm.Code{}.I32(100), first...).Op(wasm.CallIndirect, m.AddType(unary), 0))},
		{Name: "binary", Index: m.AddFunc(unary, append(wasm.Code{}.I32(900).I32(200), first...).Op(wasm.CallIndirect, m.AddType(binary), 0))},
	}
	return m
}

func TestSelectorsCallAndTrapAsTheTableDid(t *testing.T) {
	engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(t.Context())
	results := func(m *wasm.Module) (all [2][34]uint64) { // A trap leaves 0.
		instance, err := engine.Instantiate(t.Context(), m.Encode())
		if err != nil {
			t.Fatal(err)
		}
		for i, name := range []string{"unary", "binary"} {
			for at := range all[i] {
				if result, err := instance.ExportedFunction(name).Call(t.Context(), api.EncodeI32(int32(at-1))); err == nil {
					all[i][at] = result[0]
				}
			}
		}
		return all
	}
	want := results(withTable())
	if want[0][1+3+2] != 102 || want[1][1+3+5] != 705 {
		t.Fatalf("the table itself gives %v", want)
	}
	for _, span := range []int{2, 5, 22, 23, 1000} {
		m := withTable()
		m.DropTable(span)
		if got := results(m); got != want || len(m.Tables) > 0 {
			t.Errorf("span %d leaves %d tables and gives %v, want %v", span, len(m.Tables), got, want)
		}
	}
}
