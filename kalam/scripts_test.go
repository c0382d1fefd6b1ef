package kalam

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/ladder"
)

func python(source string) entry.Entry {
	return entry.Entry{Kind: entry.KindPython, Files: fileset.Set{"bot.py": []byte(source)}}
}

func strikeTurns(seat envelope.Seat) (turns []int) {
	for _, strike := range seat.StrikeCauses {
		turns = append(turns, strike.Turn)
	}
	return turns
}

func TestAScriptsMatchRecordsWhatASecondPlayNeeds(t *testing.T) {
	files := python("import sys\nimport ways\ndef act(view): return [ways.WAYS[sys.argv[1]]] * len(view['mine'])\n")
	files.Files["ways.py"] = []byte("WAYS = {'up': 'N', 'north': 'N'}\n")
	rival := scripted("[]")
	r := must(cartridge.ParseReplay("replay", must(play(t, tinyMatch(1, 4, must(load(t, files, "up")), rival)).Replay.Encode())))

	seat := r.Seats[0]
	if seat.Kind != entry.KindPython || seat.Digests != files.Digests() || !slices.Equal(seat.Args, []string{"up"}) || seat.Strikes > 0 {
		t.Errorf("the seat is %+v", seat)
	}
	if len(r.Terms.Runtimes) != 1 || r.Terms.Runtimes[entry.KindPython] != fetch.Python.Digest || len(r.Terms.ByKind) != 1 {
		t.Errorf("the terms are %+v", r.Terms)
	}
	if err := Conform(t.Context(), ants(), r, []Entrant{must(load(t, files, seat.Args...)), rival}); err != nil {
		t.Error(err)
	}
	// The other argument plays the same moves, so only the digest can tell.
	err := Conform(t.Context(), ants(), r, []Entrant{must(load(t, files, "north")), rival})
	if !errors.As(err, new(*playlog.Difference)) || !strings.Contains(err.Error(), "result_digest") {
		t.Errorf("with another argument: %v", err)
	}
	r.Terms.Runtimes[entry.KindPython] = fetch.QuickJS.Digest
	if err := Conform(t.Context(), ants(), r, []Entrant{must(load(t, files, "up")), rival}); err == nil || !strings.Contains(err.Error(), "but the terms name") {
		t.Errorf("on another runtime: %v", err)
	}
}

func TestAModelTakesNoArguments(t *testing.T) {
	if _, err := load(t, hog(1, false), "--depth"); err == nil || !strings.Contains(err.Error(), "a model takes no arguments") {
		t.Errorf("got %v", err)
	}
}

// thinker burns 30 ms of fuel on every second turn, the first of them turn 1.
const thinker = `import rung
turn = -1
def act(view):
    global turn
    turn += 1
    print("turn", turn)
    until = rung.fuel_left() - turn % 2 * 30 * 2_000_000
    while rung.fuel_left() > max(until, 0):
        pass
    return []
`

func TestASeasonsClockReachesTheSeat(t *testing.T) {
	own := func(rules ladder.ProgramRules) ladder.KindRules { return ladder.KindRules{Python: rules} }
	for name, c := range map[string]struct {
		rules   ladder.ExecutionRules
		maxWork int64
		struck  []int
	}{
		"five times the turn":    {ladder.ExecutionRules{TurnMS: 7}, 0, nil},
		"a turn of its own":      {ladder.ExecutionRules{ByKind: own(ladder.ProgramRules{TurnMS: 20})}, 0, []int{1, 3, 5}},
		"another kind's turn":    {ladder.ExecutionRules{TurnMS: 4, ByKind: ladder.KindRules{Program: ladder.ProgramRules{TurnMS: 99}}}, 0, []int{1, 3, 5}},
		"a bank for two turns":   {ladder.ExecutionRules{TurnMS: 4, BankMS: 25}, 0, []int{5}},
		"a bank of its own":      {ladder.ExecutionRules{TurnMS: 4, BankMS: 25, ByKind: own(ladder.ProgramRules{BankMS: 15})}, 0, []int{3, 5}},
		"a cap that it fits":     {ladder.ExecutionRules{TurnMS: 100}, 7 * terms.FuelPerMS, nil},
		"a cap that it does not": {ladder.ExecutionRules{TurnMS: 100}, 5 * terms.FuelPerMS, []int{1, 3, 5}},
	} {
		entrants := []Entrant{must(load(t, python(thinker))), scripted("[]")}
		match := tinyMatch(1, 7, entrants...)
		match.Terms, match.Seats[0].MaxWork = SeasonTerms(match.Terms, ladder.Rules{Execution: c.rules}), c.maxWork
		outcome := play(t, match)
		if got := strikeTurns(outcome.Replay.Seats[0]); !slices.Equal(got, c.struck) {
			t.Errorf("%s: struck on turns %v, want %v", name, got, c.struck)
		}
		if len(c.struck) == 3 && string(outcome.StruckLogs[0]) != "turn 0\nturn 1\n" || outcome.StruckLogs[1] != nil {
			t.Errorf("%s: at the first strike the logs were %q", name, outcome.StruckLogs)
		}
		if err := Conform(t.Context(), ants(), outcome.Replay, entrants); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAdmissionTellsAScriptsAuthorWhatIsWrong(t *testing.T) {
	for source, want := range map[string][]string{
		"def act(view)\n    return []\n":                               {"SYNTAX_ERROR", "bot.py", "1"},
		"import torch\ndef act(view): return []\n":                     {"IMPORT_MISSING", "torch", "numpy"},
		"def act(view):\n    return view['ants']\n":                    {"PROGRAM_FAILED: case 0: exception: bot.py:2: KeyError", `bot.py", line 2, in act`},
		"SIZE = 1 // 0\ndef act(view): return []\n":                    {"PROGRAM_FAILED", "ZeroDivisionError", `bot.py", line 1`},
		"def act(view):\n    print('\\0\\x1b\\n' * 9000)\n    1 / 0\n": {"PROGRAM_FAILED", `\x00\x1b`, `bot.py", line 3`},
		"def act(view):\n    while True: pass\n":                       {"TOO_SLOW: case 0", "bot.py:2 in act", "a loop that never ends"},
		"def act(view):\n    while True: print('x' * 9999)\n":          {"TOO_SLOW", "bot.py:2 in act"},
		"def act(view): return []\nwhile True: pass\n":                 {"TOO_SLOW", "bot.py:2 in <module>"},
		"def act(view):\n    print([])\n":                              {"ACTION_INVALID", "it returned None", "an entry for Ants"},
	} {
		report := must(shelf().Measure(t.Context(), nil, ants().Bundle, ants().Terms().WithTurnMS(100), python(source)))
		_, refused := ladder.Judge(report, ladder.DefaultSeason())
		for _, part := range want {
			if refused == nil || !strings.Contains(refused.Error(), part) || len(refused.Detail) > 10_000 {
				t.Errorf("%q: got %.3000v, want %q in it", source, refused, part)
			}
		}
	}
}

func TestARefusalSaysEachThingOnce(t *testing.T) {
	javaScript := func(source string) entry.Entry {
		return entry.Entry{Kind: entry.KindJavaScript, Files: fileset.Set{"bot.js": []byte(source)}}
	}
	for want, files := range map[string]entry.Entry{
		"takes 0 positional arguments": python("def act(): return []"),
		"an entry for Ants":            python("def act(view)"),
		"rename it to act":             javaScript("function Act(view) {}"),
		"it returned nothing":          javaScript("function act(view) { console.log(1) }"),
		"it returned null":             javaScript("function act(view) { return null }"),
		"TypeError":                    javaScript("function act(view) { view.a.b }"),
		"at act (bot.js:2)":            javaScript("function act(view) {\n while (true) Math.abs(1) }"),
		"fuel\n    at act":             javaScript("function act(view) {\n while (true) {} }"),
	} {
		report := must(shelf().Measure(t.Context(), nil, ants().Bundle, ants().Terms().WithTurnMS(20), files))
		if report.Failure == nil || strings.Count(report.Failure.Detail, want) != 1 {
			t.Errorf("got %v, want %q in it once", report.Failure, want)
		}
	}
}

func TestAScriptThatBuildsTablesIsAdmittedOnFewerCases(t *testing.T) {
	files := python("import numpy\nTABLE = {(a, b): a * b for a in range(700) for b in range(700)}\ndef act(view): return []\n")
	report := must(shelf().Measure(t.Context(), nil, ants().Bundle, ants().Terms(), files))
	if report.Failure != nil || report.Cases < fewestCases || report.Cases > 20 || report.TensorsDigest != files.Digests().FilesHash {
		t.Errorf("%+v", report)
	}
}

func TestPlainPythonFitsTheDefaultTurn(t *testing.T) {
	for game, path := range map[string]string{
		"ants":    testenv.Root(t, "cartridge", "games", "ants", "starters", "python", "bot.py"),
		"reversi": "testdata/python/two_ply.py",
	} {
		bundle := builtin(t, game, false)
		allowed := bundle.Terms().For(entry.KindPython)
		program := must(load(t, python(string(must(os.ReadFile(path)))))).(*loadedEntry).code.(*programCode).program
		process := must(program.Start(t.Context(), allowed, 0, nil))
		defer process.Close()
		// The longest view is of the largest board, or has the most discs and moves.
		view := slices.MaxFunc(must(bundle.Observations()), func(a, b json.RawMessage) int { return len(a) - len(b) })
		if _, fuel, err := process.Ask(t.Context(), view); err != nil || uint64(fuel) > allowed.Program.TurnFuel/2 {
			t.Errorf("%s: %d fuel of %d, %v", game, fuel, allowed.Program.TurnFuel, err)
		}
	}
}

func TestARuntimeIsLoadedAndCountedOnce(t *testing.T) {
	must(load(t, python("def act(view): pass"))) // The sandbox now has the interpreter.
	memory, gets := must(budget.NewMemory(4096*mib)), 0
	source := func(ctx context.Context, kind, digest string) ([]byte, error) {
		gets++
		return testenv.Fetcher().Runtime(ctx, kind, digest)
	}
	agreed := ants().Terms().WithRuntime(entry.KindPython, fetch.Python.Digest)
	var held []int64
	shelves := []*Shelf{NewLocalShelf(box(), source, nil), NewLocalShelf(box(), source, nil)}
	for _, s := range shelves {
		for _, answer := range []string{"1", "2"} {
			_, release, err := s.LendFiles(t.Context(), memory, python("def act(view): return "+answer), agreed)
			if err != nil {
				t.Fatal(err)
			}
			release()
			bytes, _ := memory.Reserved()
			held = append(held, bytes)
		}
	}
	for _, s := range shelves {
		s.Close()
	}
	if left, _ := memory.Reserved(); gets != len(shelves) || held[0] < 100*mib || slices.Max(held) != held[0] || left != 0 {
		t.Errorf("it was read %d times; the budget held %v, and then %d", gets, held, left)
	}
}

func TestARuntimeThatCannotBeHadIsNoFaultOfTheEntry(t *testing.T) {
	type source = func(context.Context, string, string) ([]byte, error)
	junk := func(context.Context, string, string) ([]byte, error) { return []byte("junk"), nil }
	for name, c := range map[string]struct {
		source      source
		build, want string
	}{
		"no source":   {nil, "", "nowhere to get it"},
		"other bytes": {junk, fetch.Python.Digest, "but the one at hand is"},
		"no runtime":  {junk, "", "RUNTIME_INVALID"},
		"no network": {func(context.Context, string, string) ([]byte, error) {
			return nil, refusal.Unavailable.New("FETCH_FAILED", "no network")
		}, "", "no network"},
	} {
		agreed := ants().Terms().WithRuntime(entry.KindPython, c.build)
		report, err := NewLocalShelf(box(), c.source, nil).Measure(t.Context(), nil, ants().Bundle, agreed, python("def act(view): pass"))
		if _, refused := refusal.As(err); err == nil || refused || report.Failure != nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, %v", name, report.Failure, err)
		}
	}
}
