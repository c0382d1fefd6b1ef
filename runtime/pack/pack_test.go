package pack_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// reactor answers with the digit at address 24 plus its global. Its start
// function sets the global to 3, and then _initialize runs the given code.
func reactor(initialize wasm.Code, imports ...wasm.Import) *wasm.Module {
	m := &wasm.Module{
		Types:   []wasm.FuncType{wasm.Signature("i:")},
		Imports: imports,
		Memory:  &wasm.Limits{Min: 1},
		Data:    []wasm.Data{{Offset: 4, Bytes: []byte("\x18\x00\x00\x00\x01")}, {Offset: 24, Bytes: []byte("0")}, {Mode: wasm.Passive, Bytes: []byte("4")}},
	}
	m.AddGlobal(wasm.I32, wasm.Code{}.I32(0))
	m.Start = new(m.AddFunc(wasm.FuncType{}, wasm.Code{}.I32(3).Op(wasm.GlobalSet, 0)))
	invoke := wasm.Code{}.I32(24).I32(24).Op(wasm.I32Load, 2, 0).Op(wasm.GlobalGet, 0).Op(wasm.I32Add).Op(wasm.I32Store8, 0, 0).I32(0)
	m.Exports = []wasm.Export{
		{Name: component.MemoryExport, Kind: wasm.KindMemory},
		{Name: component.InvokeExport, Index: m.AddFunc(wasm.Signature("iiii:i"), invoke)},
		{Name: component.ReallocExport, Index: m.AddFunc(wasm.Signature("iiii:i"), wasm.Code{}.I32(wasm.PageBytes))},
		{Name: component.InitializeExport, Index: m.AddFunc(wasm.FuncType{}, initialize)},
	}
	return m
}

func TestComponentStartsInitialised(t *testing.T) {
	module := reactor(wasm.Code{}.I32(1).Op(wasm.MemoryGrow, 0).Op(wasm.Drop).I32(24).I32(0).I32(1).Op(wasm.MemoryInit, 2, 0)).Encode()
	built, err := pack.Component(t.Context(), module)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := pack.Component(t.Context(), module); !bytes.Equal(built, again) {
		t.Error("one module gave two components")
	}
	if m, binding, err := component.Read(built); err != nil || m.Start != nil || binding.Initialize != nil || len(m.Funcs) != 2 {
		t.Errorf("initialising is left in the component: %+v, %v", m, err)
	}

	box, _ := sandbox.New(config.Sandbox{})
	defer box.Close()
	loaded, err := box.Load(t.Context(), "reactor", built)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := loaded.Call(t.Context(), "f", nil); err != nil || string(got) != "7" {
		t.Errorf("got %s, %v; want 7", got, err)
	}
}

func TestComponentRefusals(t *testing.T) {
	withoutRealloc := reactor(nil)
	withoutRealloc.Exports[2].Name = "malloc"
	withTable := reactor(wasm.Code{}.I32(0).Op(wasm.RefNull, uint32(wasm.FuncRef)).Op(wasm.TableSet, 0))
	withTable.Tables = []wasm.Table{{Type: wasm.FuncRef, Limits: wasm.Limits{Min: 1}}}
	for want, m := range map[string]*wasm.Module{
		`exports no function "cabi_realloc"`: withoutRealloc,
		"changes its tables":                 withTable,
		`imports "log" from "env"`:           reactor(nil, wasm.Import{Module: "env", Name: "log"}),
		"exited with status 2":               reactor(wasm.Code{}.I32(2).Op(wasm.Call, 0), wasm.Import{Module: "wasi_snapshot_preview1", Name: "proc_exit"}),
	} {
		if _, err := pack.Component(t.Context(), m.Encode()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
