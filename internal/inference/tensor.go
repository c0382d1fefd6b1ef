package inference

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// Tensor is an input or output of a graph. In JSON its data is base64.
type Tensor struct {
	Name  string `json:"name"`
	DType string `json:"dtype"` // such as "i8" or "f32"
	Shape []int  `json:"shape"`
	// Data is row-major and little-endian.
	Data []byte `json:"data"`
}

// NPY returns the tensor as a file that numpy.load reads.
func (t Tensor) NPY() []byte {
	descr := "|b1"
	if t.DType != "bool" {
		var kind rune
		var bits int
		_, _ = fmt.Sscanf(t.DType, "%c%d", &kind, &bits) // Every other type that a manifest allows is so named.
		descr = fmt.Sprintf("<%c%d", kind, bits/8)
	}
	var shape strings.Builder
	for _, size := range t.Shape {
		fmt.Fprintf(&shape, "%d,", size)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, &shape)

	const magic = "\x93NUMPY\x01\x00"
	header += strings.Repeat(" ", 63-(len(magic)+2+len(header))%64) + "\n" // The data starts at a multiple of 64.
	file := binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header)))
	return append(append(file, header...), t.Data...)
}
