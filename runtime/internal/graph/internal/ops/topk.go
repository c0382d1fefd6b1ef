package ops

import (
	"math"
	"math/bits"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// ranking is a TopK along an axis of n, with inner elements after it.
type ranking struct {
	in, values, indices *tensor.Tensor
	// heap has two words for each of the k places.
	heap        *tensor.Tensor
	k, n, inner int
	// flip is all ones if the smallest are wanted.
	flip uint64
	did  func(work int)
}

func topK(c *Call) {
	in, k := c.In[0], c.intIn(1)
	checkIndices(c.In[1])
	axis, shape := axisOf(c.int("axis", -1), len(in.Shape)), slices.Clone(in.Shape)
	outer, n, inner := around(shape, axis)
	if shape[axis] = k; k < 0 || k > n {
		refuse("it cannot take %d from axis %d of %v", k, axis, in)
	}
	r := &ranking{
		in: in, values: c.output(numberType(in), shape...), indices: c.output(tensor.I64, shape...),
		heap: c.temp(tensor.U64, k, 2), k: k, n: n, inner: inner, did: func(work int) { c.env.Guard.Did(work) },
	}
	if c.int("largest", 1) == 0 {
		r.flip = math.MaxUint64
	}
	c.charge(priceRun, outer, inner, n+k, 1+bits.Len(uint(k)))
	c.then(func() { elementsOf(in.DType).topK(r) })
}

// ordinal keeps the order of numbers. The two zeros are equal, and NaN is the greatest.
func ordinal[T number](x T) uint64 {
	switch {
	case x != x:
		return math.MaxUint64
	case !isFloat[T]() && T(0)-1 > 0:
		return uint64(x)
	case !isFloat[T]():
		return uint64(x) ^ 1<<63
	case x < 0:
		return ^math.Float64bits(float64(x))
	}
	return math.Float64bits(float64(x)) | 1<<63
}

// contenders is a heap whose root is the worst. Each entry is two words: a key,
// of which more is better, and an index, of which less is.
type contenders []uint64

// worse is 1 if the first entry is the worse, and else 0. It has no branch to mispredict.
func worse(key, index, otherKey, otherIndex uint64) int {
	_, later := bits.Sub64(otherIndex, index, 0)
	_, less := bits.Sub64(key, otherKey, later)
	return int(less)
}

// replaceWorst drops the root, and takes in an entry.
func (h contenders) replaceWorst(key, index uint64) {
	at := 0
	for child := 2; child < len(h); child = 2*at + 2 {
		if child+2 < len(h) {
			child += 2 * worse(h[child+2], h[child+3], h[child], h[child+1])
		}
		if worse(h[child], h[child+1], key, index) == 0 {
			break
		}
		h[at], h[at+1], at = h[child], h[child+1], child
	}
	h[at], h[at+1] = key, index
}

func (numbers[T, _]) topK(r *ranking) {
	values, indices, h := tensor.View[T](r.values), tensor.View[int64](r.indices), contenders(tensor.View[uint64](r.heap))
	for lane := range len(values) / r.k {
		outer, inner := lane/r.inner, lane%r.inner
		src := tensor.View[T](r.in)[outer*r.n*r.inner+inner:]
		// The heap starts full of entries that any element beats.
		for i := 0; i < len(h); i += 2 {
			h[i], h[i+1] = 0, math.MaxUint64
		}
		for i := range r.n {
			if key := ordinal(src[i*r.inner]) ^ r.flip; worse(h[0], h[1], key, uint64(i)) == 1 {
				h.replaceWorst(key, uint64(i))
				r.did(priceSlow)
			}
		}
		for place := r.k - 1; place >= 0; place-- {
			to := (outer*r.k+place)*r.inner + inner
			values[to], indices[to] = src[int(h[1])*r.inner], int64(h[1])
			if place > 0 {
				h[:2*place].replaceWorst(h[2*place], h[2*place+1])
			}
			r.did(priceSlow)
		}
	}
}
