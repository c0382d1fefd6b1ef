package plackett

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Posterior is a normal approximation to the strengths, around their mode.
type Posterior struct {
	Mode      []float64
	precision precision
}

const (
	newtonSteps = 100
	tolerance   = 1e-9
	// The given prior width counts as this many players, which keeps a small
	// field from talking itself into a width of zero or infinity.
	priorPlayers = 4
	widthRounds  = 30
)

// Fit finds the most probable strengths. width is a first guess at their deviation.
func (h *History) Fit(width float64) *Posterior {
	p := &Posterior{Mode: make([]float64, h.players)}
	variance := width * width
	for range widthRounds {
		h.climb(p, 1/variance)
		// MacKay's evidence update: the spread of the strengths over the
		// number of them that the matches pin down.
		doubt, skew := h.moments(p, 1/variance)
		squares := dot(p.Mode, p.Mode) + max(skew, 0)
		pinned := max(float64(h.players)-doubt/variance, 0)
		next := (priorPlayers*width*width + squares) / (priorPlayers + pinned)
		if math.Abs(next-variance) < 0.01*variance {
			break
		}
		variance = next
	}
	return p
}

// moments estimates, from seeded probes, the sum of the players' variances and
// what the posterior's skew adds to the sum of their squared strengths. The
// mean lies further out than the mode; without that term a short history learns
// too narrow a field, and its rank intervals are too wide.
func (h *History) moments(p *Posterior, prior float64) (doubt, skew float64) {
	const probes, nudge = 16, 1e-3
	nudged := slices.Clone(p.Mode)
	addScaled(nudged, nudge, p.precision.solve(p.Mode))
	here, there := p.precision, h.precision(h.slopeAt(nudged).curvature, prior)

	rng := rand.New(rand.NewPCG(2, 2))
	probe := make([]float64, h.players)
	for range probes {
		for i := range probe {
			probe[i] = float64(2*rng.IntN(2) - 1)
		}
		for i, x := range here.solve(probe) {
			doubt += x * probe[i] / probes
			skew += x * (here.row(i, probe) - there.row(i, probe)) / nudge / probes
		}
	}
	return doubt, skew
}

// climb moves p to the mode under a prior of the given precision, by Newton's
// method. The objective is concave, so halving a step that overshoots is enough.
func (h *History) climb(p *Posterior, prior float64) {
	objective := func(s slope, at []float64) float64 { return s.likelihood - prior*dot(at, at)/2 }
	here := h.slopeAt(p.Mode)
	for range newtonSteps {
		p.precision = h.precision(here.curvature, prior)
		addScaled(here.gradient, -prior, p.Mode)
		step := p.precision.solve(here.gradient)
		gain := dot(step, here.gradient)
		if gain < tolerance*tolerance*float64(h.players+1) {
			return
		}
		for length := 1.0; ; length /= 2 {
			trial := slices.Clone(p.Mode)
			addScaled(trial, length, step)
			there := h.slopeAt(trial)
			// Near the mode the objective's rounding hides the gain, and no step overshoots.
			if length*gain < 1e-3 || objective(there, trial) > objective(here, p.Mode) {
				p.Mode, here = trial, there
				break
			}
		}
	}
}

// precision is a sparse symmetric matrix: a diagonal, less the weights of links.
type precision struct {
	diagonal []float64
	links    [][]link
}

type link struct {
	to     int32
	weight float64
}

func (h *History) precision(curvature []float64, prior float64) precision {
	m := precision{make([]float64, h.players), make([][]link, h.players)}
	for k, p := range h.pairs {
		m.links[p.a] = append(m.links[p.a], link{p.b, curvature[k]})
		m.links[p.b] = append(m.links[p.b], link{p.a, curvature[k]})
	}
	for i, links := range m.links {
		slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.to, b.to) })
		m.diagonal[i] = prior
		for _, l := range links {
			m.diagonal[i] += l.weight
		}
	}
	return m
}

// pull is the weighted sum of x over the players that i has met.
func (m precision) pull(i int, x []float64) float64 {
	sum := 0.0
	for _, l := range m.links[i] {
		sum += l.weight * x[l.to]
	}
	return sum
}

// row is element i of m x.
func (m precision) row(i int, x []float64) float64 { return m.diagonal[i]*x[i] - m.pull(i, x) }

// solve returns x such that m x = b, by preconditioned conjugate gradients.
func (m precision) solve(b []float64) []float64 {
	n := len(b)
	x, residual := make([]float64, n), slices.Clone(b)
	direction, image := make([]float64, n), make([]float64, n)
	var first, last float64
	for step := range n + 10 {
		size := 0.0
		for i, r := range residual {
			size += r * r / m.diagonal[i]
		}
		keep := 0.0
		if step == 0 {
			first = size
		} else {
			keep = size / last
		}
		if size <= 1e-8*first {
			break
		}
		for i, r := range residual {
			direction[i] = r/m.diagonal[i] + keep*direction[i]
		}
		for i := range image {
			image[i] = m.row(i, direction)
		}
		length := size / dot(direction, image)
		addScaled(x, length, direction)
		addScaled(residual, -length, image)
		last = size
	}
	return x
}

func dot(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func addScaled(to []float64, scale float64, x []float64) {
	for i := range to {
		to[i] += scale * x[i]
	}
}
