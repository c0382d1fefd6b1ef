package adapter

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// numeric refuses the dtypes whose elements can be moved but not read or written.
func (m *Machine) numeric(dtype tensor.DType) tensor.DType {
	if dtype == tensor.F16 || dtype == tensor.BF16 {
		m.fail("%v elements cannot be read or written here; use f32 and cast in the graph", dtype)
	}
	return dtype
}

// bounds are the least value of an integer dtype and the first above its range.
func bounds(dtype tensor.DType) (low, above float64) {
	half := float64(uint64(1) << (8*dtype.Size() - 1))
	if dtype.Signed() {
		return -half, half
	}
	return 0, 2 * half
}

// exact returns the bits of v as an element, which it must fit.
func (m *Machine) exact(dtype tensor.DType, v value.Value) uint64 {
	n, whole := v.Whole()
	unused := 64 - 8*dtype.Size()
	switch x := v.Float(); {
	case whole && dtype.Signed() && n<<unused>>unused == n,
		whole && dtype.Unsigned() && n >= 0 && uint64(n)<<unused>>unused == uint64(n),
		whole && dtype == tensor.Bool && (n == 0 || n == 1):
		return uint64(n)
	case dtype == tensor.Bool && v.Kind() == value.Bool:
		return uint64(v.Int())
	case !v.Number():
	case dtype == tensor.U64 && x >= 0x1p63 && x < 0x1p64,
		dtype == tensor.F32 && (math.IsInf(x, 0) || !math.IsInf(float64(float32(x)), 0)),
		dtype == tensor.F64:
		return saturated(dtype, x)
	}
	m.fail("%s does not fit %v", v.Brief(), m.numeric(dtype))
	return 0
}

// saturated returns the bits of the element nearest x, toward zero for integers.
func saturated(dtype tensor.DType, x float64) uint64 {
	// Processors disagree on the bits of a NaN, so there is only one.
	switch nan := x != x; {
	case dtype == tensor.F32 && nan:
		return 0x7fc00000
	case dtype == tensor.F32:
		return uint64(math.Float32bits(float32(x)))
	case dtype == tensor.F64 && nan:
		return 0x7ff8 << 48
	case dtype == tensor.F64:
		return math.Float64bits(x)
	case nan || x == 0:
		return 0
	case dtype == tensor.Bool:
		return 1
	}
	switch low, above := bounds(dtype); {
	case x >= above:
		return uint64(above/2)*2 - 1
	case x > 0:
		return uint64(x)
	default:
		return uint64(int64(max(x, low)))
	}
}

func store(t *tensor.Tensor, i int, bits uint64) {
	switch t.DType.Size() {
	case 1:
		t.Data[i] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(t.Data[2*i:], uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(t.Data[4*i:], uint32(bits))
	default:
		binary.LittleEndian.PutUint64(t.Data[8*i:], bits)
	}
}

var ones = bytes.Repeat([]byte{1}, 128)

// fill stores n elements from index i on, in a tensor of zeros.
func fill(t *tensor.Tensor, i, n int, bits uint64) {
	if n == 0 || bits == 0 {
		return
	}
	width := t.DType.Size()
	run := t.Data[i*width : (i+n)*width]
	done := width
	if width == 1 && bits == 1 { // the runs of a mask
		done = copy(run, ones)
	} else {
		store(t, i, bits)
	}
	for ; done < len(run); done *= 2 {
		copy(run[done:], run[:done])
	}
}

// load returns an element of a tensor whose dtype is numeric.
func load(t *tensor.Tensor, i int) value.Value {
	var bits uint64
	switch t.DType.Size() {
	case 1:
		bits = uint64(t.Data[i])
	case 2:
		bits = uint64(binary.LittleEndian.Uint16(t.Data[2*i:]))
	case 4:
		bits = uint64(binary.LittleEndian.Uint32(t.Data[4*i:]))
	default:
		bits = binary.LittleEndian.Uint64(t.Data[8*i:])
	}
	switch unused := 64 - 8*t.DType.Size(); {
	case t.DType == tensor.Bool:
		return value.OfBool(bits != 0)
	case t.DType == tensor.F32:
		return value.OfFloat(float64(math.Float32frombits(uint32(bits))))
	case t.DType == tensor.F64:
		return value.OfFloat(math.Float64frombits(bits))
	case t.DType.Signed():
		return value.OfInt(int64(bits) << unused >> unused)
	case bits > math.MaxInt64:
		return value.OfFloat(float64(bits))
	}
	return value.OfInt(int64(bits))
}
