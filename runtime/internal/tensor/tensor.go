// Package tensor is the value that adapters and graphs exchange: a dtype, a
// shape and a row-major buffer.
package tensor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unsafe"
)

// MaxElements is the largest size that Count accepts. Times any element's
// width, it stays far from overflow.
const MaxElements = 1 << 40

// Tensor is a dense row-major array. An empty Shape is a scalar.
type Tensor struct {
	DType DType
	Shape []int
	// Data holds the elements, little-endian. It is aligned for DType, as
	// New, Reset and Of leave it.
	Data []byte
}

// Element is a Go type that a tensor's data can be viewed as. F16 and BF16
// are viewed as uint16.
type Element interface {
	~bool | ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// New returns a tensor of zeros. A shape from outside must pass Count, and be
// charged for, first.
func New(dtype DType, shape ...int) *Tensor {
	t := new(Tensor)
	t.Reset(dtype, shape...)
	return t
}

// Of returns a tensor that shares values, whose width must be dtype's.
func Of[T Element](dtype DType, values []T, shape ...int) *Tensor {
	return &Tensor{DType: dtype, Shape: slices.Clone(shape), Data: Bytes(values)}
}

// Reset makes t zeros of the given type and shape, in its own buffers if they
// are large enough.
func (t *Tensor) Reset(dtype DType, shape ...int) {
	t.DType = dtype
	t.Shape = append(t.Shape[:0], shape...)
	size := t.Len() * dtype.Size()
	if size > cap(t.Data) {
		t.Data = Bytes(make([]uint64, (size+7)/8))[:size]
		return
	}
	t.Data = t.Data[:size]
	clear(t.Data)
}

// Len is the number of elements that the shape holds.
func (t *Tensor) Len() int { return Product(t.Shape) }

// Product multiplies some of a tensor's sizes, which cannot overflow.
func Product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}

// Clone returns a copy that shares nothing with t.
func (t *Tensor) Clone() *Tensor {
	c := New(t.DType, t.Shape...)
	copy(c.Data, t.Data)
	return c
}

// String gives the type and shape, such as "f32[1 5 64 96]".
func (t *Tensor) String() string { return fmt.Sprintf("%v%v", t.DType, t.Shape) }

// Count returns the number of elements in shape. It reports false if a
// dimension is negative, or if the non-zero ones multiply past MaxElements.
func Count(shape []int) (int, bool) {
	n, empty := 1, false
	for _, d := range shape {
		switch {
		case d == 0:
			empty = true
		case d < 0 || d > MaxElements/n:
			return 0, false
		default:
			n *= d
		}
	}
	if empty {
		return 0, true
	}
	return n, true
}

// View returns t's data as a slice of T, without copying.
func View[T Element](t *Tensor) []T { return As[T](t.Data) }

// As returns data, which must be aligned for T, as a slice of T.
func As[T Element](data []byte) []T {
	var zero T
	n := len(data) / int(unsafe.Sizeof(zero))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)
}

// Bytes is the inverse of As.
func Bytes[T Element](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// Cell is a place on the last two axes of a [1,C,H,W] tensor.
type Cell struct{ Row, Col int }

// Port is an input or output as a graph or a manifest declares it.
type Port struct {
	Name  string
	DType DType // zero if it is none of ours
	// Shape is nil if the file does not give the rank.
	Shape []Dim
}

// Dim is a fixed Size, or else Size is -1 and Name may say what it stands for.
type Dim struct {
	Size int
	Name string
}

func (d Dim) String() string {
	if d.Size >= 0 {
		return strconv.Itoa(d.Size)
	}
	return cmp.Or(d.Name, "?")
}
