package worker

import (
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/terms"
)

func seatsOf(kind string, n int) []store.Seat {
	return slices.Repeat([]store.Seat{{Entry: entry.Listing{Kind: kind}}}, n)
}

func TestNoTermsOverflowAJobsTimeout(t *testing.T) {
	terms := reversi().Terms()
	turns := guard.Limit(time.Second) * time.Duration(2*terms.MaxTurns)
	if got := longestMatch(box(), terms, seatsOf(entry.KindProgram, 2)); got < turns {
		t.Errorf("two seats may take %v, but the timeout is %v", turns, got)
	}
	terms = terms.WithTurnMS(60_000)
	terms.MaxTurns = 1_000_000
	if match, admission := longestMatch(box(), terms, seatsOf(entry.KindPython, 64)), longestAdmission(box(), terms, entry.KindPython, 1000); match < turns || admission < turns {
		t.Errorf("the longest terms give %v and %v", match, admission)
	}
}

func TestAJobsTimeoutCoversTheAllowanceOfEachKindAndTheBank(t *testing.T) {
	usual, python := reversi().Terms(), seatsOf(entry.KindPython, 1)
	usual.MaxTurns = 1
	longer := usual.WithAllowance(entry.KindPython, terms.Allowance{TurnMS: 60_000, BankMS: 600_000})
	if got, want := longestMatch(box(), longer, python), guard.Limit(11*time.Minute); got < want {
		t.Errorf("the seat may take %v, but the timeout is %v", want, got)
	}
	if programs := seatsOf(entry.KindProgram, 2); longestMatch(box(), longer, programs) != longestMatch(box(), usual, programs) {
		t.Error("the allowance of a kind that is not seated changed the timeout")
	}
}
