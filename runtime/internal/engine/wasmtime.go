//go:build wasmtime

package engine

// #include <stdint.h>
// void wasmtime_config_async_stack_size_set(void *, uint64_t);
import "C"

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// nativeStackBytes is above any nominal stack that a guest is allowed, and
// below the 8 MiB of the threads that cgo runs on.
const nativeStackBytes = 7 << 20

type wasmtimeEngine struct {
	engine *wasmtime.Engine
	linker *wasmtime.Linker
}

func newWasmtime(options Options) (Engine, error) {
	config := wasmtime.NewConfig()
	setStack(config)
	config.SetWasmRelaxedSIMD(false)
	config.SetWasmThreads(false)
	config.SetWasmMultiMemory(false)
	if options.CacheDir != "" {
		if err := useCache(config, options.CacheDir, options.CacheBytes); err != nil {
			return nil, fmt.Errorf("cache_dir: %w", err)
		}
	}
	e := &wasmtimeEngine{engine: wasmtime.NewEngineWithConfig(config)}
	e.linker = wasmtime.NewLinker(e.engine)
	for index, i := range options.Imports {
		t := wasmtime.NewFuncType(wasmtimeTypes(i.Type.Params), wasmtimeTypes(i.Type.Results))
		if err := e.linker.FuncNew(i.Module, i.Name, t, wasmtimeImport(index, i.Type)); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	// Compiling anything shows whether memory can be made executable.
	probe, err := wasmtime.NewModule(e.engine, relayModule().Encode())
	if err != nil {
		return nil, errors.Join(noExecutableMemory(err), e.Close())
	}
	probe.Close()
	return e, nil
}

// setStack must also raise the size of asynchronous stacks, though none is
// used. wasmtime-go links that setting but does not offer it.
func setStack(config *wasmtime.Config) {
	C.wasmtime_config_async_stack_size_set(reflect.ValueOf(config).Elem().FieldByName("_ptr").UnsafePointer(), 2*nativeStackBytes)
	config.SetMaxWasmStack(nativeStackBytes)
}

// useCache names the folder in a settings file, the only way that wasmtime takes it.
func useCache(config *wasmtime.Config, dir string, maxBytes int64) error {
	dir, err := filepath.Abs(filepath.Join(dir, "wasmtime"))
	if err != nil {
		return err
	}
	settings, err := os.CreateTemp("", "rung-wasmtime-*.toml")
	if err != nil {
		return err
	}
	defer os.Remove(settings.Name())
	_, err = fmt.Fprintf(settings, "[cache]\ndirectory = %q\nfiles-total-size-soft-limit = \"%d\"\n", dir, maxBytes)
	if err = errors.Join(err, settings.Close()); err != nil {
		return err
	}
	return config.CacheConfigLoad(settings.Name())
}

func wasmtimeTypes(types []wasm.ValueType) (converted []*wasmtime.ValType) {
	kinds := map[wasm.ValueType]wasmtime.ValKind{
		wasm.I32: wasmtime.KindI32, wasm.I64: wasmtime.KindI64, wasm.F32: wasmtime.KindF32, wasm.F64: wasmtime.KindF64,
	}
	for _, t := range types {
		converted = append(converted, wasmtime.NewValType(kinds[t]))
	}
	return converted
}

func toBits(value any) uint64 {
	switch value := value.(type) {
	case int32:
		return uint64(uint32(value))
	case int64:
		return uint64(value)
	case float32:
		return uint64(math.Float32bits(value))
	case float64:
		return math.Float64bits(value)
	default:
		return 0
	}
}

func fromBits(t wasm.ValueType, bits uint64) wasmtime.Val {
	switch t {
	case wasm.I32:
		return wasmtime.ValI32(int32(bits))
	case wasm.I64:
		return wasmtime.ValI64(int64(bits))
	case wasm.F32:
		return wasmtime.ValF32(math.Float32frombits(uint32(bits)))
	default:
		return wasmtime.ValF64(math.Float64frombits(bits))
	}
}

func wasmtimeImport(index int, t wasm.FuncType) func(*wasmtime.Caller, []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
	return func(caller *wasmtime.Caller, values []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
		args := make([]uint64, len(values))
		for i, value := range values {
			args[i] = toBits(value.Get())
		}
		result, err := caller.Data().(Host)(index, args)
		if err != nil {
			return nil, wasmtime.NewTrap(err.Error())
		}
		if len(t.Results) == 0 {
			return nil, nil
		}
		return []wasmtime.Val{fromBits(t.Results[0], result)}, nil
	}
}

func (e *wasmtimeEngine) Compile(_ context.Context, m *wasm.Module) (Module, error) {
	binary := m.Encode()
	compiled, err := wasmtime.NewModule(e.engine, binary)
	if err != nil {
		if invalid := wasmtime.ModuleValidate(e.engine, binary); invalid != nil {
			return nil, InvalidError{invalid}
		}
		return nil, fmt.Errorf("the compiler failed: %w", err)
	}
	module := &wasmtimeModule{engine: e, compiled: compiled, globals: map[string]wasm.ValueType{}}
	for _, export := range m.Exports {
		switch export.Kind {
		case wasm.KindMemory:
			module.memory = export.Name
		case wasm.KindGlobal:
			module.globals[export.Name] = m.Globals[export.Index].Type
		}
	}
	return module, nil
}

func (e *wasmtimeEngine) Close() error {
	e.linker.Close()
	e.engine.Close()
	return nil
}

type wasmtimeModule struct {
	engine   *wasmtimeEngine
	compiled *wasmtime.Module
	memory   string
	globals  map[string]wasm.ValueType
}

func (m *wasmtimeModule) Instantiate(host Host, maxMemory int) (Instance, error) {
	store := wasmtime.NewStoreWithData(m.engine.engine, host)
	store.Limiter(int64(maxMemory), -1, -1, -1, -1)
	instance, err := m.engine.linker.Instantiate(store, m.compiled)
	if err != nil {
		store.Close()
		return nil, err
	}
	return &wasmtimeInstance{m, store, instance, instance.GetExport(store, m.memory).Memory()}, nil
}

func (m *wasmtimeModule) Close() error {
	m.compiled.Close()
	return nil
}

type wasmtimeInstance struct {
	module   *wasmtimeModule
	store    *wasmtime.Store
	instance *wasmtime.Instance
	memory   *wasmtime.Memory
}

func (i *wasmtimeInstance) Call(name string, args ...uint32) (uint64, error) {
	function := i.instance.GetFunc(i.store, name)
	if function == nil {
		return 0, fmt.Errorf("the module exports no function %q", name)
	}
	values := make([]any, len(args))
	for n, arg := range args {
		values[n] = int32(arg)
	}
	result, err := function.Call(i.store, values...)
	return toBits(result), wasmtimeFailure(err)
}

func wasmtimeFailure(err error) error {
	trap, ok := errors.AsType[*wasmtime.Trap](err)
	switch {
	case !ok || trap.Code() == nil:
		return err
	case *trap.Code() == wasmtime.StackOverflow:
		return StackError{nativeStackBytes}
	default:
		return Trap{err}
	}
}

func (i *wasmtimeInstance) Memory() []byte { return i.memory.UnsafeData(i.store) }

func (i *wasmtimeInstance) Global(name string) Global {
	return wasmtimeGlobal{i.store, i.instance.GetExport(i.store, name).Global(), i.module.globals[name]}
}

func (i *wasmtimeInstance) Close() { i.store.Close() }

type wasmtimeGlobal struct {
	store  *wasmtime.Store
	global *wasmtime.Global
	t      wasm.ValueType
}

func (g wasmtimeGlobal) Get() uint64 { return toBits(g.global.Get(g.store).Get()) }

func (g wasmtimeGlobal) Set(bits uint64) {
	_ = g.global.Set(g.store, fromBits(g.t, bits)) // fails only for another type
}
