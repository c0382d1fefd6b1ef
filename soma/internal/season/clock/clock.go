// Package clock keeps seasons moving. It holds nothing between two steps, so every
// server runs one, and each passes by a season that another has locked.
package clock

import (
	"context"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
)

const (
	// The clock looks for results at the short interval while they keep coming,
	// and slows to the long one when they do not.
	briskTick = 20 * time.Millisecond
	idleTick  = 160 * time.Millisecond
	// reviewEvery is how often each season is looked at even if nothing happened in it.
	reviewEvery = time.Second
)

// A Clock moves the seasons of one server.
type Clock struct {
	seasons *season.Service
	desk    admission.Desk
}

// New returns a clock. Nothing moves by itself until [Clock.Run].
func New(seasons *season.Service) *Clock { return &Clock{seasons: seasons} }

// Run keeps the seasons moving until ctx ends. An error is logged and the work
// tried again, since the database may only be away.
func (c *Clock) Run(ctx context.Context) {
	var clocks sync.WaitGroup
	every := func(period time.Duration, name string, chore func(context.Context, *season.Service) error) {
		clocks.Go(func() {
			for ctx.Err() == nil {
				c.report(ctx, name, chore(ctx, c.seasons))
				wait.Sleep(ctx, period)
			}
		})
	}
	every(time.Second, "reaping", queue.Reap)
	every(3*time.Second, "checking signatures", func(ctx context.Context, s *season.Service) error { return s.Shelf.Refresh(ctx) })
	every(5*time.Second, "withdrawing retired models", roster.WithdrawRetired)
	every(5*time.Second, "settling who stands", roster.SettleLineups)
	every(5*time.Second, "expiring replays", expireReplays)
	c.tick(ctx)
	clocks.Wait()
}

func (c *Clock) tick(ctx context.Context) {
	var reviewed time.Time
	for pause, woken := briskTick, false; ctx.Err() == nil; {
		review := woken || time.Since(reviewed) >= reviewEvery
		if review {
			reviewed = time.Now()
		}
		busy, sound := c.advance(ctx, review)
		pause = min(2*pause, idleTick)
		if busy || woken {
			pause = briskTick
		}
		if !sound {
			pause = reviewEvery
		}
		wait.Sleep(ctx, briskTick)
		woken = sleep(ctx, pause-briskTick, c.seasons.Woken())
	}
}

// advance steps the seasons in which something waits, or with review all of them.
func (c *Clock) advance(ctx context.Context, review bool) (busy, sound bool) {
	due, err := c.seasons.DB.DueSeasons(ctx, review)
	sound = c.report(ctx, "finding work", err) && c.report(ctx, "judging cartridges", stock.JudgeCartridges(ctx, c.seasons))
	for _, id := range due {
		moved, err := c.Step(ctx, id, review)
		busy = busy || moved
		sound = c.report(ctx, "stepping season "+id.String(), err) && sound
	}
	return busy, sound
}

func (c *Clock) report(ctx context.Context, doing string, err error) (ok bool) {
	if err != nil && ctx.Err() == nil {
		c.seasons.Log.Warn(doing+" failed, and will be tried again", "error", err)
	}
	return err == nil
}

func sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) (woken bool) {
	select {
	case <-wake:
		return true
	default:
	}
	select {
	case <-wake:
		return true
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return false
}

// expireReplays deletes the replays that have outlived their season's retention.
func expireReplays(ctx context.Context, s *season.Service) error {
	for {
		if deleted, err := s.DB.ExpireReplays(ctx); err != nil || deleted == 0 {
			return err
		}
	}
}
