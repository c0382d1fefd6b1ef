package worker

import (
	"slices"
	"testing"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
)

func TestAnEntryThatWasRuledTooSlowIsMeasuredAgain(t *testing.T) {
	reports, err := lru.New[string, measure.Report](reportsKept)
	if err != nil {
		t.Fatal(err)
	}
	w := &Worker{reports: reports}
	w.keepReport("passed", measure.Report{})
	w.keepReport("broken", measure.Report{Failure: &refusal.Error{Code: "PROGRAM_FAILED"}})
	w.keepReport("ruled", measure.Report{Failure: &refusal.Error{Code: guard.Code}})
	if kept := reports.Keys(); !slices.Equal(kept, []string{"passed", "broken"}) {
		t.Errorf("the worker keeps the reports %q", kept)
	}
}
