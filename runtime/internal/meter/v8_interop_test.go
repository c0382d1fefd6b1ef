//go:build interop

package meter_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// V8 runs the older encoding itself, which neither of our engines does. They must agree with it, and on the fuel.
func TestInteropLegacyExceptionsAgreeWithV8(t *testing.T) {
	dir, node := t.TempDir(), exec.Command("node", "testdata/run.mjs")
	var modules [][]byte
	for seed := range uint64(60) {
		m := generate(randomBytes(1000+seed), false, legacyTries)
		m.Exports = append(m.Exports, wasm.Export{Name: "memory", Kind: wasm.KindMemory})
		file := filepath.Join(dir, fmt.Sprint(seed))
		if err := os.WriteFile(file, m.Encode(), 0o600); err != nil {
			t.Fatal(err)
		}
		modules, node.Args = append(modules, m.Encode()), append(node.Args, file)
	}
	output, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	onWazero, onWasmtime := newMachine(t), must(vm.New(engine.Options{Name: "wasmtime"}))
	t.Cleanup(func() { onWasmtime.Close() })
	for i, want := range strings.SplitAfter(string(output), "\n")[:len(modules)] {
		first, fuel := outcome(t, onWazero, modules[i])
		second, otherFuel := outcome(t, onWasmtime, modules[i])
		if first != want || second != want || fuel != otherFuel {
			t.Errorf("module %d: wazero gave %q for %d, wasmtime %q for %d; want %q", i, first, fuel, second, otherFuel, want)
		}
	}
}

func outcome(t *testing.T, machine *vm.Machine, binary []byte) (line string, fuel int64) {
	guest, value, err := runMetered(t, machine, binary)
	result := fmt.Sprint(uint32(value))
	if errors.Is(err, engine.ErrUncaught) {
		result = "uncaught"
	} else if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s %x\n", result, sha256.Sum256(guest.Memory())), guest.Used()
}
