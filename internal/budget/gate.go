package budget

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/internal/wait"
)

// A Gate bounds how many run at once, in all and for each account. An account's
// excess waits in a queue of its own, so it is never ahead of another account.
// Goroutines may share it.
type Gate struct {
	all   *semaphore.Weighted
	lanes *wait.Lanes
}

// NewGate returns a gate with so many places in all, and for each account.
func NewGate(all, each int) *Gate {
	return &Gate{all: semaphore.NewWeighted(int64(all)), lanes: wait.NewLanes(int64(each))}
}

// Enter waits for a place, and returns what gives it back. The error is the context's.
func (g *Gate) Enter(ctx context.Context, account string) (leave func(), err error) {
	leaveLane, err := g.lanes.Enter(ctx, account, 1)
	if err != nil {
		return nil, err
	}
	if err := g.all.Acquire(ctx, 1); err != nil {
		leaveLane()
		return nil, err
	}
	return func() {
		g.all.Release(1)
		leaveLane()
	}, nil
}
