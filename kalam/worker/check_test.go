package worker

import (
	"slices"
	"testing"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/ladder"
)

func TestAnEntryThatWasRuledTooSlowIsMeasuredAgain(t *testing.T) {
	reports, err := lru.New[string, ladder.Report](reportsKept)
	if err != nil {
		t.Fatal(err)
	}
	w := &Worker{reports: reports}
	w.keepReport("passed", ladder.Report{})
	w.keepReport("broken", ladder.Report{Failure: &ladder.Refusal{Code: "PROGRAM_FAILED"}})
	w.keepReport("ruled", ladder.Report{Failure: &ladder.Refusal{Code: kalam.CodeRuledTooSlow}})
	if kept := reports.Keys(); !slices.Equal(kept, []string{"passed", "broken"}) {
		t.Errorf("the worker keeps the reports %q", kept)
	}
}
