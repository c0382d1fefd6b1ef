package worker

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// longAfter is when a match becomes long: it leaves its slot to the next
	// one, and from then on shares the cores that quick matches do not use.
	longAfter = 2 * time.Second
	// asidePerSlot bounds the long matches that play outside the slots. One that
	// finds no place keeps its slot.
	asidePerSlot = 2
	// quantum is how far a long match may get ahead of one that waits.
	quantum = 250 * time.Millisecond
	// quickMemory is how long a core stays reserved after a quick match, since the next is likely near.
	quickMemory = time.Second
)

// cores shares a worker's slots among its matches, so that none can keep the
// others waiting by playing slowly. Quick matches never wait. Long ones have the
// remaining cores, and at least one, and get equal time on them.
type cores struct {
	slots int
	// aside holds a token for each long match that has left its slot.
	aside chan struct{}

	mu          sync.Mutex
	quick, peak int
	peakAt      time.Time
	held        int
	waiting     []*share
	// level is the time used by the last match to get a core. Newcomers start from it.
	level time.Duration
}

func newCores(slots int) *cores {
	return &cores{slots: slots, aside: make(chan struct{}, asidePerSlot*slots)}
}

// A share is one match's use of the cores.
type share struct {
	cores       *cores
	long, waits atomic.Bool
	granted     chan struct{}

	// Guarded by the cores' lock.
	used      time.Duration
	heldSince time.Time // zero while it holds no core
	resting   bool
}

// join counts a quick match in. Call [share.leave] when it is over.
func (c *cores) join() *share {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quick++
	if c.quick >= c.peak || time.Since(c.peakAt) > quickMemory {
		c.peak, c.peakAt = c.quick, time.Now()
	}
	return &share{cores: c, granted: make(chan struct{}, 1)}
}

// lengthen makes the match a long one. It keeps its core until its next turn.
func (s *share) lengthen() {
	c := s.cores
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quick--
	s.used = c.level
	s.long.Store(true)
	if !s.resting {
		s.take()
	}
}

func (s *share) take() {
	s.cores.held++
	s.heldSince = time.Now()
}

// rest gives the match's core up while it waits for something else. Waking takes
// one back at once, even one too many: the match gives way at its next turn.
func (s *share) rest() (wake func()) {
	c := s.cores
	c.mu.Lock()
	defer c.mu.Unlock()
	s.resting = true
	if s.long.Load() {
		s.used, s.heldSince = s.used+time.Since(s.heldSince), time.Time{}
		c.held--
		c.grant()
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		s.resting = false
		if s.long.Load() {
			s.take()
		}
	}
}

func (s *share) leave() {
	c := s.cores
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !s.long.Load():
		c.quick--
	case s.heldSince.IsZero():
		c.waiting = slices.DeleteFunc(c.waiting, func(w *share) bool { return w == s })
	default:
		c.held--
	}
	c.grant()
}

// pace returns once the match may play another turn.
func (s *share) pace(ctx context.Context) error {
	if !s.long.Load() || !s.giveWay() {
		return nil
	}
	s.waits.Store(true)
	defer s.waits.Store(false)
	select {
	case <-s.granted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// giveWay gives the match's core up if quick matches need it, or a long one that has had less.
func (s *share) giveWay() bool {
	c := s.cores
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.grant()
	now := time.Now()
	s.used, s.heldSince = s.used+now.Sub(s.heldSince), now
	behind := slices.ContainsFunc(c.waiting, func(w *share) bool { return w.used+quantum < s.used })
	if !behind && c.held <= c.forLong() {
		if len(c.waiting) == 0 {
			c.level = max(c.level, s.used)
		}
		return false
	}
	c.held--
	s.heldSince = time.Time{}
	c.waiting = append(c.waiting, s)
	return true
}

func (c *cores) forLong() int {
	quick := c.quick
	if time.Since(c.peakAt) <= quickMemory {
		quick = max(quick, c.peak)
	}
	return max(c.slots-quick, 1)
}

func (c *cores) grant() {
	for len(c.waiting) > 0 && c.held < c.forLong() {
		next := slices.MinFunc(c.waiting, func(a, b *share) int { return cmp.Compare(a.used, b.used) })
		c.waiting = slices.DeleteFunc(c.waiting, func(w *share) bool { return w == next })
		c.held++
		c.level, next.heldSince = max(c.level, next.used), time.Now()
		next.granted <- struct{}{}
	}
}
