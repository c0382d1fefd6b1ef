//go:build bench

package main

import (
	"context"
	"errors"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
	"github.com/rung-ladder/rung/tools/bench/internal/peer"
)

// nothing is refused as soon as the guest has read it.
var nothing = request{"tb.ants.nothing", []byte("{}")}

func timed(call func(context.Context, string, []byte) ([]byte, error), r request) ([]byte, time.Duration) {
	start := time.Now()
	output, err := call(context.Background(), r.function, r.input)
	took := time.Since(start)
	if refusal, ok := errors.AsType[*sandbox.Error](err); ok && refusal.Refused() {
		return []byte(refusal.Code), took
	}
	return bench.Must(output, err), took
}

func sandboxed(loaded *sandbox.Component) host {
	return func(r request) ([]byte, time.Duration) { return timed(loaded.Call, r) }
}

// guarded times a call alone, on an instance that an empty call has made.
func guarded(loaded *sandbox.Component) host {
	return func(r request) ([]byte, time.Duration) {
		instance := loaded.Instance()
		defer instance.Close()
		timed(instance.Call, nothing)
		return timed(instance.Call, r)
	}
}

// invokeOnWazero keeps in functions those that it looks up, since each comes with a new stack.
func invokeOnWazero(r request, instance api.Module, functions map[string]api.Function) []byte {
	export := func(name string) func(a, b, c, d uint32) uint32 {
		if functions[name] == nil {
			functions[name] = instance.ExportedFunction(name)
		}
		function := functions[name]
		return func(a, b, c, d uint32) uint32 {
			return uint32(bench.Must(function.Call(context.Background(), uint64(a), uint64(b), uint64(c), uint64(d)))[0])
		}
	}
	memory := func() []byte {
		all, _ := instance.Memory().Read(0, instance.Memory().Size())
		return all
	}
	return peer.Invoke(r.function, r.input, memory, export)
}

func stock(module []byte) host {
	ctx := context.Background()
	engine := wazero.NewRuntime(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, engine)
	compiled := bench.Must(engine.CompileModule(ctx, module))
	return func(r request) ([]byte, time.Duration) {
		start := time.Now()
		instance := bench.Must(engine.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithStartFunctions("_initialize")))
		output := invokeOnWazero(r, instance, map[string]api.Function{})
		bench.Check(instance.Close(ctx))
		return output, time.Since(start)
	}
}

// unguarded is [guarded] with no fuel, no ceilings and no check of the output.
func unguarded(core []byte) host {
	ctx := context.Background()
	engine := wazero.NewRuntime(ctx)
	compiled := bench.Must(engine.CompileModule(ctx, core))
	memory := &residentMemory{make([]byte, 0, 64<<20)}
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory }))
	return func(r request) ([]byte, time.Duration) {
		instance := bench.Must(engine.InstantiateModule(ctx, compiled, wazero.NewModuleConfig()))
		defer instance.Close(ctx)
		functions := map[string]api.Function{}
		invokeOnWazero(nothing, instance, functions)
		start := time.Now()
		output := invokeOnWazero(r, instance, functions)
		return output, time.Since(start)
	}
}

type residentMemory struct{ bytes []byte }

func (m *residentMemory) Reallocate(size uint64) []byte {
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *residentMemory) Free() { clear(m.bytes) }

func wasmtimeHost(core []byte, pooled bool) host {
	start := time.Now()
	call := peer.Wasmtime(core, pooled, func() time.Duration { return time.Since(start) })
	return func(r request) ([]byte, time.Duration) { return call(r.function, r.input) }
}
