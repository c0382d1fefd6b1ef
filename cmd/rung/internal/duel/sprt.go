package duel

import (
	"errors"
	"math"
)

// SPRT is a sequential test of whether one player is stronger than another.
// It weighs "weaker by Margin" against "stronger by Margin", so it treats the
// two alike, and either answer may come when they are closer than that.
type SPRT struct {
	// Margin is the least difference worth telling, in Elo points.
	Margin float64
	// Error bounds the chance of naming the wrong player when they differ by
	// Margin or more.
	Error float64
}

// Validate says why a test cannot be run.
func (t SPRT) Validate() error {
	if !(t.Margin >= 0.1 && t.Margin <= 1000) {
		return errors.New("the margin must be from 0.1 to 1000 Elo points")
	}
	if !(t.Error >= 1e-6 && t.Error < 0.5) {
		return errors.New("the error rate must be at least 0.000001 and below 0.5")
	}
	return nil
}

// Bound is the log-likelihood ratio at which the test stops, either way.
func (t SPRT) Bound() float64 { return math.Log((1 - t.Error) / t.Error) }

// LLR is the log-likelihood ratio of "stronger" to "weaker". It is the
// generalised ratio: each hypothesis takes the distribution of scores that has
// its mean and best explains the sample, so draws and paired games need no model.
func (t SPRT) LLR(s *Sample) float64 {
	mean := 1 / (1 + math.Pow(10, -t.Margin/400))
	return s.logLikelihood(mean) - s.logLikelihood(1-mean)
}

// Decide returns 1 if the player is shown stronger, -1 if weaker, and 0 if the
// test must go on.
func (t SPRT) Decide(s *Sample) int {
	switch llr := t.LLR(s); {
	case llr >= t.Bound():
		return 1
	case llr <= -t.Bound():
		return -1
	}
	return 0
}

// A Sample holds one player's scores, from 0 to 1, in independent trials. A
// trial is a set of games on one board and seed with the seats rotated. The
// zero Sample is empty.
type Sample struct {
	scores []scoreCount
	trials int
}

type scoreCount struct{ score, count float64 }

// Add records one trial.
func (s *Sample) Add(score float64) {
	s.trials++
	for i := range s.scores {
		if s.scores[i].score == score {
			s.scores[i].count++
			return
		}
	}
	s.scores = append(s.scores, scoreCount{score, 1})
}

// Score is the mean score, or a half for an empty sample.
func (s *Sample) Score() float64 {
	if s.trials == 0 {
		return 0.5
	}
	sum := 0.0
	for _, c := range s.scores {
		sum += c.score * c.count
	}
	return sum / float64(s.trials)
}

// Elo returns the difference in strength that the score implies, with its 95%
// likelihood interval. Figures are clamped to ±1200, which is a score of 99.9%.
func (s *Sample) Elo() (elo, low, high float64) {
	const drop = 1.920729 // Half the 95th percentile of chi-squared with one degree of freedom.
	mean := s.Score()
	edge := func(outside float64) float64 {
		return bisect(mean, outside, func(m float64) bool { return s.logLikelihood(m) > -drop })
	}
	return eloOf(mean), eloOf(edge(0)), eloOf(edge(1))
}

func eloOf(score float64) float64 {
	return max(-1200, min(1200, 400*math.Log10(score/(1-score))))
}

// logLikelihood is that of the best distribution on [0, 1] with the given mean,
// less that of the sample's own. The best one divides each score's share by
// 1 + λ(score - mean), for the λ that makes the sum below largest.
func (s *Sample) logLikelihood(mean float64) float64 {
	mean = max(1e-9, min(1-1e-9, mean))
	lambda := bisect(-1/(1-mean), 1/mean, func(lambda float64) bool {
		slope := 0.0
		for _, c := range s.scores {
			slope += c.count * (c.score - mean) / (1 + lambda*(c.score-mean))
		}
		return slope > 0
	})
	sum := 0.0
	for _, c := range s.scores {
		sum -= c.count * math.Log1p(lambda*(c.score-mean))
	}
	return sum
}

// bisect finds where holds stops being true on the way from inside to outside.
func bisect(inside, outside float64, holds func(float64) bool) float64 {
	for range 48 {
		if middle := (inside + outside) / 2; holds(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return (inside + outside) / 2
}
