package engine

import (
	"errors"
	"fmt"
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
		errors.New("compile function 3/7: ssa->machine code: too large"),
		fmt.Errorf("compilationcache: error mmapping executable (len=9): %v", syscall.ENOMEM), //nolint:errorlint // as wazero writes it
	} {
		if err := e.(*wazeroEngine).blame(t.Context(), fault); errors.As(err, new(InvalidError)) {
			t.Errorf("the module is blamed for %v", fault)
		}
	}
}
