package web

import (
	"context"
	"time"
)

// An arrival says when a request's body came whole, and gives up its turn. Like the
// caller, it also holds for the calls that the request makes in process.
type arrival struct {
	at      time.Time
	release func()
}

type arrivalKey struct{}

func arrivalOf(ctx context.Context) (arrival, bool) {
	a, ok := ctx.Value(arrivalKey{}).(arrival)
	return a, ok
}

// Waited returns how long ago the request's body arrived whole.
func Waited(ctx context.Context) time.Duration {
	if a, ok := arrivalOf(ctx); ok {
		return time.Since(a.at)
	}
	return 0
}

// Release lets the next upload have its turn, once a handler is through with the body.
func Release(ctx context.Context) {
	if a, ok := arrivalOf(ctx); ok {
		a.release()
	}
}
