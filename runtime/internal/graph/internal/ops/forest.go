package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// The prices of a forest, as docs/operators.md publishes them. A large one
// misses the processor's caches at nearly every fork.
const (
	priceFork = 1024
	// priceSetFork is for a fork that searches a set of values.
	priceSetFork = 4096
	priceVote    = 32
	maxTreeDepth = 4096
)

// forest is the trees of any of the TreeEnsemble operators. It is immutable.
type forest struct {
	roots  []branch
	forks  []fork
	leaves [][]vote
	// sets has the sorted values of each fork that tests membership.
	sets [][]float64

	targets int
	base    []float64
	// aggregate is one of aggregates, and transform one of postTransforms.
	aggregate, transform string
	// columns is how many features the forks need, and price what a row may cost.
	columns, price int
}

// A branch leads to the fork of that index, or to the leaf whose index is its complement.
type branch int32

type fork struct {
	split        float64
	feature, set int32
	yes, no      branch
	test         forkTest
	// missing sends a NaN to yes.
	missing bool
}

type vote struct {
	target int
	weight float64
}

// forkTest is numbered as TreeEnsemble's nodes_modes are.
type forkTest uint8

const (
	atMostSplit forkTest = iota
	belowSplit
	atLeastSplit
	aboveSplit
	atSplit
	offSplit
	inSet
)

// aggregates are in the order of the numbers that TreeEnsemble gives them.
var aggregates = []string{"AVERAGE", "SUM", "MIN", "MAX"}

func (f *forest) passes(k *fork, x float64) bool {
	if k.missing && math.IsNaN(x) {
		return true
	}
	switch k.test {
	case atMostSplit:
		return x <= k.split
	case belowSplit:
		return x < k.split
	case atLeastSplit:
		return x >= k.split
	case aboveSplit:
		return x > k.split
	case atSplit:
		return x == k.split
	case offSplit:
		return x != k.split
	}
	_, found := slices.BinarySearch(f.sets[k.set], x)
	return found
}

// score fills one row of scores. voted is scratch of the same length.
func (f *forest) score(scores []float64, voted []byte, row []float64) {
	clear(scores)
	clear(voted)
	lowest, highest := f.aggregate == "MIN", f.aggregate == "MAX"
	for _, at := range f.roots {
		for at >= 0 {
			k := &f.forks[at]
			if at = k.no; f.passes(k, row[k.feature]) {
				at = k.yes
			}
		}
		for _, v := range f.leaves[^at] {
			switch score := &scores[v.target]; {
			case !lowest && !highest:
				*score += v.weight
			case voted[v.target] == 0, lowest && v.weight < *score, highest && v.weight > *score:
				*score, voted[v.target] = v.weight, 1
			}
		}
	}
	for i := 0; i < len(scores) && f.aggregate == "AVERAGE"; i++ {
		scores[i] /= float64(len(f.roots))
	}
	for i, base := range f.base {
		scores[i] += base
	}
}

// scores adds the steps that score each row of the input, before any transform.
func (f *forest) scores(c *Call) *tensor.Tensor {
	x, rows, cols := c.features()
	if cols < f.columns {
		refuse("the trees read %d features, but the input is %v", f.columns, c.In[0])
	}
	scores, voted := c.temp(tensor.F64, rows, f.targets), c.temp(tensor.U8, f.targets)
	c.charge(f.price, rows)
	c.charge(priceWindow, scores.Len())
	c.then(func() {
		for r := range rows {
			c.env.Guard.Look()
			f.score(tensor.View[float64](scores)[r*f.targets:][:f.targets], voted.Data, tensor.View[float64](x)[r*cols:])
		}
	})
	return scores
}

// survey checks the trees, and prices the dearest way through each.
func (f *forest) survey() {
	if len(f.roots) == 0 || f.targets < 1 {
		refuse("it needs at least one tree and one target")
	}
	if len(f.base) != 0 && len(f.base) != f.targets {
		refuse("it has %d base values for %d targets", len(f.base), f.targets)
	}
	for _, k := range f.forks {
		f.columns = max(f.columns, int(k.feature)+1)
	}
	prices := make([]int, len(f.forks))
	for _, root := range f.roots {
		f.price += f.dearest(root, prices, 0)
	}
}

// dearest returns the price from a branch on. prices has those of the forks met so far.
func (f *forest) dearest(at branch, prices []int, depth int) int {
	if at < 0 {
		return priceFork + priceVote*len(f.leaves[^at])
	}
	if depth == maxTreeDepth {
		refuse("a tree is more than %d deep, or leads back into itself", maxTreeDepth)
	}
	if k := f.forks[at]; prices[at] == 0 {
		own := priceFork
		if k.test == inSet {
			own = priceSetFork
		}
		prices[at] = own + max(f.dearest(k.yes, prices, depth+1), f.dearest(k.no, prices, depth+1))
	}
	return prices[at]
}
