package vm

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// WithMemory returns the same code, whose instances start with that many pages
// holding data, which must lie within them. m must have no data of its own, and
// no more pages. Closing the result leaves m open.
func (m *Module) WithMemory(pages uint32, data []wasm.Data) *Module {
	with := *m
	with.compiled, with.memory.Min = m.compiled.WithMemory(pages, data), pages
	return &with
}
