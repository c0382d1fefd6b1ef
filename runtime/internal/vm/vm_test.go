package vm

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// runMetered calls run(5).
func runMetered(t *testing.T, machine *Machine, binary []byte) (guest *Instance, result uint64, err error) {
	m, err := wasm.Decode(binary)
	if err != nil {
		return nil, 0, err
	}
	compiled, err := machine.Compile(t.Context(), m, Closely)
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

func newMachine(t testing.TB) *Machine {
	machine := must(New(engine.Options{KeepResidentBytes: 1 << 20}))
	t.Cleanup(func() { machine.Close() })
	return machine
}

func randomBytes(seed uint64) []byte {
	choices := make([]byte, 1500)
	rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(choices) //nolint:errcheck // it cannot fail
	return choices
}

// A metered module computes what the original does, and never counts less than it runs.
func FuzzMeteredAgrees(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(randomBytes(seed))
	}
	machine := newMachine(f)
	f.Fuzz(func(t *testing.T, choices []byte) {
		choices = choices[:min(len(choices), 2000)]
		original, want, err := runAsItIs(t, wazero.NewRuntimeConfigInterpreter(), generate(choices, true).Encode())
		if err != nil {
			t.Fatal(err)
		}
		guest, got, err := runMetered(t, machine, generate(choices, false).Encode())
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
	for seed := range uint64(8) {
		f.Add(generate(randomBytes(seed)[:200], false).Encode())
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

func TestFuelFollowsThePathTaken(t *testing.T) {
	// Nine instructions a round, and a thousand more in an arm that never runs.
	body := wasm.Code{}.I32(1000).Op(wasm.LocalSet, 0).Op(wasm.Loop, wasm.Void).I32(0).Op(wasm.If, wasm.Void)
	body = append(body, slices.Repeat(wasm.Code{}.I32(0).Op(wasm.Drop), 500)...).Op(wasm.End).
		I32(0).Op(wasm.Drop).Op(wasm.LocalGet, 0).I32(1).Op(wasm.I32Sub).Op(wasm.LocalTee, 0).Op(wasm.BrIf, 0).Op(wasm.End).I32(0)
	guest, _, err := runMetered(t, newMachine(t), runnable(body).Encode())
	if want := int64(2 + 1000*9 + 1); err != nil || guest.Used() != want {
		t.Errorf("used %d fuel, %v; want %d", guest.Used(), err, want)
	}
}

func TestEveryFormOfEndlessLoopRunsDry(t *testing.T) {
	const takesAnI32 = 0 // the type of run itself
	for name, body := range map[string]wasm.Code{
		"br":           wasm.Code{}.Op(wasm.Loop, wasm.Void).Op(wasm.Br, 0).Op(wasm.End).I32(0),
		"br_if":        wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(1).Op(wasm.BrIf, 0).Op(wasm.End).I32(0),
		"br_table":     wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(1).BrTable([]uint32{0}).Op(wasm.End).I32(0),
		"from a block": wasm.Code{}.Op(wasm.Loop, uint32(wasm.I32)).I32(7).Op(wasm.Block, wasm.Void).I32(1).Op(wasm.BrIf, 1).Op(wasm.End).Op(wasm.End),
		"with a value": wasm.Code{}.I32(7).Op(wasm.Loop, takesAnI32).I32(1).Op(wasm.BrIf, 0).Op(wasm.End),
	} {
		if _, _, err := runMetered(t, newMachine(t), runnable(body).Encode()); !errors.Is(err, ErrFuel) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func runnable(body wasm.Code, locals ...wasm.ValueType) *wasm.Module {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}, Exports: []wasm.Export{{Name: "run"}}}
	m.AddFunc(wasm.Signature("i:i"), body, locals...)
	return m
}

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

func TestSlowModulesAreRefusedUncompiled(t *testing.T) {
	repeat := slices.Repeat[wasm.Code]
	branch := wasm.Code{}.Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void).Op(wasm.End)
	manyGlobals := runnable(repeat(wasm.Code{}.I32(0).Op(wasm.Call, 0).Op(wasm.Drop), 10_000).I32(0))
	for range 1000 {
		manyGlobals.AddGlobal(wasm.I32, wasm.Code{}.I32(0))
	}
	manyFunctions := runnable(repeat(branch, 5000).I32(0))
	manyFunctions.Funcs = slices.Repeat(manyFunctions.Funcs, 100)

	machine := newMachine(t)
	for name, m := range map[string]*wasm.Module{
		"branches":               runnable(repeat(branch, 20_000).I32(0)),
		"loops, once metered":    runnable(repeat(wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(0).Op(wasm.BrIf, 0).Op(wasm.End), 4000).I32(0)),
		"branches times locals":  runnable(repeat(branch, 2000).I32(0), slices.Repeat([]wasm.ValueType{wasm.I32}, 2000)...),
		"length":                 runnable(repeat(wasm.Code{}.I32(0).Op(wasm.Drop), 300_000).I32(0)),
		"calls times globals":    manyGlobals,
		"many tolerable, summed": manyFunctions,
	} {
		if _, err := machine.Compile(t.Context(), m, Closely); !errors.As(err, new(InvalidError)) || !strings.Contains(err.Error(), "too long to compile") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
