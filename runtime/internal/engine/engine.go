// Package engine puts wazero and wasmtime behind one small interface.
//
// It knows nothing of ceilings. Those are written into a module before it gets here.
package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Options configure an engine.
type Options struct {
	// Name is "wazero", "wasmtime", or empty for the first.
	Name string

	// CacheDir keeps compiled code between runs, unless it is empty.
	CacheDir string

	// CacheBytes bounds what is kept there.
	CacheBytes int64

	// KeepResidentBytes is the largest memory that is pooled after
	// use. A larger one goes back to the operating system.
	KeepResidentBytes int

	// Imports are the functions that modules may import.
	Imports []Import
}

// Import declares a host function, which has integer parameters and at most one result.
type Import struct {
	Module, Name string
	Type         wasm.FuncType
}

// Host serves one instance's calls to imports, by their place in [Options].
// An error stops the guest.
type Host func(function int, args []uint64) (uint64, error)

// Engine compiles modules. It and they are safe for concurrent use.
type Engine interface {
	// Compile validates a module that exports its memory and has no start
	// function, and may change it. A fault of the module is an [InvalidError].
	Compile(ctx context.Context, m *wasm.Module) (Module, error)
	Close() error
}

type Module interface {
	// Instantiate makes an instance whose memory will not grow past maxMemory.
	Instantiate(host Host, maxMemory int) (Instance, error)

	// WithMemory returns the same code, whose instances start with that many pages
	// holding data. The module must have no data of its own, and no more pages.
	// Closing the result leaves the code open.
	WithMemory(pages uint32, data []wasm.Data) Module

	Close() error
}

type Instance interface {
	// Call calls an export with i32 parameters, and returns its result if it has
	// one. Only a [Trap] is the guest's own crash.
	Call(name string, args ...uint32) (uint64, error)

	// Memory is valid until the guest next runs.
	Memory() []byte

	// Global returns an exported global of a number type.
	Global(name string) Global

	Close()
}

// Global holds the bits of a number.
type Global interface {
	Get() uint64
	Set(uint64)
}

// InvalidError says that a module is not valid WebAssembly. A valid module that
// an engine fails to compile gives another error, since the next engine may succeed.
type InvalidError struct{ error }

// Trap is a crash that WebAssembly defines, and so is the same on every engine.
type Trap struct{ error }

// ErrUncaught is the trap of a guest that let an exception out.
var ErrUncaught = Trap{errors.New("an exception was thrown and not caught")}

// StackError says that the engine ran out of native stack, of which it had at least Bytes.
type StackError struct{ Bytes int }

func (e StackError) Error() string {
	return fmt.Sprintf("the engine used up its own %d MiB of stack", e.Bytes>>20)
}

// New starts an engine. Where it cannot compile, the error wraps [ErrUnfit].
func New(options Options) (Engine, error) {
	switch options.Name {
	case "", "wazero":
		return newWazero(options)
	case "wasmtime":
		return newWasmtime(options)
	default:
		return nil, fmt.Errorf("engine is %q; it must be wazero or wasmtime", options.Name)
	}
}
