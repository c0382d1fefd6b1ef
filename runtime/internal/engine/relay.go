package engine

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// wazero makes a native stack for each function that the host looks up in each
// instance, and grows it by copying. For a short call in a fresh instance, that
// is most of the garbage. So such calls go through a relay: a long-lived
// instance that only calls the function reference that it is given, and whose
// stack, which no guest can read, is used again.

// relayed are the types of a component's exports. A program's start is not
// among them, so a stranger's code always begins on a new stack.
var relayed = [...]wasm.FuncType{wasm.Signature("iiii:i"), wasm.Signature("i:")}

// A relay has a function for each relayed type, which takes the reference first.
type relay [len(relayed)]api.Function

type relayPool struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	idle     sync.Pool
}

func relayModule() *wasm.Module {
	m := &wasm.Module{Tables: []wasm.Table{{Type: wasm.FuncRef, Limits: wasm.Limits{Min: 1}}}}
	for kind, t := range relayed {
		body := wasm.Code{}.I32(0).Op(wasm.LocalGet, 0).Op(wasm.TableSet, 0)
		for param := range t.Params {
			body = body.Op(wasm.LocalGet, uint32(1+param))
		}
		body = body.I32(0).Op(wasm.CallIndirect, m.AddType(t), 0)
		own := wasm.FuncType{Params: append([]wasm.ValueType{wasm.FuncRef}, t.Params...), Results: t.Results}
		m.Exports = append(m.Exports, wasm.Export{Name: strconv.Itoa(kind), Index: m.AddFunc(own, body)})
	}
	return m
}

// exportReferences turns each exported function of a relayed type into a global
// that refers to it. It returns their places in relayed, by name.
func exportReferences(m *wasm.Module) map[string]int {
	kinds := map[string]int{}
	for i, export := range m.Exports {
		if export.Kind != wasm.KindFunc {
			continue
		}
		if kind := slices.IndexFunc(relayed[:], m.TypeOf(export.Index).Equal); kind >= 0 {
			kinds[export.Name] = kind
			m.Exports[i].Kind, m.Exports[i].Index = wasm.KindGlobal, m.AddGlobal(wasm.FuncRef, wasm.Code{}.Op(wasm.RefFunc, export.Index))
		}
	}
	return kinds
}

// call calls the reference that is first on the stack, and leaves the result there.
func (p *relayPool) call(ctx context.Context, kind int, stack []uint64) error {
	r, ok := p.idle.Get().(*relay)
	if !ok {
		instance, err := p.runtime.InstantiateModule(ctx, p.compiled, anonymous)
		if err != nil {
			return err
		}
		r = new(relay)
		for kind := range r {
			r[kind] = instance.ExportedFunction(strconv.Itoa(kind))
		}
		runtime.AddCleanup(r, func(instance api.Module) { _ = instance.Close(context.Background()) }, instance) // It has no files to fail on.
	}
	err := r[kind].CallWithStack(ctx, stack)
	if err == nil { // A guest that failed may have grown the stack to its limit.
		p.idle.Put(r)
	}
	return err
}
