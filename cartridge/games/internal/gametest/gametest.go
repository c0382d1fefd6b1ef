// Package gametest lets the tests of built-in games call a cartridge with plain
// Go values, from its source or from its bundle.
package gametest

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Object is a JSON object.
type Object = map[string]any

// An Engine answers calls by their functions' labels.
type Engine func(label string, input []byte) ([]byte, error)

// Source runs a game as ordinary Go.
func Source(game guest.Game) Engine {
	return func(label string, input []byte) ([]byte, error) {
		return game.Call("tb."+game.Slug+"."+label, string(input))
	}
}

// Load loads the bundle in dir until the test ends.
func Load(t testing.TB, dir string) *cartridge.Game {
	t.Helper()
	box, err := sandbox.New(config.Sandbox{})
	Must(t, err)
	t.Cleanup(func() { Must(t, box.Close()) })
	bundle, err := cartridge.Open(dir)
	Must(t, err)
	game, err := cartridge.Load(t.Context(), box, bundle)
	Must(t, err)
	return game
}

// Sandboxed runs a loaded game.
func Sandboxed(t testing.TB, game *cartridge.Game) Engine {
	return func(label string, input []byte) ([]byte, error) { return game.Call(t.Context(), label, input) }
}

// Call makes a call that must succeed, and decodes its answer into output.
func (e Engine) Call(t testing.TB, label string, input, output any) {
	t.Helper()
	answer, err := e(label, Encode(t, input))
	Must(t, err)
	Must(t, json.Unmarshal(answer, output))
}

// Refusal makes a call to a Source engine and returns its refusal, or nil.
func (e Engine) Refusal(t testing.TB, label string, input any) (refusal *guest.Error) {
	t.Helper()
	if _, err := e(label, Encode(t, input)); err != nil && (!errors.As(err, &refusal) || refusal.Internal) {
		t.Fatalf("%s failed by its own fault: %v", label, err)
	}
	return refusal
}

// A Match is a wave of one.
type Match struct {
	t      testing.TB
	engine Engine
	State  string            `json:"wave_state"`
	Deltas []json.RawMessage `json:"-"`
	faults []cartridge.Fault
}

// Open starts a match.
func (e Engine) Open(t testing.TB, board any, seed uint64, maxTurns int) *Match {
	t.Helper()
	m := &Match{t: t, engine: e}
	e.Call(t, "worldgen", Object{"seeds": []uint64{seed}, "map": board, "max_turns": maxTurns}, m)
	return m
}

// Views returns each seat's view, and none once the match is over.
func (m *Match) Views() (views []json.RawMessage) {
	m.t.Helper()
	var answer struct {
		Views []struct{ View json.RawMessage }
	}
	m.engine.Call(m.t, "observe", m, &answer)
	for _, entry := range answer.Views {
		views = append(views, entry.View)
	}
	return views
}

// Step plays an action for each seat, and reports whether the match is over.
func (m *Match) Step(actions ...any) (done bool) {
	m.t.Helper()
	entries := make([]Object, len(actions))
	for seat, action := range actions {
		entries[seat] = Object{"m": 0, "seat": seat, "action": action}
	}
	var answer struct {
		State  string            `json:"wave_state"`
		Deltas []json.RawMessage `json:"replay_delta"`
		Done   []bool
		Faults []cartridge.Fault
	}
	m.engine.Call(m.t, "step", Object{"wave_state": m.State, "actions": entries}, &answer)
	m.State, m.Deltas = answer.State, append(m.Deltas, answer.Deltas...)
	m.faults = answer.Faults
	return answer.Done[0]
}

// WantFault fails the test unless a seat's fault in the last step, as "strike: "
// or "note: " and its message, starts with want. For "" it must have none.
func (m *Match) WantFault(seat int, want string) {
	m.t.Helper()
	got := ""
	for _, fault := range m.faults {
		if fault.Seat == seat {
			got = map[bool]string{true: "strike: ", false: "note: "}[fault.Strike] + fault.Message
		}
	}
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		m.t.Errorf("seat %d has the fault %q, want %q", seat, got, want)
	}
}

// Result returns how the match stands.
func (m *Match) Result() cartridge.Result {
	m.t.Helper()
	var answer struct{ Results []cartridge.Result }
	m.engine.Call(m.t, "finish", m, &answer)
	return answer.Results[0]
}

// Same fails the test unless two values are the same as JSON.
func Same(t testing.TB, what string, got, want any) {
	t.Helper()
	a, b := canonical(t, got), canonical(t, want)
	if string(Encode(t, a)) != string(Encode(t, b)) {
		t.Fatalf("%s differs (-want +got):\n%.3000s", what, cmp.Diff(b, a))
	}
}

func canonical(t testing.TB, value any) any {
	decoded, err := rawjson.Decode(Encode(t, value))
	Must(t, err)
	return decoded
}

// Encode returns value as JSON.
func Encode(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	Must(t, err)
	return text
}

// Decode returns JSON text as a T.
func Decode[T any](t testing.TB, text []byte) (value T) {
	t.Helper()
	Must(t, json.Unmarshal(text, &value))
	return value
}

// Read returns a file's bytes.
func Read(t testing.TB, name string) json.RawMessage {
	t.Helper()
	data, err := os.ReadFile(name)
	Must(t, err)
	return data
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
