package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// maxExactTerms is the most products of bytes whose sum an i32 always holds.
const maxExactTerms = 1 << 15

// Dequantizing returns a Conv, Gemm or MatMul whose second input comes from the
// DequantizeLinear given, and its first from another, or nil if they are other
// operators. After three inputs of its own, the node takes the three of each.
// Where their types and scales allow, it multiplies their integers.
func (n *Node) Dequantizing(first, second *Node) *Node {
	onIntegers := map[string]func(*Call, quantized, quantized, func(int) bool) bool{
		"Conv": convOfIntegers, "Gemm": gemmOfIntegers, "MatMul": matMulOfIntegers,
	}[n.source.Op]
	if onIntegers == nil || first.source.Op != "DequantizeLinear" || second.source.Op != "DequantizeLinear" {
		return nil
	}
	joined := *n
	joined.roles = "hhhxxxxxx"
	joined.prepare = func(c *Call) {
		x, w := quantized{c.In[3], c.In[4], c.In[5]}, quantized{c.In[6], c.In[7], c.In[8]}
		scaledOn := func(axis int) bool { return single(w.scale) || scalesAxis(second.source, w, axis) }
		if !slices.ContainsFunc(c.In[:3], func(t *tensor.Tensor) bool { return t != nil && t.DType != tensor.F32 }) &&
			x.hasBytes() && w.hasBytes() && single(x.scale) && onIntegers(c, x, w, scaledOn) {
			c.In[0], c.In[1] = nil, nil
			return
		}
		c.In = c.In[:len(n.roles)]
		n.prepare(c)
	}
	return &joined
}

func (q quantized) hasBytes() bool {
	return isByte(q.data.DType) && q.data.Len() > 0 && q.scale.DType == tensor.F32
}

// scalesAxis reports whether a DequantizeLinear, which has passed its checks, has a scale for each index of an axis.
func scalesAxis(source *onnx.Node, q quantized, axis int) bool {
	c := &Call{node: source}
	return c.int("block_size", 0) == 0 && axisOf(c.int("axis", 1), len(q.data.Shape)) == axis
}

func convOfIntegers(c *Call, x, w quantized, scaledOn func(axis int) bool) bool {
	if needRank(w.data, 3, 5); !scaledOn(0) || tensor.Product(w.data.Shape[1:]) > maxExactTerms {
		return false
	}
	v, r, bias := c.convolveIntegers(x, w, nil, c.temp), rescaling{w.scale, x.scale, nil, 1}, c.In[2]
	out := c.output(tensor.F32, v.sums.Shape...)
	c.rescale(out, v.sums, r, perChannel(w.scale, out))
	if needLength(out.Shape[1], bias); bias != nil {
		column := c.temp(tensor.F32, perChannel(bias, out)...)
		c.convert(column, bias)
		c.applyFunction(add, out, out, column)
	}
	if allKnown(x.scale, w.scale, bias) {
		c.Form, v.Finish = v, func() Chain {
			if bias == nil {
				return c.rescaled(r)
			}
			return c.rescaled(r).then(Lanewise{Func: kernel.Add}, tensor.View[float32](bias))
		}
	}
	return true
}

func gemmOfIntegers(c *Call, a, b quantized, scaledOn func(axis int) bool) bool {
	outputs := 1 - int(bit(c.flag("transB")))
	if needRank(b.data, 2, 2); !scaledOn(outputs) || b.data.Shape[1-outputs] > maxExactTerms {
		return false
	}
	var p matrices
	a.data, p = c.gemmOf(a.data, b.data)
	out := c.output(tensor.F32, p.m, p.n)
	c.multiplyScaled(out, a, b, nil, p, newWalk(nil), rescaling{alpha: c.float("alpha", 1)})
	c.addGemmBias(out)
	return true
}

func matMulOfIntegers(c *Call, a, b quantized, scaledOn func(axis int) bool) bool {
	p, shape, pairs := productOf(a.data, b.data)
	if !scaledOn(max(1, len(b.data.Shape)-1)) || p.k > maxExactTerms {
		return false
	}
	c.multiplyScaled(c.output(tensor.F32, shape...), a, b, nil, p, pairs, rescaling{alpha: 1})
	return true
}
