package kalam

import (
	"context"
	"errors"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
)

// meanFactor is how many times their allowance the parts of an admission may take
// on average. It is under the limit of a single turn, so that an entry that stays
// just under that cannot hold a worker through every case, and so that an entry
// that is admitted has room to spare on another machine.
const meanFactor = guard.Factor / 2

const slowInAll guard.Ruling = "too slow: up to here it took, in all, more than five times the processor time that its allowance stands for"

// A timesheet guards an admission as a whole: loading the entry, and every case.
type timesheet struct {
	slowness func() float64
	// earned is at the reference speed.
	spent, earned time.Duration
}

// grant allows for what is done once, such as touching memory for the first time.
func (s *timesheet) grant(extra time.Duration) { s.earned = guard.Scale(s.earned+extra, 1) }

// add counts a part. The latest may take its whole limit, and the rest their mean.
func (s *timesheet) add(spent, allowance time.Duration) error {
	mean := guard.Limit(allowance) / guard.Factor * meanFactor
	s.grant(mean)
	s.spent += spent
	if most := s.earned + guard.Limit(allowance) - mean; s.spent > most && s.spent > guard.Scale(most, s.slowness()) {
		return slowInAll
	}
	return nil
}

// run does a part under its guard, and counts it.
func (s *timesheet) run(ctx context.Context, watch *guard.Guard, allowance time.Duration, work func() error) (err error) {
	before := watch.Spent()
	if halted := watch.Run(ctx, allowance, func() { err = work() }); halted != nil {
		return halted
	}
	if err != nil {
		return err
	}
	return s.add(watch.Spent()-before, allowance)
}

const slowToLoad guard.Ruling = "too slow: loading it took more than ten times the processor time that its size stands for"

// load counts the reading and compiling of files of that size. A compiler cannot be
// stopped, so it is judged afterwards; the sandbox's estimate is what bounds it.
func (s *timesheet) load(ctx context.Context, size int, work func() error) error {
	const least, perMiB = time.Second, 2 * time.Second
	err := s.run(ctx, guard.New(0, s.slowness), least+guard.Scale(perMiB, float64(size)/(1<<20)), work)
	if errors.As(err, new(guard.Ruling)) {
		return slowToLoad
	}
	// Time that loading did not use is not saved, or a padded file would buy slow cases.
	s.spent, s.earned = 0, 0
	return err
}
