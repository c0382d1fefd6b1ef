package kalam

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/testenv"
)

func TestATurnBuysTheLoopStepsThatItIsSaidTo(t *testing.T) {
	for kind, name := range map[string]string{entry.KindPython: "work.py", entry.KindJavaScript: "work.mjs"} {
		work := entry.Entry{Kind: kind, Files: fileset.Set{name: must(os.ReadFile(testenv.Root(t, "tools", "bench", "clock", name)))}}
		agreed := ants().Terms().WithTurnMS(20)
		program := must(load(t, work)).(*loadedEntry).code.(*programCode).program
		process := must(program.Start(t.Context(), agreed.For(kind), 0, nil))
		defer process.Close()
		said := agreed.Buys(kind).Steps
		for _, percent := range []int64{85, 115} {
			_, fuel, err := process.Ask(t.Context(), fmt.Appendf(nil, `{"loop":%d,"search":0}`, said*percent/100))
			if (err == nil) != (percent < 100) {
				t.Errorf("%s: %d%% of %d steps took %d fuel (%v); run tools/bench/clock for the rate", kind, percent, said, fuel, err)
			}
		}
	}
}

func TestTheManualSaysWhatATurnBuys(t *testing.T) {
	page := string(must(os.ReadFile(testenv.Root(t, "docs", "clock.md"))))
	figures := regexp.MustCompile(`[\d.,]+ (ms|s|million|billion)\b|\d+,\d+`)
	for _, game := range games.Builtins() {
		manifest := must(cartridge.Read(game.Files)).Manifest
		row := fmt.Sprintf("| %s | %d |", manifest.Name, manifest.Limits.TurnMS)
		for _, kind := range []string{entry.KindPython, entry.KindJavaScript, entry.KindProgram, entry.KindModel} {
			row += " " + strings.Join(figures.FindAllString(manifest.Terms().Buys(kind).Summary, -1), "; ") + " |"
		}
		if !strings.Contains(page, row) {
			t.Errorf("docs/clock.md lacks the row\n%s", row)
		}
	}
}
