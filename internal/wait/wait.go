// Package wait has the waits that end with a context: for a time, between tries, and for a place.
package wait

import (
	"context"
	"time"
)

// Sleep reports whether the pause was over before ctx ended.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// Tries runs a loop's body at once, and again after each pause. The pauses double from
// first up to longest. The loop runs out only when ctx ends.
func Tries(ctx context.Context, first, longest time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for pause := first; yield() && Sleep(ctx, pause); {
			pause = min(2*pause, longest)
		}
	}
}
