package gowasm

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Each run is in a function of a pc, a stack pointer and two numbers, and leaves an i64.
func runs() map[string]wasm.Code {
	const a, b, i64Load = 2, 3, wasm.I32Load + 1
	get := func(local uint32) wasm.Code { return wasm.Code{}.Op(wasm.LocalGet, local) }
	narrow := func(local uint32) wasm.Code { return get(local).Op(wasm.I32Wrap) }
	inFrame := func(at int64) wasm.Code {
		return get(spLocal).Op(wasm.I64ExtendU).I64(at).Op(wasm.I64Add).Op(wasm.I32Wrap)
	}
	all := map[string]wasm.Code{
		"there and back": narrow(a).Op(wasm.I64ExtendU).Op(wasm.I32Wrap).Op(wasm.I64ExtendU),
		"a constant":     wasm.Code{}.I64(1<<40 | 1<<31).Op(wasm.I32Wrap).Op(wasm.I64ExtendU),
		"a sum":          narrow(a).Op(wasm.I64ExtendU).I64(-1<<33 - 5).Op(wasm.I64Add).Op(wasm.I32Wrap).Op(wasm.I64ExtendU),
		"a wide truth":   get(a).Op(wasm.I64Eqz).Op(wasm.I64ExtendU).Op(wasm.I64Eqz).Op(wasm.I64ExtendU),
		"a choice":       slices.Concat(get(a), get(b), narrow(a)).Op(wasm.I32Eqz).Op(wasm.I32Eqz).Op(wasm.Select),
		"a slot below":   slices.Concat(inFrame(-8), get(a)).Op(wasm.I64Store, 3, 0).I32(56).Op(i64Load, 3, 0),
		"slot to slot": slices.Concat(
			slices.Concat(inFrame(8), get(a)).Op(wasm.I64Store, 3, 8),
			slices.Concat(inFrame(32), inFrame(16).Op(i64Load, 3, 0), get(b)).Op(wasm.I64Sub).Op(wasm.I64Store, 3, 0),
		).I32(96).Op(i64Load, 3, 0),
		"an address as a value": slices.Concat(get(spLocal), inFrame(24)).Op(wasm.I32Store, 2, 0).I32(64).Op(i64Load, 3, 0),
	}
	for op := wasm.I64Shl; op <= wasm.I64ShrU; op++ {
		all[fmt.Sprint("shift ", op)] = slices.Concat(get(a), get(b)).I64(63).Op(wasm.I64And).Op(op)
	}
	for i := range wasm.Opcode(10) {
		all[fmt.Sprint("not i32 ", i)] = slices.Concat(narrow(a), narrow(b)).Op(wasm.I32Eq + i).Op(wasm.I32Eqz).Op(wasm.I64ExtendU)
		all[fmt.Sprint("not i64 ", i)] = slices.Concat(get(a), get(b)).Op(wasm.I64Eq + i).Op(wasm.I32Eqz).Op(wasm.I64ExtendU)
	}
	return all
}

func TestASimplifiedRunGivesTheSame(t *testing.T) {
	engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(t.Context())
	edges := []uint64{0, 1, 63, 64, 65, math.MaxInt32, 1 << 31, 1 << 32, math.MaxInt64, 1 << 63, math.MaxUint64}
	results := func(body wasm.Code) (all []uint64) {
		m := &wasm.Module{Memory: &wasm.Limits{Min: 1}}
		m.Exports = []wasm.Export{{Name: "run", Index: m.AddFunc(wasm.Signature("iiII:I"), slices.Clone(body))}}
		instance, err := engine.Instantiate(t.Context(), m.Encode())
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range edges {
			for _, b := range edges {
				result, err := instance.ExportedFunction("run").Call(t.Context(), 0, 64, a, b)
				if err != nil {
					t.Fatal(err)
				}
				all = append(all, result[0])
			}
		}
		return all
	}
	for name, run := range runs() {
		if simple := simplify(run); slices.Equal(simple, run) || !slices.Equal(results(simple), results(run)) {
			t.Errorf("%s: % x became % x", name, run, simple)
		}
	}
}
