package vm

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newMachine(t testing.TB) *Machine {
	machine := must(New(engine.Options{KeepResidentBytes: 1 << 20}))
	t.Cleanup(func() { machine.Close() })
	return machine
}

func runnable(body wasm.Code, locals ...wasm.ValueType) *wasm.Module {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}, Exports: []wasm.Export{{Name: "run"}}}
	m.AddFunc(wasm.Signature("i:i"), body, locals...)
	return m
}

func instantiate(t *testing.T, machine *Machine, m *wasm.Module, watch Watch) *Instance {
	t.Helper()
	compiled := must(machine.Compile(t.Context(), must(wasm.Decode(m.Encode())), watch))
	t.Cleanup(func() { compiled.Close() })
	guest := must(compiled.Instantiate(1<<20, 4<<20))
	t.Cleanup(guest.Close)
	return guest
}

func TestSlowModulesAreRefusedUncompiled(t *testing.T) {
	repeat := slices.Repeat[wasm.Code]
	branch := wasm.Code{}.Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void).Op(wasm.End)
	manyGlobals := runnable(repeat(wasm.Code{}.I32(0).Op(wasm.Call, 0).Op(wasm.Drop), 10_000).I32(0))
	for range 1000 {
		manyGlobals.AddGlobal(wasm.I32, wasm.Code{}.I32(0))
	}
	manyFunctions := runnable(repeat(branch, 5000).I32(0))
	manyFunctions.Funcs = slices.Repeat(manyFunctions.Funcs, 100)

	throwing := runnable(repeat(wasm.Code{}.I32(0).Op(wasm.Call, 0).Op(wasm.Drop), 20_000).Op(wasm.Throw, 0))
	throwing.Tags = []uint32{throwing.AddType(wasm.FuncType{})}

	machine := newMachine(t)
	for name, m := range map[string]*wasm.Module{
		"branches":               runnable(repeat(branch, 20_000).I32(0)),
		"loops, once metered":    runnable(repeat(wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(0).Op(wasm.BrIf, 0).Op(wasm.End), 4000).I32(0)),
		"branches times locals":  runnable(repeat(branch, 2000).I32(0), slices.Repeat([]wasm.ValueType{wasm.I32}, 2000)...),
		"calls that may throw":   throwing,
		"length":                 runnable(repeat(wasm.Code{}.I32(0).Op(wasm.Drop), 300_000).I32(0)),
		"calls times globals":    manyGlobals,
		"many tolerable, summed": manyFunctions,
	} {
		if _, err := machine.Compile(t.Context(), m, Closely); !errors.As(err, new(InvalidError)) || !strings.Contains(err.Error(), "too long to compile") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestARuntimeMayTakeMoreEffortButNotAny(t *testing.T) {
	for branches, allowed := range map[int]bool{20_000: true, 60_000: false} {
		m := runnable(slices.Repeat(wasm.Code{}.Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void).Op(wasm.End), branches).I32(0))
		if err := addMeter(m, Runtime); (err == nil) != allowed {
			t.Errorf("%d branches: got %v", branches, err)
		}
	}
}

func TestMemoryThatTheEngineCannotGiveIsNotTheGuestsFault(t *testing.T) {
	grow := wasm.Code{}.I32(100).Op(wasm.MemoryGrow, 0)
	for name, body := range map[string]wasm.Code{"it goes on": grow, "it crashes": slices.Clone(grow).Op(wasm.Unreachable)} {
		guest := instantiate(t, newMachine(t), runnable(body), Closely)
		guest.maxMemory *= 100 // more than the engine has reserved
		guest.Allow(t.Context(), time.Time{}, 1<<40)
		if _, err := guest.Call("run", 0); !errors.Is(err, ErrGrowth) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPanicOfTheHostIsNoTrap(t *testing.T) {
	machine := must(New(engine.Options{Imports: []engine.Import{{Module: "host", Name: "broken"}}}))
	t.Cleanup(func() { machine.Close() })
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}}
	m.Imports = []wasm.Import{{Module: "host", Name: "broken", Type: m.AddType(wasm.FuncType{})}}
	m.Exports = []wasm.Export{{Name: "run", Index: m.AddFunc(wasm.FuncType{}, wasm.Code{}.Op(wasm.Call, 0))}}
	guest := instantiate(t, machine, m, Closely)
	guest.Host = func(_ int, args []uint64) (uint64, error) { return args[0], nil }
	guest.Allow(t.Context(), time.Time{}, 1000)
	if _, err := guest.Call("run"); err == nil || errors.As(err, new(Trap)) {
		t.Errorf("got %v", err)
	}
}
