package duel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// trial plays games between players that differ by elo. A share of games is
// drawn, and the board favours one seat by luck, which rotation cancels.
func trial(rng *rand.Rand, elo, draws float64, games int) float64 {
	mean := 1 / (1 + math.Pow(10, -elo/400))
	wins := mean - draws/2
	luck := (rng.Float64()*2 - 1) * min(wins, 1-draws-wins)
	sum := 0.0
	for game := range games {
		switch u := rng.Float64(); {
		case u < draws:
			sum += 0.5
		case u < draws+wins+luck*float64(1-2*(game%2)):
			sum++
		}
	}
	return sum / float64(games)
}

func TestSPRTKeepsItsErrorRate(t *testing.T) {
	test := SPRT{Margin: 40, Error: 0.05}
	const duels = 1000
	for _, c := range []struct {
		elo, draws float64
		games      int
	}{{40, 0, 2}, {-40, 0, 2}, {40, 0.6, 2}, {-40, 0.3, 8}} {
		rng := rand.New(rand.NewPCG(1, uint64(c.games)))
		wrong := 0
		for range duels {
			var s Sample
			for test.Decide(&s) == 0 {
				s.Add(trial(rng, c.elo, c.draws, c.games))
			}
			if float64(test.Decide(&s))*c.elo < 0 {
				wrong++
			}
		}
		t.Logf("%+v: %d of %d wrong", c, wrong, duels)
		if float64(wrong) > test.Error*duels {
			t.Errorf("%+v: %d of %d duels named the wrong player", c, wrong, duels)
		}
	}
}

func TestEloIntervalCoversTheTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	covered := 0
	for range 1000 {
		var s Sample
		for range 60 {
			s.Add(trial(rng, 80, 0.3, 2))
		}
		if _, low, high := s.Elo(); low <= 80 && 80 <= high {
			covered++
		}
	}
	if covered < 930 || covered > 975 {
		t.Errorf("%d of 1000 intervals hold the true difference", covered)
	}
}

func TestOneSidedSamples(t *testing.T) {
	test := SPRT{Margin: 20, Error: 0.05}
	var wins, draws Sample
	for range 26 {
		wins.Add(1)
		draws.Add(0.5)
	}
	// Each win multiplies the odds by 10^(20/400).
	if got, want := test.LLR(&wins), 26*math.Ln10/20; math.Abs(got-want) > 1e-6 || test.Decide(&wins) != 1 {
		t.Errorf("26 wins: LLR %v, want %v", got, want)
	}
	if elo, low, high := draws.Elo(); elo != 0 || low >= 0 || high <= 0 || test.Decide(&draws) != 0 {
		t.Errorf("26 draws: %v [%v, %v], decision %d", elo, low, high, test.Decide(&draws))
	}
}
