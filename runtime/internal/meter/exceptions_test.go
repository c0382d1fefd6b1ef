package meter_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/unwind"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// withExceptions returns wazero's interpreter with its own exceptions, which share no code with ours.
func withExceptions(t testing.TB) wazero.Runtime {
	runtime := wazero.NewRuntimeWithConfig(t.Context(),
		wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesExceptionHandling))
	t.Cleanup(func() { runtime.Close(context.Background()) })
	return runtime
}

// In either encoding, a metered module throws and catches as an engine with exceptions does.
func FuzzExceptionsAgree(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(randomBytes(seed))
	}
	machine := newMachine(f)
	f.Fuzz(func(t *testing.T, choices []byte) {
		choices = choices[:min(len(choices), 2000)]
		original := must(withExceptions(t).Instantiate(t.Context(), generate(choices, true, tryTables).Encode()))
		want, uncaught := original.ExportedFunction("run").Call(t.Context(), 5)
		if uncaught != nil && !strings.Contains(uncaught.Error(), "uncaught exception") {
			t.Fatal(uncaught)
		}
		memory, _ := original.Memory().Read(0, original.Memory().Size())
		for _, encoding := range []encoding{tryTables, legacyTries} {
			guest, got, err := runMetered(t, machine, generate(choices, false, encoding).Encode())
			if uncaught != nil && !errors.Is(err, engine.ErrUncaught) || uncaught == nil && (err != nil || uint32(got) != uint32(want[0])) {
				t.Fatalf("encoding %d: got %d, %v; want %v, %v", encoding, uint32(got), err, want, uncaught)
			}
			if !bytes.Equal(guest.Memory(), memory) {
				t.Errorf("encoding %d: the memories differ", encoding)
			}
			if ran := int64(original.ExportedGlobal("count").Get()); encoding == tryTables && guest.Used() < ran {
				t.Errorf("%d instructions cost %d fuel", ran, guest.Used())
			}
		}
	})
}

// A change to one byte of code is refused if the interpreter's validator refuses it, though lowering might have hidden it.
func FuzzInvalidExceptionsAreRefused(f *testing.F) {
	for seed := range uint64(300) {
		random := randomBytes(seed)
		f.Add(random[:120], uint16(random[120])<<8|uint16(random[121]), []byte{0, 1, 2, 0x0a, 0x1a, 0x69, 0x7b, 0xd1}[seed%8])
	}
	machine, oracle := newMachine(f), withExceptions(f)
	f.Fuzz(func(t *testing.T, choices []byte, at uint16, value byte) {
		m := generate(choices[:min(len(choices), 300)], false, tryTables)
		m.Funcs[0].Body[int(at)%len(m.Funcs[0].Body)] = value
		binary := m.Encode()
		m, err := wasm.Decode(binary)
		if err != nil || m.Uses(wasm.Try) {
			return
		}
		compiled, err := machine.Compile(t.Context(), m, vm.Closely)
		if err == nil {
			compiled.Close()
		} else if !errors.As(err, new(vm.InvalidError)) {
			t.Fatal(err)
		}
		theirs, invalid := oracle.CompileModule(t.Context(), binary)
		if invalid == nil {
			theirs.Close(t.Context())
		}
		if (err == nil) != (invalid == nil) {
			t.Errorf("we say %v, and the interpreter says %v", err, invalid)
		}
	})
}

// Old matches keep their fuel.
func TestLoweringLeavesOtherModulesAlone(t *testing.T) {
	for seed := range uint64(20) {
		m := generate(randomBytes(seed), false, noExceptions)
		before := m.Encode()
		if _, throws, err := unwind.Lower(m); throws || err != nil || !bytes.Equal(m.Encode(), before) {
			t.Errorf("seed %d: %v, %v", seed, throws, err)
		}
	}
}

func TestThrowingEscapesNoCeiling(t *testing.T) {
	void := wasm.ShortType(wasm.Void)
	catchAll := wasm.Clause{All: true}
	recurse := code{}.I32(0).Op(wasm.Call, 0).Op(wasm.Drop)
	for name, c := range map[string]struct {
		body code
		want error
	}{
		"a loop whose only way back is a catch": {
			code{}.Op(wasm.Loop, wasm.Void).TryTable(void, catchAll).Op(wasm.Throw, 0).Op(wasm.End).Op(wasm.End), vm.ErrFuel,
		},
		"holding a new exception for ever": {
			code{}.Op(wasm.RefNull, uint32(wasm.ExnRef)).Op(wasm.Loop, 1).Op(wasm.Drop).
				TryTable(void, wasm.Clause{All: true, Ref: true}).Op(wasm.Throw, 0).Op(wasm.End).Op(wasm.End), vm.ErrFuel,
		},
		"catching an overflow": {append(code{}.TryTable(void, catchAll), recurse...).Op(wasm.End), vm.ErrStack},
		"recursing in a catch": {append(code{}.Op(wasm.Try, wasm.Void).Op(wasm.Throw, 0).Op(wasm.CatchAll), recurse...).Op(wasm.End), vm.ErrStack},
		"throwing across frames gives their stack back": {
			append(code{}.Op(wasm.LocalGet, 0).Op(wasm.I32Eqz).Op(wasm.If, wasm.Void).Op(wasm.Throw, 0).Op(wasm.End).
				Op(wasm.Loop, wasm.Void).TryTable(void, catchAll), recurse...).Op(wasm.End).Op(wasm.End), vm.ErrFuel,
		},
		"throwing out": {code{}.Op(wasm.Throw, 0), engine.ErrUncaught},
	} {
		m := runnable(append(code{}.Op(wasm.Block, wasm.Void), c.body...).Op(wasm.End).I32(0))
		m.AddType(wasm.FuncType{Params: []wasm.ValueType{wasm.ExnRef}})
		m.Tags = []uint32{m.AddType(wasm.FuncType{})}
		if _, _, err := runMetered(t, newMachine(t), m.Encode()); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
