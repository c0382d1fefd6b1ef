package unwind

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

type (
	code  = wasm.Code
	types = []wasm.ValueType
)

var (
	void   = wasm.ShortType(wasm.Void)
	exnref = uint32(wasm.ExnRef)
	null   = slices.Clip(code{}.Op(wasm.RefNull, exnref))
)

// module exports run, which returns an i64 and has an exnref local. Tag 0, whose type is type 0, carries the values.
func module(body code, values ...wasm.ValueType) *wasm.Module {
	m := &wasm.Module{Exports: []wasm.Export{{Name: "run"}, {Name: "tag", Kind: wasm.KindTag}}}
	m.Tags = []uint32{m.AddType(wasm.FuncType{Params: values})}
	m.AddFunc(wasm.Signature(":I"), slices.Clone(body), wasm.ExnRef)
	return m
}

func lowered(m *wasm.Module) (*wasm.Module, error) {
	m, err := wasm.Decode(m.Encode())
	if err == nil {
		_, _, err = Lower(m)
	}
	return m, err
}

// plainEngine has no exceptions.
func plainEngine(t *testing.T) wazero.Runtime {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	t.Cleanup(func() { runtime.Close(context.Background()) })
	return runtime
}

func run(t *testing.T, m *wasm.Module) (uint64, error) {
	m, err := lowered(m)
	if err != nil {
		return 0, err
	}
	instance, err := plainEngine(t).Instantiate(t.Context(), m.Encode())
	if err != nil {
		return 0, err
	}
	results, err := instance.ExportedFunction("run").Call(t.Context())
	if err != nil {
		return 0, err
	}
	return results[0], nil
}

func TestWhatCompilersSeldomWrite(t *testing.T) {
	const signalling = 0x7ff0_0000_dead_beef
	i64 := uint32(wasm.I64)
	caught := slices.Clip(code{}.Op(wasm.Block, exnref).TryTable(void, wasm.Clause{All: true, Ref: true}).
		I64(-7).Op(wasm.Throw, 0).Op(wasm.End).Op(wasm.Unreachable).Op(wasm.End))
	returnValue := slices.Clip(code{}.TryTable(void, wasm.Clause{}))
	inGlobal := module(slices.Concat(caught, code{}.Op(wasm.GlobalSet, 0), returnValue).
		Op(wasm.GlobalGet, 0).Op(wasm.ThrowRef).Op(wasm.End).I64(0), wasm.I64)
	inGlobal.AddGlobal(wasm.ExnRef, null)

	for name, c := range map[string]struct {
		module *wasm.Module
		want   uint64
	}{
		"a catch that leaves the function": {module(returnValue.I64(9).Op(wasm.Throw, 0).Op(wasm.End).I64(0), wasm.I64), 9},
		"a try with a parameter":           {module(code{}.I64(4).Op(wasm.Try, 0).Op(wasm.Throw, 0).Op(wasm.Catch, 0).Op(wasm.Return).Op(wasm.End).I64(0), wasm.I64), 4},
		"a try with a result":              {module(code{}.Op(wasm.Try, i64).I64(1).Op(wasm.CatchAll).I64(2).Op(wasm.End)), 1},
		"the bits of a NaN": {
			module(code{}.Op(wasm.Try, i64).Const(wasm.F64, signalling).Op(wasm.Throw, 0).Op(wasm.Catch, 0).Op(wasm.F64Bits).Op(wasm.End), wasm.F64), signalling,
		},
		"several wide values": {
			module(code{}.Op(wasm.Try, i64).I64(50).I64(8).I32(0).Op(wasm.Throw, 0).Op(wasm.Catch, 0).Op(wasm.Drop).Op(wasm.I64Sub).Op(wasm.End), wasm.I64, wasm.I64, wasm.I32), 42,
		},
		"a delegate to a block": {
			module(code{}.Op(wasm.Try, i64).Op(wasm.Block, wasm.Void).Op(wasm.Try, wasm.Void).Op(wasm.Try, wasm.Void).Op(wasm.Throw, 0).Op(wasm.Delegate, 1).
				Op(wasm.CatchAll).Op(wasm.End).Op(wasm.End).I64(1).Op(wasm.CatchAll).I64(2).Op(wasm.End)), 2,
		},
		"an exception kept in a global": {inGlobal, math.MaxUint64 - 6},
		"a new local is null":           {module(code{}.Op(wasm.LocalGet, 0).Op(wasm.RefIsNull).Op(wasm.I64ExtendU)), 1},
		"a null function is null":       {module(code{}.Op(wasm.RefNull, uint32(wasm.FuncRef)).Op(wasm.RefIsNull).Op(wasm.I64ExtendU)), 1},
		"a chosen exception is not null": {
			module(slices.Concat(null, caught).I32(0).Op(wasm.SelectTyped, 1, exnref).Op(wasm.RefIsNull).Op(wasm.I64ExtendU), wasm.I64), 0,
		},
		"a constant that reads as exnref": {module(code{}.I64(wasm.ShortType(wasm.ExnRef))), math.MaxUint64 - 22},
	} {
		if got, err := run(t, c.module); err != nil || got != c.want {
			t.Errorf("%s: got %#x, %v; want %#x", name, got, err, c.want)
		}
	}
}

func TestThrowingNullTraps(t *testing.T) {
	_, err := run(t, module(code{}.Op(wasm.Try, wasm.Void).Op(wasm.LocalGet, 0).Op(wasm.ThrowRef).Op(wasm.CatchAll).Op(wasm.End).I64(0)))
	if !strings.Contains(fmt.Sprint(err), "unreachable") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	with := func(change func(*wasm.Module)) *wasm.Module {
		m := module(code{}.I64(0))
		change(m)
		return m
	}
	try := slices.Clip(code{}.Op(wasm.Try, wasm.Void))
	for want, m := range map[string]*wasm.Module{
		"an operand is exnref; it must be v128": module(null.Op(wasm.I32x4Extract, 0).Op(wasm.I64ExtendU)),
		"an operand is v128; it must be exnref": module(zero(nil, wasm.V128).Op(wasm.ThrowRef)),
		"an operand is missing":                 module(code{}.Op(wasm.Throw, 0), wasm.I32),
		"a block leaves more than []":           module(try.I32(1).Op(wasm.End).I64(0)),
		"must name their type":                  module(slices.Concat(null, null).I32(0).Op(wasm.Select).Op(wasm.ThrowRef)),
		"a select names no type":                module(code{}.Op(wasm.Unreachable).Op(wasm.SelectTyped, 0)),
		"it must be a reference":                module(code{}.I32(0).Op(wasm.RefIsNull).Op(wasm.I64ExtendU)),
		"gives [i32] to a label that takes":     module(code{}.TryTable(void, wasm.Clause{}).Op(wasm.End).I64(0), wasm.I32),
		"there is no tag 1":                     module(code{}.TryTable(void, wasm.Clause{Tag: 1}).Op(wasm.End).I64(0)),
		"there is no label 1":                   module(try.Op(wasm.Delegate, 1).I64(0)),
		"a catch has no try":                    module(try.Op(wasm.CatchAll).Op(wasm.Catch, 0).Op(wasm.End).I64(0)),
		"a delegate has no try":                 module(try.Op(wasm.CatchAll).Op(wasm.Delegate, 0).I64(0)),
		"a rethrow names no catch":              module(try.Op(wasm.Rethrow, 0).Op(wasm.End).I64(0)),
		"1001 catches in a try_table":           module(code{}.TryTable(void, make([]wasm.Clause, 1001)...).Op(wasm.End).I64(0)),
		"may carry only numbers":                module(code{}.I64(0), wasm.FuncRef),
		"carries 68 bytes; the most is 64":      module(code{}.I64(0), slices.Repeat(types{wasm.I32}, 17)...),
		"carries 16 bytes; the most is 12":      module(null.Op(wasm.ThrowRef), wasm.I64, wasm.F64),
		"a tag's type has results":              with(func(m *wasm.Module) { m.Tags[0] = m.Funcs[0].Type }),
		"1001 tags":                             with(func(m *wasm.Module) { m.Tags = make([]uint32, 1001) }),
		"tables of exceptions":                  with(func(m *wasm.Module) { m.Tables = []wasm.Table{{Type: wasm.ExnRef}} }),
		"global 0 is not of type exnref":        with(func(m *wasm.Module) { m.AddGlobal(wasm.ExnRef, code{}.I32(0)) }),
		`"run" is exported twice`:               with(func(m *wasm.Module) { m.Exports[1].Name = "run" }),
		"two function types differ only": with(func(m *wasm.Module) {
			m.Types = append(m.Types, wasm.Signature("v:"), wasm.FuncType{Params: types{wasm.ExnRef}})
		}),
	} {
		if _, err := lowered(m); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The engine's validator accepts each instruction with the type that our table gives it.
func TestSignatures(t *testing.T) {
	engine, checked := plainEngine(t), 0
	for at := range 3 << 8 {
		op := wasm.Opcode([]int{0, 0xfc00, 0xfd00}[at>>8] | at&0xff)
		signature := op.Type()
		if signature == nil || slices.Contains(unassigned, op) {
			continue
		}
		var body code
		for i := range signature.Params {
			body = body.Op(wasm.LocalGet, uint32(i))
		}
		for in := range append(code{}.Op(op), make([]byte, 16)...).All() {
			body = append(body, in.Bytes...)
			break
		}
		m := &wasm.Module{
			Memory: &wasm.Limits{}, Tables: []wasm.Table{{Type: wasm.FuncRef}},
			Data: []wasm.Data{{Mode: wasm.Passive}}, Elements: []wasm.Element{{Mode: wasm.Passive, Type: wasm.FuncRef}},
		}
		m.AddFunc(*signature, body)
		if _, err := engine.CompileModule(t.Context(), m.Encode()); err != nil {
			t.Errorf("%#x: %v", op, err)
		}
		checked++
	}
	if checked != 174+236 { // scalar and vector
		t.Errorf("%d instructions were checked", checked)
	}
}

// unassigned are the numbers among the vector instructions that name none.
var unassigned = []wasm.Opcode{
	0xfd9a, 0xfda2, 0xfda5, 0xfda6, 0xfdaf, 0xfdb0, 0xfdb2, 0xfdb3, 0xfdb4, 0xfdbb,
	0xfdc2, 0xfdc5, 0xfdc6, 0xfdcf, 0xfdd0, 0xfdd2, 0xfdd3, 0xfdd4, 0xfde2, 0xfdee,
}

func TestOnlyCallsThatMayThrowAreLookedAfter(t *testing.T) {
	m := module(code{}.Op(wasm.Throw, 0))
	quiet := m.AddFunc(wasm.Signature(":i"), code{}.I32(0))
	hidden := m.AddFunc(wasm.Signature(":i"), code{}.Op(wasm.Throw, 0))
	m.Tables = []wasm.Table{{Type: wasm.FuncRef, Limits: wasm.Limits{Min: 2}}}
	m.Elements = []wasm.Element{{Type: wasm.FuncRef, Items: []uint32{0, quiet}}}
	m.Types = append(m.Types, wasm.Signature(":I"))
	g := findThrowers(m)
	for name, c := range map[string]struct {
		call wasm.Instruction
		want bool
	}{
		"a thrower":                           {wasm.Instruction{Op: wasm.Call, Index: hidden}, true},
		"a quiet function":                    {wasm.Instruction{Op: wasm.Call, Index: quiet}, false},
		"a twin of a thrower's type":          {wasm.Instruction{Op: wasm.CallIndirect, Index: uint32(len(m.Types) - 1)}, true},
		"a type whose thrower is in no table": {wasm.Instruction{Op: wasm.CallIndirect, Index: m.Funcs[quiet].Type}, false},
	} {
		if got := g.mayThrow(&c.call); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestGrowthIsBounded(t *testing.T) {
	const n = 3000
	try := slices.Clip(code{}.Op(wasm.Try, wasm.Void))
	for name, body := range map[string]code{
		"calls":        slices.Repeat(code{}.Op(wasm.Call, 0).Op(wasm.Drop), n),
		"clauses":      slices.Concat(try, code{}.TryTable(void, make([]wasm.Clause, 1000)...).Op(wasm.End).Op(wasm.End)),
		"nested tries": slices.Concat(slices.Repeat(try, n), slices.Repeat(code{}.Op(wasm.End), n)),
		"rethrows":     slices.Concat(slices.Repeat(try.Op(wasm.CatchAll), n), slices.Repeat(code{}.Op(wasm.Rethrow, 0).Op(wasm.End), n)),
	} {
		m, err := lowered(module(body.Op(wasm.Throw, 0)))
		if err != nil || len(m.Funcs[0].Body) > 10*len(body) {
			t.Errorf("%s: %d bytes became %d: %v", name, len(body), len(m.Funcs[0].Body), err)
		}
	}
}
