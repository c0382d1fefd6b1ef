package budget

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Gate bounds how many run at once, in all and for each account. An account's
// excess waits in a queue of its own, so it is never ahead of another account.
// Goroutines may share it.
type Gate struct {
	all  *semaphore.Weighted
	each int64

	mu    sync.Mutex
	lanes map[string]*lane
}

// A lane is one account's places. It exists while it has callers.
type lane struct {
	*semaphore.Weighted
	callers int
}

// NewGate returns a gate with so many places in all, and for each account.
func NewGate(all, each int) *Gate {
	return &Gate{all: semaphore.NewWeighted(int64(all)), each: int64(each), lanes: map[string]*lane{}}
}

// Enter waits for a place, and returns what gives it back. The error is the context's.
func (g *Gate) Enter(ctx context.Context, account string) (leave func(), err error) {
	own := g.join(account)
	if err := own.Acquire(ctx, 1); err != nil {
		g.part(account, own)
		return nil, err
	}
	if err := g.all.Acquire(ctx, 1); err != nil {
		own.Release(1)
		g.part(account, own)
		return nil, err
	}
	return func() {
		g.all.Release(1)
		own.Release(1)
		g.part(account, own)
	}, nil
}

func (g *Gate) join(account string) *lane {
	g.mu.Lock()
	defer g.mu.Unlock()
	own := g.lanes[account]
	if own == nil {
		own = &lane{Weighted: semaphore.NewWeighted(g.each)}
		g.lanes[account] = own
	}
	own.callers++
	return own
}

func (g *Gate) part(account string, own *lane) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if own.callers--; own.callers == 0 {
		delete(g.lanes, account)
	}
}
