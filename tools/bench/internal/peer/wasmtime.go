//go:build bench

package peer

// wasmtime-go links these, but does not offer them.

/*
#include <stddef.h>
void *wasmtime_pooling_allocation_config_new(void);
void wasmtime_pooling_allocation_config_linear_memory_keep_resident_set(void *, size_t);
void wasmtime_pooling_allocation_config_table_keep_resident_set(void *, size_t);
void wasmtime_pooling_allocation_strategy_set(void *, const void *);
*/
import "C"

import (
	"reflect"
	"time"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// usePool gives wasmtime the pooling allocator, with upstream's settings.
func usePool(config *wasmtime.Config) {
	pool := C.wasmtime_pooling_allocation_config_new()
	C.wasmtime_pooling_allocation_config_linear_memory_keep_resident_set(pool, 1<<20)
	C.wasmtime_pooling_allocation_config_table_keep_resident_set(pool, 1<<16)
	C.wasmtime_pooling_allocation_strategy_set(reflect.ValueOf(config).Elem().Field(0).UnsafePointer(), pool)
}

// Wasmtime counts only the time inside wasmtime: making the instance, its
// three calls, and dropping it.
func Wasmtime(core []byte, pooled bool, clock func() time.Duration) func(function string, input []byte) ([]byte, time.Duration) {
	config := wasmtime.NewConfig()
	config.SetConsumeFuel(true)
	if pooled {
		usePool(config)
	}
	engine := wasmtime.NewEngineWithConfig(config)
	module := bench.Must(wasmtime.NewModule(engine, core))
	return func(function string, input []byte) (output []byte, took time.Duration) {
		timed := func(step func()) {
			start := clock()
			step()
			took += clock() - start
		}
		var store *wasmtime.Store
		var instance *wasmtime.Instance
		timed(func() {
			store = wasmtime.NewStore(engine)
			bench.Check(store.SetFuel(100_000_000_000))
			instance = bench.Must(wasmtime.NewInstance(store, module, nil))
		})
		export := func(name string) func(a, b, c, d uint32) uint32 {
			function := instance.GetFunc(store, name)
			return func(a, b, c, d uint32) (result uint32) {
				timed(func() {
					result = uint32(bench.Must(function.Call(store, int32(a), int32(b), int32(c), int32(d))).(int32))
				})
				return result
			}
		}
		memory := instance.GetExport(store, "memory").Memory()
		output = Invoke(function, input, func() []byte { return memory.UnsafeData(store) }, export)
		timed(store.Close)
		return output, took
	}
}
