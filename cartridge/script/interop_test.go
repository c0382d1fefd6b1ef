//go:build interop

package script_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// probe does whatever its action says, so that one build serves every case.
const probe = `let calls = 0;
globalThis.arcadeGame = {
  prepare: (init) => ({ table: [init.seed] }),
  initialize: (init) => ({ init, value: null }),
  validateAction: (state, action) => action.verdict,
  applyAction(state, action, ctx) {
    calls++;
    if (action.raise) throw new Error("boom");
    return { state: { ...state, value: eval(action.run) } };
  },
  tick: (state, ctx) => ({ state: { ...state, value: ctx } }),
  observe: (state) => ({ visibleState: state.value ?? null, legalActions: [] }),
  result: () => null,
};`

func load(t *testing.T, rules string) (*cartridge.Game, []byte) {
	t.Helper()
	return loadDocument(t, &arcade.Document{
		Kind: "browser", Title: "Probe", Files: []arcade.File{{Path: "rules.js", Content: rules}},
		Play:    &arcade.Play{Mode: arcade.Realtime, Seats: arcade.SeatRange{Min: 1, Max: 1, Default: 1}, MaxDecisionsPerSecond: 2},
		Runtime: &arcade.ScriptRuntime{EntryFile: "rules.js", TickRate: 30, MemoryMiB: 8, TimeoutMS: 1},
	})
}

func loadDocument(t *testing.T, doc *arcade.Document) (*cartridge.Game, []byte) {
	t.Helper()
	engine, err := os.ReadFile(testenv.Tool(t, "node/node_modules/quickjs-wasi/quickjs.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := script.Bundle(t.Context(), engine, "probe", doc)
	if err != nil {
		t.Fatal(err)
	}
	box, err := sandbox.New(config.Sandbox{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Close() })
	game, err := cartridge.Load(t.Context(), box, bundle)
	if err != nil {
		t.Fatal(err)
	}
	return game, bundle.Component()
}

// A reply is the answer to a live call.
type reply struct {
	Wave     json.RawMessage `json:"wave_state"`
	State    json.RawMessage
	Verdicts []*struct{ Code, Detail string }
	Seats    []struct{ View json.RawMessage } `json:"views"`
}

func call(t *testing.T, game *cartridge.Game, label, input string) (answer reply, err error) {
	output, err := game.CallLive(t.Context(), label, []byte(input))
	if err == nil {
		err = json.Unmarshal(output, &answer)
	}
	return answer, err
}

func open(t *testing.T, game *cartridge.Game) (reply, error) {
	const request = `{"seeds":[0],"map":%s,"live":{"match_id":"mat_1","seed":"s","seat_ids":["sea_1"],"observe":true}}`
	return call(t, game, "worldgen", fmt.Sprintf(request, game.Boards()[0].JSON))
}

// step plays one action that many times, and then a tick if elapsedMS is set.
func step(t *testing.T, game *cartridge.Game, from reply, action string, times, elapsedMS int) (reply, error) {
	actions := strings.Join(slices.Repeat([]string{`{"m":0,"seat":0,"action":` + action + `}`}, times), ",")
	return call(t, game, "step", fmt.Sprintf(`{"wave_state":%s,"actions":[%s],"live":{"elapsed_ms":%d,"observe":true}}`, from.Wave, actions, elapsedMS))
}

func TestInteropRulesContract(t *testing.T) {
	game, _ := load(t, probe)
	start, err := open(t, game)
	if err != nil {
		t.Fatal(err)
	}
	const wantStart = `{"init":{"matchId":"mat_1","seed":"s","configuration":{},"roster":[{"seatId":"sea_1","role":"player"}]},"value":null}`
	if string(start.State) != wantStart {
		t.Errorf("the first state is %s", start.State)
	}
	run := func(code string) string { return fmt.Sprintf(`{"run":%q}`, code) }
	for _, c := range []struct{ action, want string }{
		{run("ctx"), `{"matchId":"mat_1","seatId":"sea_1","stateSequence":1,"eventSequence":1,"authoritativeTime":"1970-01-01T00:00:00.000Z","elapsedMs":0}`},
		{run("[typeof Date, typeof fetch, typeof process, typeof require, typeof WebAssembly, typeof performance, typeof this].filter(t => t != 'undefined')"), `[]`},
		{run("[calls, globalThis.kept = (globalThis.kept ?? 0) + 1]"), `[1,1]`},
		{run("[arcadePrepared, Object.isFrozen(arcadePrepared.table), Object.isFrozen(Math)]"), `[{"table":["s"]},true,true]`},
		{run("[typeof settings, typeof refuel]"), `["undefined","undefined"]`},
		{`{"verdict":"no"}`, `rejected NOT_LEGAL no`},
		{`{"verdict":{"code":"TOO_LATE","detail":"slow"}}`, `rejected TOO_LATE slow`},
		{`{"verdict":{"code":"INVALID_SCHEMA"}}`, `rejected NOT_LEGAL`},
		{`{"verdict":false}`, `RULES_FAILED validateAction: TypeError: it must return null`},
		{`{"raise":true}`, `RULES_FAILED rules.js:8: applyAction: Error: boom`},
		{run("Math.random()"), `RULES_FAILED Math.random is not available`},
		{run("'x'.repeat(200000)"), `RULES_FAILED the state is over 192 KiB`},
		{run("state.value = state"), `RULES_FAILED circular`},
		{run("for (;;) try { for (;;); } catch {}"), `RULES_EXHAUSTED budget of work`},
		{run("/(a+)+b/.test('a'.repeat(60))"), `RULES_EXHAUSTED budget of work`},
		{run("(function f() { f() })()"), `TRAP bytes of stack`},
		{run("const all = []; for (;;) all.push(new Uint8Array(100000))"), `RULES_EXHAUSTED out of memory`},
	} {
		// The action is played twice in one call, to show that nothing outlives a method.
		turn, err := step(t, game, start, c.action, 2, 0)
		var got string
		if failure, ok := errors.AsType[*sandbox.Error](err); ok {
			got = failure.Code + " " + failure.Message
		} else if err != nil {
			t.Fatal(err)
		} else if verdict := turn.Verdicts[0]; verdict != nil {
			got = "rejected " + verdict.Code + " " + verdict.Detail
		} else {
			got = string(turn.Seats[0].View)
		}
		first, rest, _ := strings.Cut(c.want, " ")
		if !strings.HasPrefix(got, first) || !strings.Contains(got, rest) {
			t.Errorf("%s\n got %s\nwant %s", c.action, got, c.want)
		}
	}

	ticked, err := step(t, game, start, "", 0, 33)
	if want := `{"matchId":"mat_1","tick":1,"stateSequence":0,"eventSequence":1,"elapsedMs":0,"deltaMs":33}`; err != nil || string(ticked.Seats[0].View) != want {
		t.Errorf("a tick saw %+v, %v", ticked.Seats, err)
	}

	wave, err := game.Worldgen(t.Context(), 10, cartridge.Opening{Board: game.Boards()[0], Seed: 1<<64 - 1})
	if kept, _ := json.Marshal(wave); err != nil || !strings.Contains(string(kept), "18446744073709551615") {
		t.Errorf("a 64-bit seed did not reach the rules whole: %s, %v", kept, err)
	}
}

func TestInteropSyntaxErrorsHaveALineAndBuildsRepeat(t *testing.T) {
	game, component := load(t, "const a = 1;\nconst = 2;")
	if _, err := open(t, game); err == nil || !strings.Contains(err.Error(), "rules.js:2: SyntaxError") {
		t.Errorf("got %v", err)
	}
	if _, again := load(t, "const a = 1;\nconst = 2;"); digest.Of(again) != digest.Of(component) {
		t.Error("one source gave two components")
	}
}

// The snapshot holds evaluations of the rules made ahead, which no top level may tell from fresh ones.
func TestInteropTopLevels(t *testing.T) {
	for _, c := range []struct{ top, run, want string }{
		{"globalThis.count = 0", "[calls, ++count]", "[1,1]"},
		{"const seed = arcadePrepared?.table[0]", "seed", `"s"`},
		{"const large = new Uint8Array(2 << 20)", "++large[0]", "1"},
		{"const middling = new Uint8Array(500000)", "++middling[0]", "1"},
		{"let sum = 0; for (let i = 0; i < 100000; i++) sum += i", "sum", "4999950000"},
		{"for (;;);", "", "budget of work"},
		{"throw new Error('early')", "", "rules.js:1: validateAction: Error: early"},
	} {
		game, _ := load(t, c.top+";"+probe)
		turn, err := open(t, game)
		if err == nil {
			// Each action is three methods, so the later ones have no evaluation left.
			action := fmt.Sprintf(`{"run":%q}`, c.run)
			for _, count := range []int{1, 4} {
				turn, err := step(t, game, turn, action, count, 0)
				if err != nil || string(turn.Seats[0].View) != c.want {
					t.Errorf("%s, after %d actions: got %+v, %v; want %s", c.top, count, turn.Seats, err, c.want)
				}
			}
		} else if !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.top, err, c.want)
		}
	}
}

// claims has two seats take numbered cells at once, each cell once.
const claims = `globalThis.arcadeGame = {
  initialize: () => ({ taken: [] }),
  validateAction: (state, action) => (state.taken.includes(action.move.cell) ? "That cell is taken." : null),
  applyAction: (state, action) => ({ state: { taken: [...state.taken, action.move.cell], words: Object.keys(action.words ?? {}).length } }),
  observe: (state) => ({ visibleState: state, legalActions: [{ move: { cell: 7 } }] }),
  spectate: (state) => state,
  result: () => null,
};`

func TestInteropLadderTurnsKeepWhatTheRulesUse(t *testing.T) {
	game, _ := loadDocument(t, &arcade.Document{
		Kind: "browser", Title: "Claims", Files: []arcade.File{{Path: "rules.js", Content: claims}},
		Play:    &arcade.Play{Mode: arcade.TurnBased, Seats: arcade.SeatRange{Min: 2, Max: 2, Default: 2}, MaxDecisionsPerSecond: 2},
		Runtime: &arcade.ScriptRuntime{EntryFile: "rules.js", MemoryMiB: 8, TimeoutMS: 1},
	})
	wave, err := game.Worldgen(t.Context(), 10, cartridge.Opening{Board: game.Boards()[0]})
	if err != nil {
		t.Fatal(err)
	}
	padding := "[" + strings.Repeat("1e20,", 6000) + "0]"
	counted := `{"move":{"cell":2},"words":{"` + strings.Repeat("w", 200) + `":1}}`
	for _, c := range []struct{ action, kept, fault string }{
		{`{"move":{"cell":2}}`, `{"move":{"cell":2}}`, ""},
		{`{"move":{"cell":2,"pad":` + padding + `},"pad":` + padding + `}`, `{"move":{"cell":2}}`, ""},
		{counted, counted, ""},
		{padding, "null", "true the rules' validateAction fails on this action"},
		{"null", "null", "true null is no action"},
		{"1e20", "null", "true legal_actions has no such index"},
		{`{"move":{"cell":7}}`, "null", "false That cell is taken."},
		{"0", "null", "false That cell is taken."},
	} {
		turn, err := game.Step(t.Context(), wave, []cartridge.Action{{JSON: []byte("0")}, {Seat: 1, JSON: []byte(c.action)}})
		if err != nil {
			t.Fatalf("%.60s: %v", c.action, err)
		}
		fault := ""
		for _, f := range turn.Faults {
			fault += fmt.Sprint(f.Strike, " ", f.Message)
		}
		if want := `{"m":0,"t":0,"a":[0,` + c.kept + `]}`; string(turn.Deltas[0]) != want || fault != c.fault {
			t.Errorf("%.60s gave %.100s and %q; want %.100s and %q", c.action, turn.Deltas[0], fault, want, c.fault)
		}
		views, err := game.Observe(t.Context(), turn.Wave)
		frame, decodeErr := game.Frame(t.Context(), &envelope.Replay{Board: game.Boards()[0].JSON, MaxTurns: 10, Deltas: turn.Deltas}, 1)
		var live, decoded struct{ State json.RawMessage }
		if err := errors.Join(err, decodeErr); err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(json.Unmarshal(views[0].JSON, &live), json.Unmarshal(frame, &decoded)); err != nil || string(live.State) != string(decoded.State) {
			t.Errorf("%.60s led to %s, and its delta to %s (%v)", c.action, live.State, decoded.State, err)
		}
	}
}
