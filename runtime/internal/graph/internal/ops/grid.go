package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// A grid's coordinates run from -1 to 1 along each axis, and name the last axis first.
// The ends are the outer cells' centres if the corners are aligned, and else their outer edges.

func affineGrid(c *Call) {
	theta, size, aligned := c.In[0], c.intsIn(1), c.flag("align_corners")
	axes := len(size) - 2
	if axes < 2 || axes > 3 || !slices.Equal(theta.Shape, []int{size[0], axes, axes + 1}) {
		refuse("%v is no transform for the size %v", theta, size)
	}
	out := c.output(floatType(theta), slices.Concat(size[:1], size[2:], []int{axes})...)
	c.charge(2*priceRun, out.Len())
	c.then(func() {
		for point := range out.Len() / axes {
			place, rest := [4]float64{}, point
			for i := range axes {
				n := size[len(size)-1-i]
				place[i], rest = coordinateOf(rest%n, n, aligned), rest/n
			}
			place[axes] = 1
			for i := range axes {
				row, sum := (rest*axes+i)*(axes+1), 0.0
				for j, x := range place[:axes+1] {
					sum = math.FMA(floatAt(theta, row+j), x, sum)
				}
				setFloat(out, point*axes+i, sum)
			}
		}
	})
}

// coordinateOf returns that of cell i of n.
func coordinateOf(i, n int, aligned bool) float64 {
	return float64(2*i+1-n) / float64(max(1, n-int(bit(aligned))))
}

// gridSampler reads a tensor between its cells.
type gridSampler struct {
	sizes   []int
	padding string
	aligned bool
	// width is how many cells are weighed along each axis.
	width int
	taps  []gridTap
}

// gridTap is a cell of one channel, and its weight.
type gridTap struct {
	offset int
	weight float64
}

func gridSample(c *Call) {
	in, grid := c.In[0], c.In[1]
	needRank(in, 3, 5)
	axes, last := len(in.Shape)-2, len(in.Shape)-1
	if floatType(grid); in.Len() == 0 || len(grid.Shape) != last+1 || grid.Shape[0] != in.Shape[0] || grid.Shape[last] != axes {
		refuse("the grid %v does not fit %v", grid, in)
	}
	mode := c.choice("mode", "linear", "nearest", "cubic", "bilinear", "bicubic")
	g := &gridSampler{
		sizes: in.Shape[2:], padding: c.choice("padding_mode", "zeros", "border", "reflection"), aligned: c.flag("align_corners"),
		width: map[string]int{"nearest": 1, "linear": 2, "bilinear": 2, "cubic": 4, "bicubic": 4}[mode],
	}
	out := c.output(floatType(in), slices.Concat(in.Shape[:2], grid.Shape[1:last])...)
	batch, channels, cells := around(in.Shape, 1)
	points, taps := tensor.Product(grid.Shape[1:last]), tensor.Product(slices.Repeat([]int{g.width}, axes))
	c.charge(priceSlow, grid.Len(), g.width)
	c.charge(priceRun, out.Len(), taps)
	c.surcharge(surchargeSetup, out.Len(), taps)
	c.then(func() {
		for point := range batch * points {
			g.locate(grid, point)
			image, place := point/points, point%points
			for plane := image * channels; plane < (image+1)*channels; plane++ {
				sum := 0.0
				for _, tap := range g.taps {
					sum = math.FMA(floatAt(in, plane*cells+tap.offset), tap.weight, sum)
				}
				setFloat(out, plane*points+place, sum)
			}
			c.env.Guard.Did(channels * taps * priceRun)
		}
	})
}

// locate sets the taps for a point of the grid.
func (g *gridSampler) locate(grid *tensor.Tensor, point int) {
	g.taps = append(g.taps[:0], gridTap{0, 1})
	for axis, n := range g.sizes {
		x, outer := g.position(floatAt(grid, (point+1)*len(g.sizes)-1-axis), n), g.taps
		first := int(math.Floor(x)) - (g.width-1)/2
		for i := first; i < first+g.width; i++ {
			cell, weight := g.cell(i, n), filter{cubic: g.width == 4, a: -0.75}.weight(math.Abs(x-float64(i)))
			for j := 0; cell >= 0 && j < len(outer); j++ {
				g.taps = append(g.taps, gridTap{outer[j].offset*n + cell, outer[j].weight * weight})
			}
		}
		g.taps = slices.Delete(g.taps, 0, len(outer))
	}
}

// position turns a coordinate into a place among n cells. NaN is far before the first.
func (g *gridSampler) position(coordinate float64, n int) float64 {
	const far = 1 << 40
	x := float64(math.FMA(coordinate, float64(n-int(bit(g.aligned))), float64(n-1)) / 2)
	if x != x {
		return -far
	}
	if g.width == 1 {
		x = math.RoundToEven(x)
	}
	return max(-far, min(x, far))
}

// cell returns the one that stands for index i of n, or -1 for a zero.
func (g *gridSampler) cell(i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case g.padding == "zeros":
		return -1
	case g.padding == "border":
		return max(0, min(i, n-1))
	case g.aligned:
		return padding("reflect", 0, n, 0)(i)
	}
	i = (i%(2*n) + 2*n) % (2 * n)
	return min(i, 2*n-1-i)
}
