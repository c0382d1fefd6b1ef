package terms

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/rung-ladder/rung/internal/entry"
)

func game() Terms {
	return Terms{MaxTurns: 10, Program: ProgramTerms{StartFuel: 5000 * FuelPerMS, MemoryBytes: 64 << 20}}.WithTurnMS(100)
}

func TestEachKindGetsItsAllowance(t *testing.T) {
	banked := game().WithBankMS(700)
	set := banked.WithAllowance(entry.KindPython, Allowance{TurnMS: 30, MemoryBytes: 1 << 20}).WithAllowance(entry.KindModel, Allowance{TurnMS: 7})
	for name, c := range map[string]struct {
		terms Terms
		kind  string
		want  Allowance
	}{
		"a program":            {set, entry.KindProgram, Allowance{100, 700, 5000, 64 << 20}},
		"a model has no bank":  {set, entry.KindModel, Allowance{TurnMS: 7}},
		"a script by default":  {banked, entry.KindPython, Allowance{500, 700, 20_000, 128 << 20}},
		"a script that is set": {set, entry.KindPython, Allowance{30, 700, 20_000, 1 << 20}},
		"a long turn":          {game().WithTurnMS(1000), entry.KindJavaScript, Allowance{2000, 0, 20_000, 128 << 20}},
		"a longer turn":        {game().WithTurnMS(9000), entry.KindJavaScript, Allowance{9000, 0, 20_000, 128 << 20}},
	} {
		p := c.terms.Buys(c.kind)
		if got := (Allowance{p.TurnMS, p.BankMS, p.StartMS, p.MemoryBytes}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
	if got := set.MatchMS(entry.KindProgram); got != 10*100+700 {
		t.Errorf("a match allows %v ms", got)
	}
}

func TestACapLeavesEveryKindTheSameShareOfItsTurn(t *testing.T) {
	terms := game().WithAllowance(entry.KindPython, Allowance{TurnMS: 500})
	half := int64(terms.Program.TurnFuel / 2)
	for _, kind := range []string{entry.KindProgram, entry.KindPython} {
		if got, whole := terms.Capped(kind, half).Program.TurnFuel, terms.For(kind).Program.TurnFuel; got != whole/2 {
			t.Errorf("%s gets %d of %d", kind, got, whole)
		}
	}
	if got := terms.Capped(entry.KindModel, half).Work; got != half {
		t.Errorf("a model gets %d", got)
	}
}

func TestSeatingAScriptWritesOutItsAllowance(t *testing.T) {
	before := game().WithAllowance(entry.KindProgram, Allowance{TurnMS: 1})
	seated := before.WithRuntime(entry.KindPython, "sha256:1")
	if len(before.ByKind) != 1 || before.Runtimes != nil {
		t.Errorf("the original changed: %+v", before)
	}
	if again := seated.WithRuntime(entry.KindPython, "sha256:1"); !reflect.DeepEqual(again, seated) {
		t.Errorf("a second seat changed the terms to %+v", again)
	}
	if !reflect.DeepEqual(seated.For(entry.KindPython).Program, before.For(entry.KindPython).Program) {
		t.Error("seating changed the allowance")
	}
}

// A later release may change the defaults, and a stored match must not notice.
func TestStoredTermsOweNothingToTheDefaults(t *testing.T) {
	const stored = `{"turn_ms":100,"program":{"bank_fuel":2000000},"runtimes":{"python":"sha256:1"},` +
		`"by_kind":{"python":{"turn_ms":3,"bank_ms":4,"start_ms":5,"memory_bytes":6}}}`
	var terms Terms
	if err := json.Unmarshal([]byte(stored), &terms); err != nil {
		t.Fatal(err)
	}
	want := ProgramTerms{TurnFuel: 3 * FuelPerMS, BankFuel: 4 * FuelPerMS, StartFuel: 5 * FuelPerMS, MemoryBytes: 6}
	if got := terms.For(entry.KindPython).Program; got != want {
		t.Errorf("got %+v", got)
	}
}

func TestWhatATurnBuysIsSaidInFamiliarUnits(t *testing.T) {
	for want, got := range map[string]Purchase{
		"A turn buys up to 1 billion multiply-adds.":                                         game().WithBankMS(5).Buys(entry.KindModel),
		"A turn buys up to 12,000 multiply-adds.":                                            game().BuysCapped(entry.KindModel, 12_345),
		"A turn buys about 5.7 ms of C or C++ on a laptop, or 20 million simple loop steps.": game().Buys(entry.KindProgram),
		"A turn buys about 0.57 s of C or C++ on a laptop, or 2 billion simple loop steps. " +
			"For hard turns there is a bank of about 34 s more in each match.": game().WithTurnMS(10_000).WithBankMS(MaxBankMS).Buys(entry.KindProgram),
	} {
		if got.Summary != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
