package wait

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestTriesBackOffUntilTheContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		start := time.Now()
		var seconds []float64
		for range Tries(ctx, time.Second, 3*time.Second) {
			seconds = append(seconds, time.Since(start).Seconds())
		}
		if !slices.Equal(seconds, []float64{0, 1, 3, 6, 9}) || time.Since(start) != 10*time.Second {
			t.Errorf("tried at %v, and ended after %v", seconds, time.Since(start))
		}
	})
}

func TestLanesKeepKeysApartAndForgetThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lanes := NewLanes(2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		ann, err := lanes.Enter(ctx, "ann", 2)
		bob, ok := lanes.TryEnter("bob")
		if err != nil || !ok {
			t.Fatalf("entering empty lanes: %v, %v", err, ok)
		}
		if _, ok := lanes.TryEnter("ann"); ok {
			t.Error("a full lane gave a place")
		}
		if _, err := lanes.Enter(ctx, "bob", 2); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("waiting for more places than are free: %v", err)
		}
		ann()
		if bob(); len(lanes.byKey) != 0 {
			t.Errorf("%d lanes are left", len(lanes.byKey))
		}
	})
}
