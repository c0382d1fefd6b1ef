package meter_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/rung-ladder/rung/runtime/internal/meter"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// A metered module computes what the original does, and never counts less than it runs.
func FuzzMeteredAgrees(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(randomBytes(seed))
	}
	machine := newMachine(f)
	f.Fuzz(func(t *testing.T, choices []byte) {
		choices = choices[:min(len(choices), 2000)]
		original, want, err := runAsItIs(t, wazero.NewRuntimeConfigInterpreter(), generate(choices, true, noExceptions).Encode())
		if err != nil {
			t.Fatal(err)
		}
		guest, got, err := runMetered(t, machine, generate(choices, false, noExceptions).Encode())
		if err != nil {
			t.Fatal(err)
		}
		if memory, _ := original.Memory().Read(0, original.Memory().Size()); uint32(got) != uint32(want) || !bytes.Equal(guest.Memory(), memory) {
			t.Errorf("got %d, want %d; the memories are equal: %v", uint32(got), uint32(want), bytes.Equal(guest.Memory(), memory))
		}
		if ran := int64(original.ExportedGlobal("count").Get()); guest.Used() < ran {
			t.Errorf("%d instructions cost %d fuel", ran, guest.Used())
		}
	})
}

// Whatever the bytes, a module is refused or stopped, and the host survives.
func FuzzAnyModuleStops(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(generate(randomBytes(seed)[:200], false, encoding(seed%3)).Encode())
	}
	machine := newMachine(f)
	f.Fuzz(func(t *testing.T, binary []byte) {
		if m, err := wasm.Decode(binary); err != nil || len(m.Imports) > 0 {
			return
		}
		if guest, _, err := runMetered(t, machine, binary); err == nil && guest.Used() > 50_000_000 {
			t.Errorf("a call succeeded with %d fuel", guest.Used())
		}
	})
}

// Caches hold metered runtimes under the version.
func TestTheVersionFollowsWhatIsWritten(t *testing.T) {
	hash := sha256.New()
	for seed := range uint64(30) {
		m := generate(randomBytes(seed), false, encoding(seed%3))
		must(meter.Rewrite(m))
		meter.FuseBranches(m)
		hash.Write(m.Encode())
	}
	const want = "2 1a8fdfa6f3430dea"
	if got := fmt.Sprintf("%d %.8x", meter.Version, hash.Sum(nil)); got != want {
		t.Errorf("got %q, want %q; if the meter writes other code, raise its Version", got, want)
	}
}

// A guest that could name a gauge could refill it.
func TestTheGaugesAreHidden(t *testing.T) {
	with := func(change func(*wasm.Module)) *wasm.Module {
		m := runnable(code{}.I32(0))
		change(m)
		return m
	}
	machine := newMachine(t)
	// The gauges get the first indexes after the module's own, and the meter's imports the first of all.
	for name, c := range map[string]struct {
		module *wasm.Module
		want   string
	}{
		"setting the fuel":   {runnable(code{}.I64(1<<40).Op(wasm.GlobalSet, 0).I32(0)), "global"},
		"reading the stack":  {runnable(code{}.Op(wasm.GlobalGet, 1)), "global"},
		"a scratch local":    {runnable(code{}.I32(0).Op(wasm.MemoryGrow, 0).Op(wasm.Drop).Op(wasm.LocalGet, 1)), "local"},
		"a function too far": {runnable(code{}.Op(wasm.Call, 1).I32(0)), "function"},
		"exporting a gauge": {with(func(m *wasm.Module) {
			m.Exports = append(m.Exports, wasm.Export{Name: "mine", Kind: wasm.KindGlobal})
		}), "global"},
		"a gauge's name": {with(func(m *wasm.Module) {
			m.Exports = append(m.Exports, wasm.Export{Name: meter.FuelExport, Kind: wasm.KindMemory})
		}), "reserved name"},
		"importing refuel": {with(func(m *wasm.Module) {
			m.Imports = []wasm.Import{{Module: meter.HostModule, Name: meter.RefuelImport, Type: m.AddType(wasm.FuncType{})}}
		}), "reserved name"},
		"no memory": {with(func(m *wasm.Module) { m.Memory = nil }), "no memory"},
	} {
		if guest, _, err := runMetered(t, machine, c.module.Encode()); guest != nil || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q before it runs", name, err, c.want)
		}
	}
}

func TestAStartFunctionWaitsForItsFuel(t *testing.T) {
	m := runnable(code{}.I32(0))
	m.Start = new(m.AddFunc(wasm.FuncType{}, code{}.I32(0).I32(7).Op(wasm.I32Store8, 0, 0)))
	guest := instantiate(t, newMachine(t), m, vm.Loosely)
	before := guest.Memory()[0]
	guest.Allow(t.Context(), time.Time{}, 100)
	if err := guest.Start(); err != nil || before != 0 || guest.Memory()[0] != 7 || guest.Used() != 3 {
		t.Errorf("%d became %d for %d fuel: %v", before, guest.Memory()[0], guest.Used(), err)
	}
}

func TestEveryTableGetsACeiling(t *testing.T) {
	m := runnable(code{}.I32(0))
	m.Tables = make([]wasm.Table, 3)
	m.Tables[1].Max, m.Tables[1].HasMax = 1<<31, true
	m.Tables[2].Max, m.Tables[2].HasMax = 5, true
	must(meter.Rewrite(m))
	for i, want := range []uint32{wasm.MaxTableEntries, wasm.MaxTableEntries, 5} {
		if table := m.Tables[i]; !table.HasMax || table.Max != want {
			t.Errorf("table %d: %+v, want at most %d", i, table, want)
		}
	}
}
