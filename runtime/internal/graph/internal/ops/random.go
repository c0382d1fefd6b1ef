package ops

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// The prices of drawing, as docs/operators.md publishes them.
const (
	priceStream = 4000
	priceDraw   = 64
	priceNormal = 512
)

// Lot decides all that the random operators of one run draw.
type Lot struct{ Seed, Seat, Turn uint64 }

// Random reports whether the node's results depend on the Lot, so that it must
// run in every turn whatever its inputs.
func (n *Node) Random() bool {
	return strings.HasPrefix(n.source.Op, "Random") || n.source.Op == "Bernoulli" || n.source.Op == "Multinomial"
}

// drawing adds a step with a generator of this node's own, so that what it
// draws does not depend on which other nodes run. Hashing keeps the seed secret.
func (c *Call) drawing(step func(*rand.PCG)) {
	c.charge(priceStream)
	c.then(func() {
		var key [40]byte
		lot := c.env.Lot
		for i, word := range [...]uint64{lot.Seed, lot.Seat, lot.Turn, c.env.Round, c.stream} {
			binary.LittleEndian.PutUint64(key[8*i:], word)
		}
		sum := sha256.Sum256(key[:])
		step(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
	})
}

// fractionBits is how many bits follow the point in each type of float.
var fractionBits = map[tensor.DType]int{tensor.BF16: 7, tensor.F16: 10, tensor.F32: 23, tensor.F64: 52}

// drawFraction returns a number between 0 and 1 that is neither, even in a float of so many bits.
func drawFraction(source *rand.PCG, bits int) float64 {
	return float64(float64(source.Uint64()>>(64-bits)<<1|1) / float64(uint64(2)<<bits))
}

// drawNormal is Marsaglia's polar method, which needs no sine.
func drawNormal(source *rand.PCG) float64 {
	for {
		x, y := math.FMA(2, drawFraction(source, 52), -1), math.FMA(2, drawFraction(source, 52), -1)
		if s := float64(x*x) + float64(y*y); s < 1 {
			return x * math.Sqrt(-2*kernel.Log64(s)/s)
		}
	}
}

// drawnType is the type that the attribute "dtype" names.
func (c *Call) drawnType(otherwise tensor.DType) tensor.DType {
	if c.attribute("dtype", onnx.KindInt) == nil {
		return otherwise
	}
	dtype, err := onnx.DType(int64(c.int("dtype", 0)))
	if err != nil {
		refuse("%w", err)
	}
	return dtype
}

// drawnOutput is of the input's type and shape, if there is one, and else of the attributes'.
func (c *Call) drawnOutput() *tensor.Tensor {
	if like := c.optional(0); like != nil {
		return c.output(c.drawnType(like.DType), like.Shape...)
	}
	if c.attribute("shape", onnx.KindInts) == nil {
		refuse(`attribute "shape" is required`)
	}
	return c.output(c.drawnType(tensor.F32), c.ints("shape")...)
}

// drawEach fills out with what draw gives for each index.
func (c *Call) drawEach(out *tensor.Tensor, price int, draw func(source *rand.PCG, i int) float64) {
	wide := c.temp(tensor.F64, out.Shape...)
	c.charge(price, out.Len())
	c.drawing(func(source *rand.PCG) {
		values := tensor.View[float64](wide)
		for i := range values {
			values[i] = draw(source, i)
		}
	})
	c.convert(out, wide)
}

func randomUniform(c *Call) {
	out, low, high := c.drawnOutput(), float64(c.float("low", 0)), float64(c.float("high", 1))
	bits := fractionBits[floatType(out)]
	c.drawEach(out, priceDraw, func(source *rand.PCG, _ int) float64 { return math.FMA(drawFraction(source, bits), high-low, low) })
}

func randomNormal(c *Call) {
	out, center, scale := c.drawnOutput(), float64(c.float("mean", 0)), float64(c.float("scale", 1))
	floatType(out)
	c.drawEach(out, priceNormal, func(source *rand.PCG, _ int) float64 { return math.FMA(drawNormal(source), scale, center) })
}

func bernoulli(c *Call) {
	floatType(c.In[0])
	chances := c.converted(c.In[0], tensor.F64)
	c.drawEach(c.drawnOutput(), priceDraw, func(source *rand.PCG, i int) float64 {
		return float64(bit(drawFraction(source, 52) < tensor.View[float64](chances)[i]))
	})
}

// multinomial draws classes from rows of logarithms of their weights.
func multinomial(c *Call) {
	in, samples := c.In[0], c.int("sample_size", 1)
	floatType(in)
	if needRank(in, 2, 2); in.Shape[1] == 0 {
		refuse("%v has no classes to draw from", in)
	}
	logits, sums := c.converted(in, tensor.F64), c.temp(tensor.F64, in.Shape[1])
	out := c.output(c.drawnType(tensor.I32), in.Shape[0], samples)
	checkIndices(out)
	c.charge(priceSlow, in.Len())
	c.drawEach(out, priceNormal, func(source *rand.PCG, i int) float64 {
		running := tensor.View[float64](sums)
		if i%samples == 0 {
			accumulateWeights(running, tensor.View[float64](logits)[i/samples*len(running):][:len(running)])
		}
		// A row with a NaN, or with no weight at all, gives the first class.
		mark := drawFraction(source, 52) * running[len(running)-1]
		return float64(sort.Search(len(running)-1, func(class int) bool { return running[class] > mark || math.IsNaN(mark) }))
	})
}

func accumulateWeights(running, logits []float64) {
	top, sum := slices.Max(logits), 0.0
	for i, logit := range logits {
		sum += kernel.Exp64(logit - top)
		running[i] = sum
	}
}
