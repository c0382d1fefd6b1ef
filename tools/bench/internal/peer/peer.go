//go:build bench

// Package peer calls a cartridge without the sandbox, for benchmarks to compare with.
package peer

import (
	"bytes"
	"encoding/binary"
)

// CoreOf returns the core module, which is the first section of our components.
func CoreOf(component []byte) []byte {
	const preambleAndID = 9
	size, width := binary.Uvarint(component[preambleAndID:])
	return component[preambleAndID+width:][:size]
}

// Invoke goes through the canonical ABI, and returns the output or the error's code.
func Invoke(function string, input []byte, memory func() []byte, export func(name string) func(a, b, c, d uint32) uint32) []byte {
	realloc, invoke := export("cabi_realloc"), export("orion:plugin/functions@1.0.0#invoke")
	lower := func(text []byte) uint32 {
		address := realloc(0, 0, 1, uint32(len(text)))
		copy(memory()[address:], text)
		return address
	}
	area := invoke(lower([]byte(function)), uint32(len(function)), lower(input), uint32(len(input)))
	address, length := binary.LittleEndian.Uint32(memory()[area+4:]), binary.LittleEndian.Uint32(memory()[area+8:])
	return bytes.Clone(memory()[address:][:length])
}
