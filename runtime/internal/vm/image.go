package vm

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/meter"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Unstarted is an interpreter, with its first memory apart from its code.
type Unstarted struct {
	// Module has no data, so that it is compiled once for the start and for the seats.
	Module *wasm.Module
	Pages  uint32
	Data   []wasm.Data
}

// ImageOnce is [Machine.CompileOnce] for a module that is never compiled, and only holds
// the memory of a started runtime. That is the same on every engine, so they share it.
func (m *Machine) ImageOnce(ctx context.Context, key string, start func() (*wasm.Module, error)) (*wasm.Module, error) {
	name := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d image %s", meter.Version, key)))
	if image := m.readMetered(name); image != nil {
		return image, nil
	}
	defer m.takeTurn(ctx, name)()
	if image := m.readMetered(name); image != nil {
		return image, nil
	}
	image, err := start()
	if err == nil {
		m.writeMetered(name, image.Encode())
	}
	return image, err
}

// WithMemory returns the same code, whose instances start with that many pages
// holding data, which must lie within them. m must have no data of its own, and
// no more pages. Closing the result leaves m open.
func (m *Module) WithMemory(pages uint32, data []wasm.Data) *Module {
	with := *m
	with.compiled, with.memory.Min = m.compiled.WithMemory(pages, data), pages
	return &with
}
