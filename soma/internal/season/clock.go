package season

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
)

const (
	// The clock looks for results at the short interval while they keep coming,
	// and slows to the long one when they do not.
	briskTick = 20 * time.Millisecond
	idleTick  = 160 * time.Millisecond
	// reviewEvery is how often each season is looked at even if nothing happened in it.
	reviewEvery = time.Second
)

// Run keeps the seasons moving until ctx ends. An error is logged and the work
// tried again, since the database may only be away.
func (s *Service) Run(ctx context.Context) {
	var clocks sync.WaitGroup
	every := func(period time.Duration, name string, chore func(context.Context) error) {
		clocks.Go(func() {
			for ctx.Err() == nil {
				s.report(ctx, name, chore(ctx))
				sleep(ctx, period, nil)
			}
		})
	}
	every(time.Second, "reaping", s.reap)
	every(3*time.Second, "checking signatures", s.Shelf.Refresh)
	every(5*time.Second, "withdrawing retired models", s.WithdrawRetired)
	every(5*time.Second, "settling who stands", s.SettleLineups)
	every(5*time.Second, "expiring replays", s.ExpireReplays)
	s.tick(ctx)
	clocks.Wait()
}

func (s *Service) tick(ctx context.Context) {
	var reviewed time.Time
	for pause, woken := briskTick, false; ctx.Err() == nil; {
		review := woken || time.Since(reviewed) >= reviewEvery
		if review {
			reviewed = time.Now()
		}
		busy, sound := s.advance(ctx, review)
		pause = min(2*pause, idleTick)
		if busy || woken {
			pause = briskTick
		}
		if !sound {
			pause = reviewEvery
		}
		sleep(ctx, briskTick, nil)
		woken = sleep(ctx, pause-briskTick, s.woken)
	}
}

// advance steps the seasons in which something waits, or with review all of them.
func (s *Service) advance(ctx context.Context, review bool) (busy, sound bool) {
	due, err := s.db.DueSeasons(ctx, review)
	sound = s.report(ctx, "finding work", err) && s.report(ctx, "judging cartridges", s.judgeCartridges(ctx))
	for _, id := range due {
		moved, err := s.Step(ctx, id, review)
		busy = busy || moved
		sound = s.report(ctx, "stepping season "+id.String(), err) && sound
	}
	return busy, sound
}

// Step does what is due in one season, unless another server is at it. A review
// also starts rounds and closes the season. It reports whether anything moved.
func (s *Service) Step(ctx context.Context, id uuid.UUID, review bool) (moved bool, err error) {
	err = s.tryEdit(ctx, id, func(t *Tx) (err error) {
		moved, err = t.step(ctx, review)
		return err
	})
	return moved, err
}

// step is the order in which a season moves.
func (t *Tx) step(ctx context.Context, review bool) (moved bool, err error) {
	judged, err := t.judgeReports(ctx)
	if err != nil {
		return false, err
	}
	rated, err := t.takeResults(ctx)
	if err != nil {
		return false, err
	}
	if review {
		if err := t.review(ctx); err != nil {
			return false, err
		}
	}
	if review || judged > 0 {
		if err := t.arrangeTrials(ctx); err != nil {
			return false, err
		}
	}
	queued, content, err := t.fillQueue(ctx, rated)
	if err == nil && review && t.ClosedAt == nil {
		err = t.closeIfDue(ctx, content)
	}
	return judged+rated+queued > 0, err
}

// takeResults rates what has finished and acts on it. It returns how many matches that was.
func (t *Tx) takeResults(ctx context.Context) (int, error) {
	rated, err := t.rateFinished(ctx)
	if err != nil {
		return 0, err
	}
	if err := t.decideTrials(ctx, rated); err != nil {
		return 0, err
	}
	return len(rated), t.sample(ctx, rated)
}

func (t *Tx) review(ctx context.Context) error {
	if err := t.freezeGauntlets(ctx); err != nil || t.ClosedAt != nil {
		return err
	}
	if State(t.Season, t.Now) == lifecycle.SeasonSettling {
		if err := t.seatChosen(ctx, false); err != nil {
			return err
		}
	}
	if err := t.turnRounds(ctx); err != nil {
		return err
	}
	round, err := t.runningFinals(ctx)
	switch {
	case err != nil:
		return err
	case round != nil:
		return t.tendFinals(ctx, round)
	}
	return t.playLateBoard(ctx)
}

// wake has the clock look at every season now.
func (s *Service) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *Service) report(ctx context.Context, doing string, err error) (ok bool) {
	if err != nil && ctx.Err() == nil {
		s.log.Warn(doing+" failed, and will be tried again", "error", err)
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
