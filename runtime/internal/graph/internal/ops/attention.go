package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const attentionAttributes = "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap " +
	"softmax_precision left_window_size right_window_size"

// headShape returns the shape of t as [batch, heads, positions, size]. With three
// axes, t has its heads side by side on the last, and an attribute counts them.
func (c *Call) headShape(t *tensor.Tensor, attribute string) []int {
	if needRank(t, 3, 4); len(t.Shape) == 4 {
		return t.Shape
	}
	heads := c.requiredInt(attribute)
	if heads < 1 || t.Shape[2]%heads != 0 {
		refuse("the last axis of %v does not make %d heads", t, heads)
	}
	return []int{t.Shape[0], heads, t.Shape[1], t.Shape[2] / heads}
}

// byHead returns t in the shape that headShape gives.
func (c *Call) byHead(t *tensor.Tensor, attribute string) *tensor.Tensor {
	shape := c.headShape(t, attribute)
	if len(t.Shape) == 4 {
		return t
	}
	out := c.working(t.DType, shape...)
	c.strideBy(out, t, permuted([]int{shape[0], shape[2], shape[1], shape[3]}, 0, 2, 1, 3))
	return out
}

func attention(c *Call) {
	dtype, rank := floatType(c.In[0], c.In[1], c.In[2], c.optional(4), c.optional(5)), len(c.In[0].Shape)
	q, k, v := c.byHead(c.In[0], "q_num_heads"), c.byHead(c.In[1], "kv_num_heads"), c.byHead(c.In[2], "kv_num_heads")
	batch, heads, queries, size := q.Shape[0], q.Shape[1], q.Shape[2], q.Shape[3]
	groups, valueSize := k.Shape[1], v.Shape[3]
	if q.Len() == 0 || k.Len() == 0 || v.Len() == 0 || heads%groups != 0 ||
		k.Shape[0] != batch || k.Shape[3] != size || !slices.Equal(k.Shape[:3], v.Shape[:3]) {
		refuse("queries %v, keys %v and values %v do not fit", c.In[0], c.In[1], c.In[2])
	}
	out := c.output(dtype, map[int][]int{3: {batch, queries, heads * valueSize}, 4: {batch, heads, queries, valueSize}}[rank]...)
	if k, v = c.present(1, c.optional(4), k), c.present(2, c.optional(5), v); k.Shape[2] != v.Shape[2] {
		refuse("there must be as many past keys as past values")
	}

	// The heads that share their keys are rows of one matrix.
	rows, keys := heads/groups*queries, k.Shape[2]
	scores := c.working(dtype, batch, heads, queries, keys)
	c.multiplyPairs(scores, q, k, matrices{rows, size, keys, 1, size}, batch*groups)
	c.weigh(scores, size)
	mixed := out
	if rank == 3 {
		mixed = c.working(dtype, batch, heads, queries, valueSize)
	}
	c.multiplyPairs(mixed, scores, v, matrices{rows, keys, valueSize, valueSize, 1}, batch*groups)
	if rank == 3 {
		c.strideBy(out, mixed, permuted(mixed.Shape, 0, 2, 1, 3))
	}
}

// present returns the past keys or values followed by the new ones. It is an output if the node names it.
func (c *Call) present(output int, past, fresh *tensor.Tensor) *tensor.Tensor {
	if past == nil && !c.wants(output) {
		return fresh
	}
	shape, parts, declare := slices.Clone(fresh.Shape), []*tensor.Tensor{fresh}, c.working
	if past != nil {
		if len(past.Shape) != 4 || !slices.Equal(past.Shape[:2], shape[:2]) || past.Shape[3] != shape[3] {
			refuse("the past %v does not fit %v", past, fresh)
		}
		shape[2], parts = shape[2]+past.Shape[2], []*tensor.Tensor{past, fresh}
	}
	if c.wants(output) {
		declare = c.output
	}
	whole := declare(fresh.DType, shape...)
	c.join(whole, parts, 2)
	return whole
}

// weigh adds the steps that turn products of queries and keys into weights.
func (c *Call) weigh(scores *tensor.Tensor, headSize int) {
	shown := c.int("qk_matmul_output_mode", 0)
	if shown < 0 || shown > 3 {
		refuse(`attribute "qk_matmul_output_mode" is %d; use 0 to 3`, shown)
	}
	show := func(stage int) {
		if stage == shown && c.wants(3) {
			out := c.output(scores.DType, scores.Shape...)
			c.then(func() { copy(out.Data, scores.Data) })
		}
	}
	scale := 1 / math.Sqrt(float64(headSize))
	if given := c.float("scale", 0); given != 0 {
		scale = float64(given)
	}
	c.applyFunction(multiply, scores, scores, scalar(scores.DType, scale))
	show(0)
	if limit := float64(c.float("softcap", 0)); limit > 0 {
		c.charge(priceWindow, scores.Len())
		c.applyFunction(divide, scores, scores, scalar(scores.DType, limit))
		c.smoothInPlace(scores, kernel.Tanh, kernel.Tanh64)
		c.applyFunction(multiply, scores, scores, scalar(scores.DType, limit))
	}
	show(1)
	m := c.masking(scores)
	c.then(m.hide)
	show(2)
	c.softmax(scores, scores, 3, false)
	c.then(m.clearBlindRows)
	show(3)
}
