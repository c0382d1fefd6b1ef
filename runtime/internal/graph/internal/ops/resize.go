package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const resizeAttributes = "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside " +
	"extrapolation_value keep_aspect_ratio_policy mode nearest_mode"

// scaling is how one axis is resized.
type scaling struct {
	axis, in, out int
	// width is out before it was rounded. from and to are the region to crop.
	scale, width, from, to float64
	transform              string
}

func resize(c *Call) {
	in := c.In[0]
	needRank(in, 1, onnx.MaxRank)
	scalings, shape := c.scalings(), slices.Clone(in.Shape)
	for _, s := range scalings {
		shape[s.axis] = s.out
	}
	outside := float64(c.float("extrapolation_value", 0))
	mode := c.choice("mode", "nearest", "linear", "cubic")
	if mode == "nearest" {
		rounding := c.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
		maps := make([]func(int) int, len(shape))
		for _, s := range scalings {
			maps[s.axis] = func(i int) int { return s.nearest(i, rounding) }
		}
		c.remap(shape, maps, scalar(in.DType, outside))
		return
	}

	f := filter{
		cubic: mode == "cubic", a: float64(c.float("cubic_coeff_a", -0.75)), outside: outside,
		antialias: c.flag("antialias"), excludeOutside: c.flag("exclude_outside"),
	}
	out, sofar := c.output(numberType(in), shape...), c.converted(in, tensor.F64)
	for _, s := range scalings {
		sofar = c.interpolate(sofar, s, f)
	}
	if !in.DType.Float() {
		c.apply(each(math.RoundToEven), sofar, sofar)
	}
	c.convert(out, sofar)
}

// scalings lists the axes that change.
func (c *Call) scalings() []scaling {
	in := c.In[0]
	axes, region, scales, sizes := axesOf(c.ints("axes"), len(in.Shape)), c.floatsIn(1), c.floatsIn(2), c.intsIn(3)
	transform := c.choice("coordinate_transformation_mode",
		"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize")
	crops := transform == "tf_crop_and_resize" && region != nil
	if len(scales)+len(sizes) != len(axes) || scales != nil && sizes != nil || crops && len(region) != 2*len(axes) {
		refuse("it needs either scales or sizes for each of %d axes, and two bounds for each to crop", len(axes))
	}
	for i, size := range sizes {
		scales = append(scales, float64(size)/float64(in.Shape[axes[i]]))
	}
	policy := c.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
	var scalings []scaling
	for i, axis := range axes {
		s := scaling{axis: axis, in: in.Shape[axis], scale: scales[i], to: 1, transform: transform}
		if sizes != nil && policy == "not_larger" {
			s.scale = slices.Min(scales)
		} else if sizes != nil && policy == "not_smaller" {
			s.scale = slices.Max(scales)
		}
		if s.width = float64(s.scale * float64(s.in)); !(s.width >= 0.5 && s.width < maxAxis) {
			refuse("axis %d of %v cannot be scaled by %v", axis, in, s.scale)
		}
		// A scale is an f32, and 10 times the f32 nearest to 0.7 is meant to be 7.
		if s.out = int(float32(s.width)); sizes != nil {
			s.out = int(s.width + 0.5)
			s.width = float64(s.out)
		}
		if crops {
			s.from, s.to = region[i], region[len(axes)+i]
		}
		if s.scale != 1 || s.from != 0 || s.to != 1 {
			scalings = append(scalings, s)
		}
	}
	return scalings
}

// source returns where in the input an output lies, and whether a crop leaves it inside.
func (s scaling) source(i int) (float64, bool) {
	x, last := float64(i), float64(s.in-1)
	// Other runtimes divide in f32, which decides the ties of nearest.
	unscaled := func(x float64) float64 { return float64(float32(x) / float32(s.scale)) }
	switch {
	case s.transform == "asymmetric":
		return unscaled(x), true
	case s.transform == "tf_crop_and_resize":
		share := 0.5
		if s.out > 1 {
			share = x / float64(s.out-1)
		}
		x = float64(float32(math.FMA(share, s.to-s.from, s.from) * last))
		return x, x >= 0 && x <= last
	case s.out == 1 && (s.transform == "align_corners" || s.transform == "pytorch_half_pixel"):
		return 0, true
	case s.transform == "align_corners":
		return x * last / (s.width - 1), true
	case s.transform == "half_pixel_symmetric":
		return math.FMA(float64(s.in)/2, 1-float64(s.out)/s.width, unscaled(x+0.5)-0.5), true
	}
	return unscaled(x+0.5) - 0.5, true
}

func (s scaling) nearest(i int, rounding string) int {
	x, inside := s.source(i)
	switch {
	case !inside:
		return -1
	case rounding == "round_prefer_floor":
		x = math.Ceil(x - 0.5)
	case rounding == "round_prefer_ceil":
		x = math.Floor(x + 0.5)
	case rounding == "ceil":
		x = math.Ceil(x)
	}
	return int(max(0, min(x, float64(s.in-1))))
}

type filter struct {
	cubic, antialias, excludeOutside bool
	a, outside                       float64
}

// weight is that of an input at a distance.
func (f filter) weight(d float64) float64 {
	switch {
	case !f.cubic:
		return max(0, 1-d)
	case d <= 1:
		return math.FMA(math.FMA(f.a+2, d, -(f.a+3)), d*d, 1)
	case d < 2:
		return float64(f.a * math.FMA(math.FMA(d-5, d, 8), d, -4))
	}
	return 0
}

// interpolate adds a step that resizes one axis of an f64 tensor.
func (c *Call) interpolate(in *tensor.Tensor, s scaling, f filter) *tensor.Tensor {
	shape := slices.Clone(in.Shape)
	shape[s.axis] = s.out
	squeeze, radius := 1.0, 1+float64(bit(f.cubic))
	if f.antialias {
		squeeze = min(s.scale, 1)
	}
	reach := int(math.Ceil(radius / squeeze))
	out, scratch := c.temp(tensor.F64, shape...), c.temp(tensor.F64, 2*reach)
	c.charge(priceWindow, out.Len(), 2*reach)
	c.surcharge(surchargeRow, s.out, 2*reach)
	outer, _, inner := around(shape, s.axis)
	c.then(func() {
		dst, src, weights := tensor.View[float64](out), tensor.View[float64](in), tensor.View[float64](scratch)
		for i := range s.out {
			x, inside := s.source(i)
			first, total, initial := 0, 0.0, f.outside
			if clear(weights); inside {
				first, initial = int(math.Floor(x))-reach+1, 0
			}
			for k := 0; inside && k < len(weights); k++ {
				if at := first + k; !f.excludeOutside || at >= 0 && at < s.in {
					weights[k] = f.weight(float64(math.Abs(float64(at)-x) * squeeze))
					total += weights[k]
				}
			}
			for o := range outer {
				row := dst[(o*s.out+i)*inner:][:inner]
				for j := range row {
					row[j] = initial
				}
				for k, weight := range weights {
					if weight == 0 {
						continue
					}
					for j, v := range src[(o*s.in+max(0, min(first+k, s.in-1)))*inner:][:inner] {
						row[j] = math.FMA(v, weight/total, row[j])
					}
				}
			}
		}
	})
	return out
}
