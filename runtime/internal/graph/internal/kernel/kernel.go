// Package kernel holds the executor's arithmetic. Every function gives the same
// bits on every processor, apart from which NaN a NaN is.
//
// The portable Set defines each result. The others run the same operations in
// the same order, one element to a vector lane.
package kernel

//go:generate go run ./gen

import (
	"fmt"
	"strings"
	"unsafe"
)

// Slack is how many elements past their end the buffers of Convolve, Interleave
// and Deinterleave must have, so that a last vector can be moved whole.
const Slack = 16

// Set is the kernels for one instruction set.
type Set struct {
	Name string
	// lanes is the number of output channels in a vector.
	lanes int
	// The rest may be missing, and then the portable twin runs.
	floats, integers tiles
	converters
	funcs                                  *[funcCount]vectorFunc
	interleave, interleaveI8, deinterleave transposeFunc
	moments                                func(m moments, xs *float32, n int, origin float64) moments
}

// tiles are indexed by the vectors in a block, less one. single is dense, for one cell.
type tiles struct{ dense, depthwise, single [blockVectors]tile }

// Portable runs anywhere.
var Portable = &Set{Name: "portable", lanes: 1}

// Available lists the sets that this processor runs, fastest first.
func Available() []*Set { return append(native(), Portable) }

// Choose returns the set of that name, or the fastest if name is empty.
func Choose(name string) (*Set, error) {
	var names []string
	for _, s := range Available() {
		if name == "" || strings.EqualFold(name, s.Name) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("this processor has no kernel %q; use %s", name, strings.Join(names, " or "))
}

// Aligned returns n zeros that start on a cache line.
func Aligned(n int) []float32 {
	const line = 64
	buffer := make([]float32, n+line/4)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0]))%line) / 4
	return buffer[skip : skip+n : skip+n]
}
