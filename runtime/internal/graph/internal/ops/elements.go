package ops

import (
	"math"
	"sync"
	"unsafe"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

type (
	integer interface {
		int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

// elements is the code that depends on an element type.
type elements interface {
	stride(out, in []byte, w *walk)
	pick(out, in []byte, sources []int32)
	choose(dst, condition, yes, no []byte)
	function(f function) loop
	comparison(f function) loop
	convertTo(dst []byte, to tensor.DType, src []byte)
	reduce(f function, out, totals, in []byte, w *walk)
	argExtreme(f function, last bool, out []int64, in []byte, n, inner int)
	cumulate(f function, out, in []byte, n, inner int, exclusive, reverse bool)
	topK(r *ranking)
	multiply(out, a, b []byte, p matrices)
	pool(p *pooling, out []byte, indices []int64, in []byte)
}

// numbers implements elements for T, whose sums are kept in a Total.
type numbers[T number, Total int64 | uint64 | float64] struct{}

var elementTypes = [...]elements{
	tensor.I8: numbers[int8, int64]{}, tensor.U8: numbers[uint8, uint64]{},
	tensor.I16: numbers[int16, int64]{}, tensor.U16: numbers[uint16, uint64]{},
	tensor.I32: numbers[int32, int64]{}, tensor.U32: numbers[uint32, uint64]{},
	tensor.I64: numbers[int64, int64]{}, tensor.U64: numbers[uint64, uint64]{},
	tensor.F32: numbers[float32, float64]{}, tensor.F64: numbers[float64, float64]{},
	tensor.Bool: numbers[uint8, uint64]{},
	// These two are only ever moved.
	tensor.F16: numbers[uint16, uint64]{}, tensor.BF16: numbers[uint16, uint64]{},
}

func elementsOf(d tensor.DType) elements { return elementTypes[d] }

func isFloat[T number]() bool { return T(1)/2 != 0 }

// limits returns the least and greatest T: for floats, the infinities.
func limits[T number]() (low, high T) {
	if isFloat[T]() {
		return T(math.Inf(-1)), T(math.Inf(1))
	}
	if low-1 > 0 {
		return 0, low - 1
	}
	high = T(uint64(1)<<(8*unsafe.Sizeof(low)-1) - 1)
	return -high - 1, high
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// namedType returns the type that an attribute names.
func (c *Call) namedType(attribute string) tensor.DType {
	dtype, err := onnx.DType(int64(c.requiredInt(attribute)))
	if err != nil {
		refuse("%w", err)
	}
	return dtype
}

func cast(c *Call)     { c.castTo(c.namedType("to")) }
func castLike(c *Call) { c.castTo(c.In[1].DType) }

func (c *Call) castTo(to tensor.DType) {
	in := c.In[0]
	out := c.output(to, in.Shape...)
	c.cast(out, in)
	c.Cellwise = true
	switch {
	case to == in.DType:
		c.Form = Reshaped{}
	case to == tensor.F32 && in.DType == tensor.I8:
		c.Form = Widened{}
	case to == tensor.F32 && in.DType == tensor.I32:
		c.Form = Lanewise{Func: kernel.FromInt, Params: kernel.Params{P: 1}}
	}
}

// convert adds a step that casts in to out, and charges for it.
func (c *Call) convert(out, in *tensor.Tensor) {
	c.charge(priceElement, in.Len())
	c.cast(out, in)
}

func (c *Call) cast(out, in *tensor.Tensor) {
	if half(out.DType) && out.DType != in.DType {
		c.surcharge(surchargeElement, in.Len())
	}
	switch {
	case out.DType == tensor.F32 && isByte(in.DType):
		c.decode(out, quantized{data: in})
	case out.DType == tensor.F32 && in.DType == tensor.I32:
		c.then(func() {
			c.env.Kernels.Map(kernel.FromInt, kernel.Params{P: 1}, tensor.View[float32](out), tensor.View[float32](in), nil)
		})
	default:
		c.then(func() { convert(out.Data, out.DType, in.Data, in.DType) })
	}
}

// converted returns t as another type.
func (c *Call) converted(t *tensor.Tensor, to tensor.DType) *tensor.Tensor {
	if t.DType == to {
		return t
	}
	out := c.temp(to, t.Shape...)
	c.convert(out, t)
	return out
}

// convert is Cast. Integers wrap; floats saturate as integers, and NaN is 0.
func convert(dst []byte, to tensor.DType, src []byte, from tensor.DType) {
	if to == from {
		copy(dst, src)
		return
	}
	if !half(from) {
		elementsOf(from).convertTo(dst, to, src)
		return
	}
	var block [256]float32
	for halves := tensor.As[uint16](src); len(halves) > 0; {
		n := min(len(halves), len(block))
		widen(block[:n], halves[:n], from)
		convertFrom(dst, to, block[:n])
		halves, dst = halves[n:], dst[n*to.Size():]
	}
}

// wideF16s has every f16 as an f32. Working one out takes ten times as long.
var wideF16s = sync.OnceValue(func() *[1 << 16]float32 {
	table := new([1 << 16]float32)
	for bits := range table {
		table[bits] = tensor.F16ToF32(uint16(bits))
	}
	return table
})

func widen(dst []float32, halves []uint16, from tensor.DType) {
	if from == tensor.BF16 {
		for i, bits := range halves {
			dst[i] = tensor.BF16ToF32(bits)
		}
		return
	}
	table := wideF16s()
	for i, bits := range halves {
		dst[i] = table[bits]
	}
}

func (numbers[T, _]) convertTo(dst []byte, to tensor.DType, src []byte) {
	convertFrom(dst, to, tensor.As[T](src))
}

func convertFrom[T number](dst []byte, to tensor.DType, src []T) {
	switch to {
	case tensor.Bool:
		for i, v := range src {
			dst[i] = bit(v != 0)
		}
	case tensor.I8:
		convertAll[int8](dst, src)
	case tensor.U8:
		convertAll[uint8](dst, src)
	case tensor.I16:
		convertAll[int16](dst, src)
	case tensor.U16:
		convertAll[uint16](dst, src)
	case tensor.I32:
		convertAll[int32](dst, src)
	case tensor.U32:
		convertAll[uint32](dst, src)
	case tensor.I64:
		convertAll[int64](dst, src)
	case tensor.U64:
		convertAll[uint64](dst, src)
	case tensor.F32:
		convertAll[float32](dst, src)
	case tensor.F64:
		convertAll[float64](dst, src)
	case tensor.F16, tensor.BF16:
		narrow, halves := tensor.F32ToF16, tensor.As[uint16](dst)
		if to == tensor.BF16 {
			narrow = tensor.F32ToBF16
		}
		for i, v := range src {
			halves[i] = narrow(float32(v))
		}
	}
}

func convertAll[To, From number](data []byte, src []From) {
	dst := tensor.As[To](data)[:len(src)]
	if isFloat[To]() || !isFloat[From]() {
		for i, v := range src {
			dst[i] = To(v)
		}
		return
	}
	// Processors differ on a float that does not fit.
	low, high := limits[To]()
	floor, ceiling := From(low), From(high)
	for i, v := range src {
		switch {
		case v > floor && v < ceiling:
			dst[i] = To(v)
		case v <= floor:
			dst[i] = low
		case v >= ceiling:
			dst[i] = high
		default:
			dst[i] = 0
		}
	}
}
