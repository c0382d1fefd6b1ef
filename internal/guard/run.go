package guard

import (
	"context"
	"time"
)

// workBetweenLooks is about a tenth of a millisecond of a graph's work.
const workBetweenLooks = 1 << 20

// halt unwinds the work of Run.
type halt struct{ error }

// Run does a whole turn of work on the calling goroutine. If the turn takes too
// long or ctx ends, it abandons the work at its next [Guard.Look], and returns
// [TooSlow] or the context's error.
func (g *Guard) Run(ctx context.Context, allowance time.Duration, work func()) (err error) {
	g.Allow(allowance)
	g.ctx = ctx
	g.Start()
	defer func() {
		g.ctx, err = nil, g.Stop()
		switch cause := recover().(type) {
		case nil:
		case halt:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Look is where the work of [Guard.Run] may be abandoned.
func (g *Guard) Look() {
	if g == nil {
		return
	}
	g.work = 0
	if err := g.ctx.Err(); err != nil {
		panic(halt{err})
	}
	if err := g.Check(); err != nil {
		panic(halt{err})
	}
}

// Did is [Guard.Look] for inner loops: it counts units of a graph's work, and
// looks only once many have been done.
func (g *Guard) Did(work int) {
	if g == nil {
		return
	}
	if g.work += work; g.work >= workBetweenLooks {
		g.Look()
	}
}
