package web

import (
	"context"
	"time"

	"github.com/rung-ladder/rung/soma/internal/intake"
)

// An arrival is a body that has come whole.
type arrival struct {
	at      time.Time
	files   []intake.File
	release func()
}

type arrivalKey struct{}

func arrivalOf(ctx context.Context) (arrival, bool) {
	a, ok := ctx.Value(arrivalKey{}).(arrival)
	return a, ok
}

// Files returns the files of the request's form. They can be read until the
// handler begins its answer or calls [Release].
func Files(ctx context.Context) []intake.File {
	a, _ := arrivalOf(ctx)
	return a.files
}

// WithFiles makes files part of any form that a page sends on to a route in process.
func WithFiles(ctx context.Context, files ...intake.File) context.Context {
	a, _ := arrivalOf(ctx)
	a.files = files
	return context.WithValue(ctx, arrivalKey{}, a)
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
