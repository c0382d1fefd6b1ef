package component

import (
	"os"
	"reflect"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// reactor.wasm is what `wasm-tools component new` makes of testdata/reactor.wat:
// a nested shim, and a second module that calls _initialize.
func toolchains(t testing.TB) []byte {
	binary, err := os.ReadFile("testdata/reactor.wasm")
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func TestReadFollowsTheCanonSection(t *testing.T) {
	m, got, err := Read(toolchains(t))
	want := Binding{MemoryExport, ReallocExport, InvokeExport, PostReturnExport, []string{InitializeExport}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}

	wrapped, err := Wrap(m)
	if err != nil {
		t.Fatal(err)
	}
	want.Initialize = nil
	if _, got, err := Read(wrapped); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("wrapped again, got %+v, %v; want %+v", got, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(toolchains(f))
	f.Fuzz(func(t *testing.T, binary []byte) {
		m, binding, err := Read(binary)
		if err != nil {
			return
		}
		if _, ok := m.Exported(binding.Invoke, wasm.KindFunc); !ok || len(m.Imports) > 0 {
			t.Fatalf("accepted %+v in a module that imports %v", binding, m.Imports)
		}
	})
}
