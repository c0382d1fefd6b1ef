package kalam

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
)

func cacheMisses(t *testing.T) entry.Entry {
	return entry.Program(must(os.ReadFile(testenv.Data(t, "unruly", "cache-misses.wasm"))))
}

// slowReader is a model whose adapter reads that many subnormal numbers from text
// on each turn. Each takes 500 times its price, unless it is surcharged.
func slowReader(numbers int) entry.Entry {
	onnx, manifest := antsHog(1, false)
	const zeros = `{"zeros":[{"merge":[[1,5],{"var":"size"}]},"f32"]}`
	reads := `{"map":[[` + strings.Repeat(`"1.3e-315",`, numbers/10) + `0],{"+":[` + strings.Repeat(`{"var":""},`, 10) + `0]}]}`
	return entry.Model(onnx, []byte(strings.Replace(string(manifest), zeros, `{"and":[`+reads+`,`+zeros+`]}`, 1)))
}

// impatience shrinks the reserve, which keeps a test short.
const impatience = 0.05

// absent is an entrant that must not be run.
type absent struct{ Entrant }

func (absent) Sit(context.Context, terms.Terms, int) (Player, error) {
	return nil, errors.New("a seat that was ruled too slow was run again")
}

func TestAStallingSeatForfeitsAndItsReplaySaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		files     entry.Entry
		semantics int
	}{"program": {cacheMisses(t), terms.LatestSemantics}, "adapter": {slowReader(500_000), 1}} {
		t.Run(name, func(t *testing.T) {
			entry := must(load(t, c.files))
			entry.(*loadedEntry).patience = impatience
			match := tinyMatch(1, 6, entry, scripted("[]"))
			match.Terms = match.Terms.WithTurnMS(30)
			match.Terms.Semantics = c.semantics
			r := must(cartridge.ParseReplay("replay", must(must(Play(t.Context(), ants(), match)).Replay.Encode())))

			ruling := r.Seats[0].Ruling()
			if ruling == nil || ruling.Turn != 0 || !strings.HasPrefix(ruling.Message, "too slow") || !r.Seats[0].Forfeited || r.Seats[1].Strikes != 0 {
				t.Fatalf("%+v", r.Seats)
			}
			if ranks := r.Ranks(); ranks[0] <= ranks[1] {
				t.Errorf("the ranks are %v", ranks)
			}
			if err := ants().VerifyReplay(t.Context(), r); err != nil {
				t.Error(err)
			}
			if err := Conform(t.Context(), ants(), r, []Entrant{absent{entry}, scripted("[]")}); err != nil {
				t.Error(err)
			}
			r.Seats[0].StrikeCauses[0].Turn++
			if ants().VerifyReplay(t.Context(), r) == nil {
				t.Error("a replay whose ruling was moved still verifies")
			}
		})
	}
}

func ruledOn(slow int) Entrant {
	return playerFunc(func(turn int) (string, error) {
		if turn == slow {
			return "", asRuling(guard.TooSlow)
		}
		return `["N"]`, nil
	})
}

func TestASecondPlayTakesRulingsAndMakesNone(t *testing.T) {
	const never = -1
	rival := scripted("[]")
	ruled := play(t, tinyMatch(1, 8, ruledOn(3), rival)).Replay
	if err := Conform(t.Context(), ants(), ruled, []Entrant{ruledOn(never), rival}); err != nil || ruled.Seats[0].Ruling().Turn != 3 {
		t.Errorf("on a faster machine: %v", err)
	}
	honest := play(t, tinyMatch(1, 8, ruledOn(never), rival)).Replay
	if err := Conform(t.Context(), ants(), honest, []Entrant{ruledOn(3), rival}); !errors.Is(err, errUnruled) || errors.As(err, new(*playlog.Difference)) {
		t.Errorf("on a far slower machine: %v", err)
	}
}

func TestASecondPlayIsPatient(t *testing.T) {
	entry := must(load(t, slowReader(10))).(*loadedEntry)
	for semantics, least := range map[int]float64{1: 1e9, 2: 10} {
		second := &secondPlayer{Seat: Seat{Entrant: entry}, terms: ants().Terms()}
		second.terms.Semantics = semantics
		must(second.Act(t.Context(), 0, must(ants().Observations())[0]))
		if got := second.player.(*modelPlayer).entry.patience; got < least || entry.patience != 1 {
			t.Errorf("semantics %d: limits are stretched %v times, and %v for a first play", semantics, got, entry.patience)
		}
	}
}

func TestEachSemanticsKeepsItsPrices(t *testing.T) {
	entry := must(load(t, slowReader(2000)))
	for semantics, want := range map[int]int{1: 0, 2: 2} {
		match := tinyMatch(1, 2, entry, scripted("[]"))
		match.Terms.Semantics = semantics
		r := play(t, match).Replay
		if seat := r.Seats[0]; seat.Strikes != want || want > 0 && seat.StrikeCauses[0].Cause != "adapter_over_budget" {
			t.Errorf("semantics %d: %+v", semantics, seat)
		}
		if err := Conform(t.Context(), ants(), r, []Entrant{entry, scripted("[]")}); err != nil {
			t.Errorf("semantics %d: %v", semantics, err)
		}
	}
}

func TestAdmissionRefusesAStaller(t *testing.T) {
	terms := ants().Terms().WithTurnMS(30)
	terms.Semantics = 1 // under which the model's adapter is within its budget
	for name, files := range map[string]entry.Entry{"program": cacheMisses(t), "adapter": slowReader(500_000)} {
		report, err := shelf().measure(t.Context(), nil, &measuring{game: ants().Bundle, terms: terms, patience: impatience}, files)
		if f := report.Failure; err != nil || f == nil || f.Code != guard.Code || !strings.HasPrefix(f.Detail, "case 0: too slow") {
			t.Errorf("%s: %+v, %v", name, f, err)
		}
	}
}

func TestAProgramThatStartsSlowlyIsTriedOnFewerCases(t *testing.T) {
	files := entry.Program(must(os.ReadFile(testenv.Data(t, "unruly", "deep-recursion.wasm"))))
	terms := ants().Terms()
	all := must(shelf().Measure(t.Context(), nil, ants().Bundle, terms, files))
	terms.Program.StartFuel = 1200 // Its first call to WASI takes most of that.
	few := must(shelf().Measure(t.Context(), nil, ants().Bundle, terms, files))
	if all.Failure != nil || few.Failure != nil || all.Cases < 200 || few.Cases < startsInAll || few.Cases > startsInAll+3 {
		t.Errorf("%d cases, %v; then %d, %v", all.Cases, all.Failure, few.Cases, few.Failure)
	}
}

func TestAdmissionIsGuardedInAll(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		each     time.Duration // with an allowance of a second
		slowness float64
		ruled    int // the case, or -1
	}{{5 * s, 1, -1}, {6 * s, 1, 5}, {10 * s, 1, 1}, {10 * s, 2, -1}} {
		sheet, ruled := timesheet{slowness: func() float64 { return c.slowness }}, -1
		if err := sheet.load(t.Context(), 16<<20, func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		for i := 0; i < 200 && ruled < 0; i++ {
			if sheet.add(c.each, s) != nil {
				ruled = i
			}
		}
		if ruled != c.ruled {
			t.Errorf("%+v: ruled on case %d", c, ruled)
		}
	}
}

func TestLoadingCountsAsAPartOfAdmission(t *testing.T) {
	sheet := timesheet{slowness: func() float64 { return 1 }}
	err := sheet.load(t.Context(), 1<<20, func() error {
		sheet.spent += 31 * time.Second
		return nil
	})
	if !errors.Is(err, slowToLoad) {
		t.Errorf("got %v", err)
	}
}
