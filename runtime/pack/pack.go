// Package pack turns WebAssembly modules into cartridges' components and programs.
//
// Its output is a function of its input, so one source gives one digest.
package pack

import (
	"context"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/gowasm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// goSpan keeps selectors short, since Go's table holds every function.
const goSpan = 64

// Component turns a core module that has the exports of the orion:plugin@1.0.0
// world into a component with no imports.
//
// If the module has a start function or an _initialize, they are run here, once,
// and the state that they leave becomes the component's initial state. Imports
// of WASI are replaced by functions that give nothing away: output is dropped,
// there are no files, and time and randomness repeat in every instance.
//
// A module that Go compiled is also rewritten to run faster and start sooner.
func Component(ctx context.Context, module []byte) ([]byte, error) {
	return makeComponent(ctx, module, func(m *wasm.Module) {
		if gowasm.IsGo(m) {
			gowasm.RewriteJumps(m)
			m.DropTable(goSpan)
		}
		m.DropUnreachable()
	})
}

// PlainComponent is [Component] with the compiler's code left as it is, to
// compare with. The two give the same results.
func PlainComponent(ctx context.Context, module []byte) ([]byte, error) {
	return makeComponent(ctx, module, func(*wasm.Module) {})
}

func makeComponent(ctx context.Context, module []byte, improve func(*wasm.Module)) ([]byte, error) {
	m, err := wasm.Decode(module)
	if err != nil {
		return nil, err
	}
	if err := component.Conventional(m).Check(m); err != nil {
		return nil, err
	}
	if err := preinitialize(ctx, m); err != nil {
		return nil, err
	}
	if err := replaceImports(m); err != nil {
		return nil, err
	}
	improve(m)
	return component.Wrap(m)
}

// Program returns a WASI command without its custom sections, which hold
// debugging information and the author's paths. One that Go compiled is also
// rewritten to do the same for less fuel.
func Program(_ context.Context, module []byte) ([]byte, error) {
	m, err := wasm.Decode(module)
	if err != nil {
		return nil, err
	}
	if err := m.Require("_start", ":"); err != nil {
		return nil, fmt.Errorf("%w; a program is a WASI preview 1 command", err)
	}
	if gowasm.IsGo(m) {
		gowasm.RewriteJumps(m)
	}
	return m.Encode(), nil
}
