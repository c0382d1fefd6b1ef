package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func softmax(logarithm bool) func(*Call) {
	return func(c *Call) {
		in := c.In[0]
		axis := axisOf(c.int("axis", -1), len(in.Shape))
		c.Cellwise = axis < len(in.Shape)-2
		c.softmax(c.output(floatType(in), in.Shape...), in, axis, logarithm)
	}
}

// softmax adds a step that sets out, which may be in.
func (c *Call) softmax(out, in *tensor.Tensor, axis int, logarithm bool) {
	outer, n, inner := around(in.Shape, axis)
	c.charge(priceSlow, outer, inner)
	if inner > 1 {
		c.surcharge(surchargeSetup, in.Len())
	}
	if in.DType == tensor.F32 {
		c.charge(priceSmooth, in.Len())
		softmaxOf[float32](c, out, in, c.kernelLoop(kernel.Exp, kernel.Params{}), n, inner, logarithm)
	} else {
		c.charge(priceSlow, in.Len())
		softmaxOf[float64](c, out, in, each(kernel.Exp64), n, inner, logarithm)
	}
}

func softmaxOf[T float](c *Call, out, in *tensor.Tensor, exp loop, n, inner int, logarithm bool) {
	powers := out
	if logarithm {
		powers = c.temp(out.DType, out.Shape...)
	}
	// lanes yields the first offset of each run along the axis, and its end.
	lanes := func(yield func(int, int) bool) {
		for base, end := 0, out.Len(); base < end; base += n * inner {
			for first := base; first < base+inner; first++ {
				if !yield(first, base+n*inner) {
					return
				}
			}
		}
	}
	c.then(func() {
		dst, src, exps := tensor.View[T](out), tensor.View[T](in), tensor.View[T](powers)
		for first, end := range lanes {
			top := src[first]
			for i := first; i < end; i += inner {
				top = higher(top, src[i])
			}
			for i := first; i < end; i += inner {
				dst[i] = src[i] - top
			}
		}
		exp(powers.Data, out.Data, nil, nil)
		for first, end := range lanes {
			sum := 0.0
			for i := first; i < end; i += inner {
				sum += float64(exps[i])
			}
			if logarithm {
				sum = kernel.Log64(sum)
			}
			for i := first; i < end; i += inner {
				if logarithm {
					dst[i] -= T(sum)
				} else {
					dst[i] /= T(sum)
				}
			}
		}
	})
}

// spread accumulates a mean and variance. It measures from the first value, so
// that a large mean does not drown a small variance.
type spread struct{ origin, sum, squares, count float64 }

// add takes in n values of t, from an offset on.
func (s *spread) add(z normalizer, offset, n int) {
	if s.count == 0 {
		s.origin = floatAt(z.in, offset)
	}
	sum, squares := z.moments(offset, n, s.origin)
	s.count, s.sum, s.squares = s.count+float64(n), s.sum+sum, s.squares+squares
}

func (s *spread) moments() (mean, variance float64) {
	shift := s.sum / s.count
	return s.origin + shift, max(0, s.squares/s.count-float64(shift*shift))
}

func floatAt(t *tensor.Tensor, i int) float64 {
	if t.DType == tensor.F32 {
		return float64(tensor.View[float32](t)[i])
	}
	return tensor.View[float64](t)[i]
}

func setFloat(t *tensor.Tensor, i int, v float64) {
	if t.DType == tensor.F32 {
		tensor.View[float32](t)[i] = float32(v)
	} else {
		tensor.View[float64](t)[i] = v
	}
}

// normalizer is what the normalising operators share.
type normalizer struct {
	in, out *tensor.Tensor
	kernels *kernel.Set
	epsilon float64
}

func (c *Call) normalizer(leastRank int) normalizer {
	in := c.In[0]
	needRank(in, leastRank, onnx.MaxRank)
	for _, t := range c.In {
		if t != nil {
			floatType(t)
		}
	}
	if in.Len() == 0 {
		refuse("%v is empty", in)
	}
	c.charge(priceSmooth, in.Len())
	return normalizer{in, c.output(in.DType, in.Shape...), c.env.Kernels, float64(c.float("epsilon", 1e-5))}
}

// moments is kernel.Moments of n values from an offset on.
func (z normalizer) moments(offset, n int, origin float64) (sum, squares float64) {
	if z.in.DType == tensor.F32 {
		return kernel.Moments(z.kernels, tensor.View[float32](z.in)[offset:][:n], origin)
	}
	return kernel.Moments(z.kernels, tensor.View[float64](z.in)[offset:][:n], origin)
}

// write normalises n values from an offset on.
func (z normalizer) write(offset, n int, mean, variance, scale, bias float64) {
	scale /= math.Sqrt(variance + z.epsilon)
	if z.in.DType == tensor.F32 {
		p := kernel.Params{P: float32(mean), Q: float32(scale), R: float32(bias)}
		z.kernels.Map(kernel.Affine, p, tensor.View[float32](z.out)[offset:][:n], tensor.View[float32](z.in)[offset:], nil)
		return
	}
	dst := tensor.View[float64](z.out)[offset:]
	for i, x := range tensor.View[float64](z.in)[offset:][:n] {
		dst[i] = math.FMA(x-mean, scale, bias)
	}
}

func needLength(n int, ts ...*tensor.Tensor) {
	for _, t := range ts {
		if t != nil && !slices.Equal(t.Shape, []int{n}) {
			refuse("%v must have the shape [%d]", t, n)
		}
	}
}

func instanceNorm(c *Call) {
	z := c.normalizer(3)
	c.normalizeGroups(z, z.in.Shape[1])
}

func groupNorm(c *Call) { c.normalizeGroups(c.normalizer(2), c.requiredInt("num_groups")) }

// normalizeGroups takes a scale and a bias for each channel or, as before opset 21, each group.
func (c *Call) normalizeGroups(z normalizer, groups int) {
	batch, channels, inner := around(z.in.Shape, 1)
	if groups < 1 || channels%groups != 0 {
		refuse("%d channels do not make %d groups", channels, groups)
	}
	scale, bias, size, shared := c.In[1], c.In[2], channels/groups, 1
	if scale.Len() == groups {
		shared = size
	}
	needLength(channels/shared, scale, bias)
	c.surcharge(surchargeSetup, batch, channels)
	c.then(func() {
		for first := 0; first < batch*channels; first += size {
			var s spread
			s.add(z, first*inner, size*inner)
			mean, variance := s.moments()
			for plane := first; plane < first+size; plane++ {
				i := plane % channels / shared
				z.write(plane*inner, inner, mean, variance, floatAt(scale, i), floatAt(bias, i))
			}
		}
	})
}

func batchNorm(c *Call) {
	z, training := c.normalizer(2), c.flag("training_mode")
	batch, channels, inner := around(z.in.Shape, 1)
	needLength(channels, c.In[1:]...)
	c.surcharge(surchargeSetup, batch, channels)
	var running [2]*tensor.Tensor
	if c.Cellwise = !training && len(z.in.Shape) == 4; training {
		running = [2]*tensor.Tensor{c.output(c.In[3].DType, channels), c.output(c.In[4].DType, channels)}
	}
	momentum := float64(c.float("momentum", 0.9))
	c.then(func() {
		for i := range channels {
			mean, variance := floatAt(c.In[3], i), floatAt(c.In[4], i)
			if training {
				var s spread
				for b := range batch {
					s.add(z, (b*channels+i)*inner, inner)
				}
				oldMean, oldVariance := mean, variance
				mean, variance = s.moments()
				setFloat(running[0], i, math.FMA(oldMean-mean, momentum, mean))
				setFloat(running[1], i, math.FMA(oldVariance-variance, momentum, variance))
			}
			for b := range batch {
				z.write((b*channels+i)*inner, inner, mean, variance, floatAt(c.In[1], i), floatAt(c.In[2], i))
			}
		}
	})
}

func layerNorm(c *Call) {
	z := c.normalizer(1)
	sameType(c.In...)
	rank := len(z.in.Shape)
	axis := axisOf(c.int("axis", -1), rank)
	rows, n := tensor.Product(z.in.Shape[:axis]), tensor.Product(z.in.Shape[axis:])
	shape, _ := reduced(z.in.Shape, axesOf(nil, rank)[axis:], true)
	c.surcharge(surchargeSetup, rows)
	var stats []*tensor.Tensor
	for i := 1; c.wants(i); i++ {
		stats = append(stats, c.output(tensor.F32, shape...))
	}
	c.then(func() {
		for row := range rows {
			var s spread
			s.add(z, row*n, n)
			mean, variance := s.moments()
			z.write(row*n, n, mean, variance, 1, 0)
			for i, t := range stats {
				setFloat(t, row, [2]float64{mean, 1 / math.Sqrt(variance+z.epsilon)}[i])
			}
		}
	})
	c.applyFunction(multiply, z.out, z.out, c.In[1])
	if bias := c.optional(2); bias != nil {
		c.applyFunction(add, z.out, z.out, bias)
	}
}

func rmsNorm(c *Call) {
	z := c.normalizer(1)
	sameType(c.In...)
	axis := axisOf(c.int("axis", -1), len(z.in.Shape))
	rows, n := tensor.Product(z.in.Shape[:axis]), tensor.Product(z.in.Shape[axis:])
	c.surcharge(surchargeSetup, rows)
	c.then(func() {
		for row := range rows {
			_, squares := z.moments(row*n, n, 0)
			z.write(row*n, n, 0, squares/float64(n), 1, 0)
		}
	})
	c.applyFunction(multiply, z.out, z.out, c.In[1])
}

func lpNorm(c *Call) {
	in, p := c.In[0], c.int("p", 2)
	if p != 1 && p != 2 {
		refuse(`attribute "p" is %d; use 1 or 2`, p)
	}
	kept, _ := reduced(in.Shape, []int{axisOf(c.int("axis", -1), len(in.Shape))}, true)
	out, norms := c.output(floatType(in), in.Shape...), c.working(in.DType, kept...)
	c.charge(priceSmooth, in.Len())
	c.reduceBy([]function{magnitudes, length}[p-1], norms, in, newWalk(in.Shape, stepsOf(kept, len(kept))))
	// A vector of zeros stays one.
	c.apply(inFloat64(in.DType, func(norm float64) float64 { return cmp.Or(norm, math.Inf(1)) }), norms, norms)
	c.applyFunction(divide, out, in, norms)
}
