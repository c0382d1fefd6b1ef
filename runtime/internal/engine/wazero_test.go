package engine

import (
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func TestAModuleMayBeLoadedFromTheDiskByManyAtOnce(t *testing.T) {
	cache := t.TempDir()
	call := func(e Engine) error {
		m := &wasm.Module{Memory: &wasm.Limits{Min: 1}}
		m.Exports = []wasm.Export{{Name: "run", Index: m.AddFunc(wasm.FuncType{}, nil)}}
		for n := range 300 { // wazero makes code for each type whenever it loads a module.
			m.AddType(wasm.FuncType{Params: slices.Repeat([]wasm.ValueType{wasm.I64}, n)})
		}
		module, err := e.Compile(t.Context(), m)
		if err != nil {
			return err
		}
		defer module.Close()
		instance, err := module.Instantiate(nil, wasm.PageBytes)
		if err != nil {
			return err
		}
		defer instance.Close()
		_, err = instance.Call("run")
		return err
	}
	for range 10 { // The first round fills the cache.
		e, err := newWazero(Options{CacheDir: cache})
		if err != nil {
			t.Fatal(err)
		}
		var callers errgroup.Group
		for range 4 {
			callers.Go(func() error { return call(e) })
		}
		if err := callers.Wait(); err != nil {
			t.Error(err)
		}
		e.Close()
	}
}
