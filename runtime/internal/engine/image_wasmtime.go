//go:build wasmtime

package engine

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// wasmtimeImage copies its data into each instance. wasmtime shares only the
// data that a module was compiled with.
type wasmtimeImage struct {
	*wasmtimeModule
	pages uint32
	data  []wasm.Data
}

func (m *wasmtimeModule) WithMemory(pages uint32, data []wasm.Data) Module {
	return &wasmtimeImage{m, pages, data}
}

func (m *wasmtimeImage) Instantiate(host Host, maxMemory int) (Instance, error) {
	instance, err := m.wasmtimeModule.Instantiate(host, maxMemory)
	if err != nil {
		return nil, err
	}
	i := instance.(*wasmtimeInstance)
	if _, err := i.memory.Grow(i.store, uint64(m.pages)-i.memory.Size(i.store)); err != nil {
		i.Close()
		return nil, errImage
	}
	memory := i.Memory()
	for _, segment := range m.data {
		copy(memory[segment.Offset:], segment.Bytes)
	}
	return i, nil
}

func (*wasmtimeImage) Close() error { return nil }
