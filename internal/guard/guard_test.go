package guard

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"
)

func TestWhenASeatIsRuledTooSlow(t *testing.T) {
	const s = time.Second // The allowance is one, so the limit is ten. The reserve is one.
	for name, c := range map[string]struct {
		slowness float64
		turns    []time.Duration
		ruled    int // the turn, or -1
	}{
		"every turn at its limit":       {1, []time.Duration{10 * s, 10 * s, 10 * s}, -1},
		"one turn within the reserve":   {1, []time.Duration{11 * s, 10 * s}, -1},
		"one turn past the reserve":     {1, []time.Duration{s, 11*s + 1}, 1},
		"the reserve is never refilled": {1, []time.Duration{10*s + s/2, 0, 10*s + s/2, 0, 10*s + 1}, 4},
		"unused time is not saved":      {1, []time.Duration{0, 0, 0, 12 * s}, 3},
		"a slow machine":                {3, []time.Duration{33 * s, 30 * s, 31 * s}, 2},
		"endless patience":              {math.Inf(1), []time.Duration{1e6 * s, 1e6 * s}, -1},
	} {
		g, ruled := New(0, func() float64 { return c.slowness }), -1
		for turn := 0; turn < len(c.turns) && ruled < 0; turn++ {
			g.Allow(s)
			if g.turn = c.turns[turn]; g.judge(g.turn) != nil {
				ruled = turn
			}
		}
		if ruled != c.ruled {
			t.Errorf("%s: ruled on turn %d, want %d", name, ruled, c.ruled)
		}
	}
}

// unreserved has the least limit that there is.
func unreserved() *Guard { return &Guard{slowness: func() float64 { return 1 }} }

func TestTimeSpentWaitingForAProcessorIsFree(t *testing.T) {
	g := unreserved()
	err := g.Run(t.Context(), 0, func() {
		time.Sleep(3 * Limit(0))
		g.Look()
	})
	if err != nil {
		t.Errorf("%v, after %v", err, g.Spent())
	}
}

func TestRunAbandonsEndlessWork(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, want := range map[context.Context]error{t.Context(): TooSlow, ended: context.Canceled} {
		g := unreserved()
		err := g.Run(ctx, 0, func() {
			for {
				g.Did(1)
			}
		})
		if !errors.Is(err, want) || errors.Is(want, TooSlow) && g.Spent() <= Limit(0) {
			t.Errorf("got %v after %v, want %v", err, g.Spent(), want)
		}
	}
}

func TestABankIsTimeThatIsSpentOnce(t *testing.T) {
	const s = time.Second
	g := New(0, func() float64 { return 1 })
	g.Bank(3 * s)
	for turn, spent := range []time.Duration{30 * s, 21 * s, 10*s + 1} {
		g.Allow(s)
		if g.turn = spent; (g.judge(g.turn) != nil) != (turn == 2) {
			t.Errorf("turn %d was judged wrongly", turn)
		}
	}
}
