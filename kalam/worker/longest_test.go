package worker

import (
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
)

func TestNoTermsOverflowAJobsTimeout(t *testing.T) {
	terms := reversi().Terms()
	turns := guard.Limit(time.Second) * time.Duration(2*terms.MaxTurns)
	if got := longestMatch(box(), terms, 2); got < turns {
		t.Errorf("two seats may take %v, but the timeout is %v", turns, got)
	}
	terms = terms.WithTurnMS(60_000)
	terms.MaxTurns = 1_000_000
	if match, admission := longestMatch(box(), terms, 64), longestAdmission(box(), terms, 1000); match < turns || admission < turns {
		t.Errorf("the longest terms give %v and %v", match, admission)
	}
}
