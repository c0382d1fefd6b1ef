package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func TestOnlyAnInvalidModuleIsBlamedForFailingToCompile(t *testing.T) {
	e, err := newWazero(Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}}
	m.AddFunc(wasm.FuncType{}, wasm.Code{}.Op(wasm.Drop))
	if _, err := e.Compile(t.Context(), m); !errors.As(err, new(InvalidError)) {
		t.Errorf("an invalid module: %v", err)
	}
	for _, fault := range []error{
		syscall.ENOMEM,
		errors.New("words that a later wazero may choose"),
		errors.New("compile function 3/7: ssa->machine code: too large"),
		fmt.Errorf("compilationcache: error mmapping executable (len=9): %v", syscall.ENOMEM), //nolint:errorlint // as wazero writes it
	} {
		if err := e.(*wazeroEngine).blame(t.Context(), relayModule().Encode(), fault); errors.As(err, new(InvalidError)) || strings.Contains(err.Error(), "damaged") {
			t.Errorf("the module is blamed for %v", fault)
		}
	}
}

// running returns a module whose export "run" has that body.
func running(body wasm.Code) *wasm.Module {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}}
	m.Exports = []wasm.Export{{Name: "run", Index: m.AddFunc(wasm.FuncType{}, body)}}
	return m
}

func TestWazeroStillWordsItsFailuresAsWeExpect(t *testing.T) {
	e, err := newWazero(Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for name, c := range map[string]struct {
		body wasm.Code
		want any
	}{
		"unreachable":       {wasm.Code{}.Op(wasm.Unreachable), new(Trap)},
		"division by zero":  {wasm.Code{}.I32(1).I32(0).Op(wasm.I32DivU).Op(wasm.Drop), new(Trap)},
		"a wild load":       {wasm.Code{}.I32(-1).Op(wasm.I32Load, 0, 0).Op(wasm.Drop), new(Trap)},
		"endless recursion": {wasm.Code{}.Op(wasm.Call, 0), new(StackError)},
	} {
		module, err := e.Compile(t.Context(), running(c.body))
		if err != nil {
			t.Fatal(err)
		}
		instance, err := module.Instantiate(nil, wasm.PageBytes)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := instance.Call("run"); !errors.As(err, c.want) {
			t.Errorf("%s: got %v, want a %T", name, err, c.want)
		}
		instance.Close()
	}
}

func TestWazeroStillWordsADamagedCacheAsWeExpect(t *testing.T) {
	dir := t.TempDir()
	start := func() error {
		e, err := newWazero(Options{CacheDir: dir, CacheBytes: 1 << 30})
		if err != nil {
			return err
		}
		return e.Close()
	}
	err := start()
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil || len(files) == 0 {
		t.Fatalf("the cache holds %q, %v", files, err)
	}
	for _, file := range files {
		if err := os.Truncate(file, 3); err != nil {
			t.Fatal(err)
		}
	}
	if err := start(); !strings.Contains(fmt.Sprint(err), "compiled code is damaged; delete "+dir) {
		t.Errorf("got %v", err)
	}
}
