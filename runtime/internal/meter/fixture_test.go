package meter_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

type code = wasm.Code

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// runMetered calls run(5).
func runMetered(t *testing.T, machine *vm.Machine, binary []byte) (guest *vm.Instance, result uint64, err error) {
	m, err := wasm.Decode(binary)
	if err != nil {
		return nil, 0, err
	}
	compiled, err := machine.Compile(t.Context(), m, vm.Closely)
	if err != nil {
		return nil, 0, err
	}
	t.Cleanup(func() { compiled.Close() })
	if guest, err = compiled.Instantiate(1<<20, 1<<20); err != nil {
		return nil, 0, err
	}
	t.Cleanup(guest.Close)
	guest.Allow(t.Context(), time.Time{}, 50_000_000)
	if err = errors.Join(guest.Start(), m.Require("run", "i:i")); err == nil {
		result, err = guest.Call("run", 5)
	}
	return guest, result, err
}

// runAsItIs calls run(5) with no metering.
func runAsItIs(t *testing.T, config wazero.RuntimeConfig, binary []byte) (api.Module, uint64, error) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), config)
	t.Cleanup(func() { runtime.Close(context.Background()) })
	instance, err := runtime.Instantiate(t.Context(), binary)
	if err != nil {
		return nil, 0, err
	}
	return instance, must(instance.ExportedFunction("run").Call(t.Context(), 5))[0], nil
}

func newMachine(t testing.TB) *vm.Machine {
	machine := must(vm.New(engine.Options{KeepResidentBytes: 1 << 20}))
	t.Cleanup(func() { machine.Close() })
	return machine
}

func randomBytes(seed uint64) []byte {
	choices := make([]byte, 1500)
	rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(choices) //nolint:errcheck // it cannot fail
	return choices
}

func runnable(body wasm.Code, locals ...wasm.ValueType) *wasm.Module {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}, Exports: []wasm.Export{{Name: "run"}}}
	m.AddFunc(wasm.Signature("i:i"), body, locals...)
	return m
}

func instantiate(t *testing.T, machine *vm.Machine, m *wasm.Module, watch vm.Watch) *vm.Instance {
	t.Helper()
	compiled := must(machine.Compile(t.Context(), must(wasm.Decode(m.Encode())), watch))
	t.Cleanup(func() { compiled.Close() })
	guest := must(compiled.Instantiate(1<<20, 4<<20))
	t.Cleanup(guest.Close)
	return guest
}
