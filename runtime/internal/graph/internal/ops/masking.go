package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// masking hides keys from queries, in Attention's scores of [batch, heads, queries, keys].
type masking struct {
	// mask and lengths may be nil. blind has a flag for each row in which every key is hidden.
	scores, mask, lengths, blind *tensor.Tensor
	maskSteps                    []int
	// A query sees so many keys before and after its own position, which follows the past's.
	before, after, past int
}

func (c *Call) masking(scores *tensor.Tensor) *masking {
	m := &masking{
		scores: scores, mask: c.optional(3), lengths: c.optional(6), blind: c.temp(tensor.Bool, scores.Shape[:3]...),
		before: c.windowSize("left_window_size"), after: c.windowSize("right_window_size"),
	}
	if c.flag("is_causal") {
		m.after = 0
	}
	if past := c.optional(4); past != nil {
		if m.past = past.Shape[2]; m.lengths != nil {
			refuse("it takes past keys or the keys' lengths, not both")
		}
	}
	if m.lengths != nil {
		checkIndices(m.lengths)
		needLength(scores.Shape[0], m.lengths)
	}
	c.charge(priceSlow, m.blind.Len())
	c.charge(priceWindow, scores.Len())
	if m.mask == nil {
		return m
	}
	if needRank(m.mask, 1, 4); m.mask.DType != tensor.Bool {
		sameType(scores, m.mask)
	}
	last := len(m.mask.Shape) - 1
	if !slices.Equal(broadcast(m.blind.Shape, m.mask.Shape[:last]), m.blind.Shape) || m.mask.Shape[last] > scores.Shape[3] {
		refuse("the mask %v does not fit scores of %v", m.mask, scores.Shape)
	}
	m.maskSteps = stepsOf(m.mask.Shape, 4)
	return m
}

// windowSize reads -1 as no bound.
func (c *Call) windowSize(attribute string) int {
	size := c.int(attribute, -1)
	if size < -1 {
		refuse("attribute %q cannot be %d", attribute, size)
	} else if size == -1 {
		return 4 * maxAxis
	}
	return size
}

// visible returns the range of keys that a query may see, whatever the mask holds.
// A mask that is too short hides the keys past its end.
func (m *masking) visible(batch, query int) (from, to int) {
	position, keys := m.past+query, m.scores.Shape[3]
	if m.lengths != nil {
		length := bounded(indexAt(m.lengths, batch))
		position, keys = length-m.scores.Shape[2]+query, min(keys, length)
	}
	if m.mask != nil {
		keys = min(keys, m.mask.Shape[len(m.mask.Shape)-1])
	}
	to = max(0, min(position+m.after+1, keys))
	return max(0, min(position-m.before, to)), to
}

// hide adds the mask, and gives hidden keys a score of minus infinity.
func (m *masking) hide() {
	hideRow, row := hideKeys[float32], 0
	if m.scores.DType == tensor.F64 {
		hideRow = hideKeys[float64]
	}
	for batch := range m.scores.Shape[0] {
		for head := range m.scores.Shape[1] {
			for query := range m.scores.Shape[2] {
				m.blind.Data[row] = bit(hideRow(m, row, batch, head, query))
				row++
			}
		}
	}
}

// hideKeys does one row, and reports whether all of it is hidden.
func hideKeys[T float](m *masking, row, batch, head, query int) bool {
	keys, hidden := m.scores.Shape[3], T(math.Inf(-1))
	scores := tensor.View[T](m.scores)[row*keys:][:keys]
	from, to := m.visible(batch, query)
	for _, outside := range [2][]T{scores[:from], scores[to:]} {
		for i := range outside {
			outside[i] = hidden
		}
	}
	if scores = scores[from:to]; m.mask != nil {
		first := batch*m.maskSteps[0] + head*m.maskSteps[1] + query*m.maskSteps[2] + from
		if m.mask.DType == tensor.Bool {
			for i, seen := range m.mask.Data[first:][:len(scores)] {
				scores[i] = [2]T{hidden, scores[i]}[seen&1]
			}
		} else {
			for i, bias := range tensor.View[T](m.mask)[first:][:len(scores)] {
				scores[i] += bias
			}
		}
	}
	return !slices.ContainsFunc(scores, func(score T) bool { return score != hidden })
}

// clearBlindRows replaces the NaNs that a softmax makes of them.
func (m *masking) clearBlindRows() {
	size := m.scores.Shape[3] * m.scores.DType.Size()
	for row, blind := range m.blind.Data {
		if blind != 0 {
			clear(m.scores.Data[row*size:][:size])
		}
	}
}
