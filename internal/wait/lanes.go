package wait

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Lanes give each key, such as an account, places and a queue of its own. Goroutines may share them.
type Lanes struct {
	each int64

	mu    sync.Mutex
	byKey map[string]*lane
}

// A lane exists while it has callers.
type lane struct {
	*semaphore.Weighted
	callers int
}

// NewLanes returns lanes of so many places each.
func NewLanes(each int64) *Lanes { return &Lanes{each: each, byKey: map[string]*lane{}} }

// Enter waits for some of a key's places, and returns what gives them back. The error is the context's.
func (l *Lanes) Enter(ctx context.Context, key string, places int64) (leave func(), err error) {
	leave, _ = l.enter(key, places, func(own *lane) bool {
		err = own.Acquire(ctx, places)
		return err == nil
	})
	return leave, err
}

// TryEnter takes one place, if it is free now.
func (l *Lanes) TryEnter(key string) (leave func(), ok bool) {
	return l.enter(key, 1, func(own *lane) bool { return own.TryAcquire(1) })
}

func (l *Lanes) enter(key string, places int64, acquire func(*lane) bool) (leave func(), ok bool) {
	own := l.count(key, +1)
	if !acquire(own) {
		l.count(key, -1)
		return nil, false
	}
	return func() {
		own.Release(places)
		l.count(key, -1)
	}, true
}

// count adds to a lane's callers.
func (l *Lanes) count(key string, callers int) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.byKey[key]
	if own == nil {
		own = &lane{Weighted: semaphore.NewWeighted(l.each)}
		l.byKey[key] = own
	}
	if own.callers += callers; own.callers == 0 {
		delete(l.byKey, key)
	}
	return own
}
