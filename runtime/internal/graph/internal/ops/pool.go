package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Pool is the greatest value in each window or, in the order of its positions,
// their sum divided by their number. No window reaches outside the input.
type Pool struct {
	*Window
	Average bool
}

type pooling struct {
	Pool
	countPadding, columnMajor bool
	env                       *Env
}

func averagePool(c *Call) {
	floatType(c.In[0])
	c.pool(&pooling{Pool: Pool{Average: true}, countPadding: c.flag("count_include_pad")})
}

func maxPool(c *Call) { c.pool(&pooling{columnMajor: c.flag("storage_order")}) }

func (c *Call) pool(p *pooling) {
	in := c.In[0]
	w, spatial := c.window(c.ints("kernel_shape"), false)
	p.Window, p.env = w, c.env
	out, indices := c.output(numberType(in), slices.Concat(in.Shape[:2], spatial)...), new(tensor.Tensor)
	c.charge(priceWindow, out.Len(), w.Taps())
	c.surcharge(surchargeSetup, out.Len())
	if c.wants(1) {
		indices = c.output(tensor.I64, out.Shape...)
	} else if !slices.ContainsFunc(w[:], func(a Axis) bool { return a.Before > 0 || a.Source(a.Out-1, a.Size-1) < 0 }) {
		c.Form = p.Pool
	}
	c.then(func() { elementsOf(in.DType).pool(p, out.Data, tensor.View[int64](indices), in.Data) })
}

// reach is the part of one window that lies within the input.
type reach struct{ first, end, step, counted int }

func (p *pooling) reach(axis, out int) reach {
	a := &p.Window[axis]
	start := out*a.Stride - a.Before
	r := reach{first: start, end: min(start+a.span(), a.In), step: a.Dilation, counted: a.Size}
	if start >= 0 && r.end == start+a.span() {
		return r
	}
	if start < 0 {
		r.first += (a.Dilation - 1 - start) / a.Dilation * a.Dilation
	}
	span := r.end - r.first
	if p.countPadding {
		span = min(a.span(), a.In+a.After-start)
	}
	r.counted = (max(span, 0) + a.Dilation - 1) / a.Dilation
	return r
}

func (numbers[T, _]) pool(p *pooling, out []byte, indices []int64, in []byte) {
	dst, src, w := tensor.As[T](out), tensor.As[T](in), p.Window
	volume, workEach := w[0].In*w[1].In*w[2].In, w.Taps()*priceWindow
	for o, base := 0, 0; o < len(dst); base += volume {
		for z := range w[0].Out {
			for y := range w[1].Out {
				reaches := [3]reach{p.reach(0, z), p.reach(1, y)}
				for x := range w[2].Out {
					reaches[2] = p.reach(2, x)
					value, at := poolOne(p, src[base:], &reaches)
					if dst[o] = value; indices != nil {
						if p.columnMajor {
							at = (at%w[2].In*w[1].In+at/w[2].In%w[1].In)*w[0].In + at/w[2].In/w[1].In
						}
						indices[o] = int64(base + at)
					}
					p.env.Guard.Did(workEach)
					o++
				}
			}
		}
	}
}

// poolOne returns a window's result, and where its first greatest value is.
func poolOne[T number](p *pooling, src []T, r *[3]reach) (result T, at int) {
	started := false
	for z := r[0].first; z < r[0].end; z += r[0].step {
		for y := r[1].first; y < r[1].end; y += r[1].step {
			row := (z*p.Window[1].In + y) * p.Window[2].In
			for i := row + r[2].first; i < row+r[2].end; i += r[2].step {
				switch x := src[i]; {
				case !started:
					result, at, started = x, i, true
				case p.Average:
					result += x
				default:
					if x > result {
						at = i
					}
					result = higher(result, x)
				}
			}
		}
	}
	if p.Average {
		result /= T(max(1, r[0].counted*r[1].counted*r[2].counted))
	} else if !started {
		result, _ = limits[T]()
	}
	return result, at
}
