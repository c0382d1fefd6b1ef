package inorder

import (
	"context"
	"errors"
	"testing"

	"go.uber.org/goleak"
)

func TestResultsComeInOrderUpToTheFirstError(t *testing.T) {
	defer goleak.VerifyNone(t)
	failure, next := errors.New("job 700"), 0
	for got, err := range Run(t.Context(), 1000, func(ctx context.Context, i int) (int, error) {
		switch {
		case i == 700:
			return i, failure
		case i > 700:
			<-ctx.Done()
		}
		return i, nil
	}) {
		if got != next || (err != nil) != (got == 700) {
			t.Fatalf("result %d is %d, %v", next, got, err)
		}
		next++
	}
	if next != 701 {
		t.Errorf("%d results", next)
	}
}
