package worker

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// playLong has a long match take turns of the given length until ctx ends, and returns the time that it got.
func playLong(ctx context.Context, c *cores, turn time.Duration) <-chan time.Duration {
	s, got := c.join(), make(chan time.Duration, 1)
	s.lengthen()
	go func() {
		var total time.Duration
		for ; ctx.Err() == nil && s.pace(ctx) == nil; total += turn {
			time.Sleep(turn)
		}
		s.leave()
		got <- total
	}()
	return got
}

func TestLongMatchesGetEqualTimeWhateverTheirTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		c := newCores(2)
		var shares []<-chan time.Duration
		for _, turn := range []time.Duration{time.Millisecond, 50 * time.Millisecond, time.Second, 2 * time.Second} {
			shares = append(shares, playLong(ctx, c, turn))
		}
		for i, got := range shares {
			if total := <-got; (total - 30*time.Second).Abs() > 3*time.Second {
				t.Errorf("match %d got %v of two cores' minute", i, total)
			}
		}
	})
}

func TestQuickMatchesLeaveLongOnesOneCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		c := newCores(2)
		one, two := playLong(ctx, c, 10*time.Millisecond), playLong(ctx, c, 10*time.Millisecond)
		for ctx.Err() == nil {
			a, b, began := c.join(), c.join(), time.Now()
			if err := errors.Join(a.pace(ctx), b.pace(ctx)); err != nil || time.Since(began) > 0 {
				t.Fatalf("a quick match waited: %v", err)
			}
			time.Sleep(20 * time.Millisecond)
			a.leave()
			b.leave()
		}
		if total := <-one + <-two; (total - time.Minute).Abs() > time.Second {
			t.Errorf("long matches got %v in a minute", total)
		}
		if c.held != 0 || c.quick != 0 || len(c.waiting) != 0 {
			t.Errorf("left behind: %+v", c)
		}
	})
}

func TestAMeterBillsATurnWhileItRunsAndOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m meter
		m.run(0, func() { time.Sleep(chargeFrom / 2) })
		if _, _, due := m.bill(); due {
			t.Error("a quick seat is billed")
		}
		go m.run(1, func() { time.Sleep(3 * time.Second) })
		for _, want := range [][2]float64{{2000, 2000}, {3000, 1000}, {3000, 0}} {
			time.Sleep(2 * time.Second)
			if total, fresh, due := m.bill(); total[1] != want[0] || fresh[1] != want[1] || fresh[0] != 0 || due != (want[1] > 0) {
				t.Errorf("got %v, %v, %v; want %v", total, fresh, due, want)
			}
		}
	})
}
