package kalam

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
)

func TestAModelSentToTheWrongGameIsToldSo(t *testing.T) {
	baselines := map[string]string{"ants": "nano", "cycles": "hugger", "reversi": "cornerer"}
	var bundles []*cartridge.Bundle
	for _, builtin := range games.Builtins() {
		bundles = append(bundles, must(cartridge.Read(builtin.Files)))
	}
	for _, madeFor := range bundles {
		files, ok := madeFor.Baseline(baselines[madeFor.Slug])
		if !ok {
			t.Fatalf("%s ships no such baseline", madeFor.Slug)
		}
		for _, sentTo := range bundles {
			report := must(shelf().Measure(t.Context(), nil, sentTo, sentTo.Terms(), files))
			switch failure := report.Failure; {
			case sentTo == madeFor:
				if failure != nil || len(report.Warnings) > 0 {
					t.Errorf("in its own game, %s: %v, warnings %q", madeFor.Slug, failure, report.Warnings)
				}
			case failure == nil || !strings.HasPrefix(failure.Detail, "this model seems to be for another game") || !strings.Contains(failure.Detail, sentTo.Manifest.Name):
				t.Errorf("a model for %s, sent to %s: %v", madeFor.Slug, sentTo.Slug, failure)
			}
		}
	}
}
