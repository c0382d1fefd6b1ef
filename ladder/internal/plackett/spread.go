package plackett

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/samber/lo"
)

const (
	warmSweeps = 100
	draws      = 1000
	covered    = draws * 95 / 100
	// Over-relaxation speeds the slow drifts of a field whose players meet
	// only their neighbours.
	overRelaxation = -0.5
)

// Spread returns each player's deviation from the field's mean, and for each
// player of table the 95% interval of its rank within table, from 1.
//
// It draws from the posterior by Gibbs sampling, which keeps the correlations
// between rivals and costs one pass over the meetings for each draw. The draws
// are seeded, so that a history has one answer.
func (p *Posterior) Spread(table []int) (deviation []float64, low, high []int) {
	rng := rand.New(rand.NewPCG(1, 1))
	n := len(p.Mode)
	offset := make([]float64, n)
	for range warmSweeps {
		p.sweep(offset, rng)
	}

	deviation = make([]float64, n)
	ranks := make([]int32, len(table)*draws)
	order := lo.Range(len(table))
	drawn := func(i int) float64 { return p.Mode[table[i]] + offset[table[i]] }
	for d := range draws {
		p.sweep(offset, rng)
		for i, x := range offset {
			deviation[i] += x * x / draws
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(drawn(b), drawn(a)) })
		for rank, i := range order {
			ranks[i*draws+d] = int32(rank + 1)
		}
	}

	for i, variance := range deviation {
		deviation[i] = math.Sqrt(variance)
	}
	for own := range slices.Chunk(ranks, draws) {
		slices.Sort(own)
		// Of the intervals that hold enough draws, the shortest.
		best := 0
		for i := range draws - covered + 1 {
			if own[i+covered-1]-own[i] < own[best+covered-1]-own[best] {
				best = i
			}
		}
		low, high = append(low, int(own[best])), append(high, int(own[best+covered-1]))
	}
	return deviation, low, high
}

// sweep draws each offset from the mode anew, given the others. A shift of
// everyone changes no rank, so it is taken out.
func (p *Posterior) sweep(offset []float64, rng *rand.Rand) {
	sum := 0.0
	for i, d := range p.precision.diagonal {
		mean := p.precision.pull(i, offset) / d
		noise := rng.NormFloat64() * math.Sqrt((1-overRelaxation*overRelaxation)/d)
		offset[i] = mean + overRelaxation*(offset[i]-mean) + noise
		sum += offset[i]
	}
	for i := range offset {
		offset[i] -= sum / float64(len(offset))
	}
}
