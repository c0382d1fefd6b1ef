package kalam

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

var fragile = sync.OnceValue(func() *cartridge.Game {
	ctx := context.Background()
	plugin, _ := ants().File("plugin.json")
	bundle := must(cartridge.New(map[string][]byte{
		"fragile.wasm":   must(pack.Component(ctx, must(pack.BuildReactor(ctx, "testdata/fragile")))),
		"plugin.json":    []byte(strings.NewReplacer("tb.ants", "tb.fragile", "tb-ants", "fragile").Replace(string(plugin))),
		"cartridge.json": []byte(`{"game":"fragile","version":"1","abi":1,"limits":{"boards":{"players":[3,3]}}}`),
	}))
	const fuel = 200 * terms.FuelPerMS // It ends a call that spins soon.
	impatient := must(sandbox.New(config.Sandbox{Limits: config.Limits{FuelBackstop: fuel}}))
	return must(cartridge.Load(ctx, impatient, bundle))
})

func always(action string) Entrant {
	return playerFunc(func(int) (string, error) { return action, nil })
}

func fragileMatch(board string, turns int, actions ...string) Match {
	match := Match{Terms: fragile().Terms()}
	match.Board = must(cartridge.ParseBoard("board", fmt.Appendf(nil, `{"id":%q,"players":3}`, board)))
	match.Terms.MaxTurns = turns
	for _, action := range actions {
		match.Seats = append(match.Seats, Seat{Entrant: always(action)})
	}
	return match
}

func strikesOf(replay *envelope.Replay) (strikes []int) {
	for _, seat := range replay.Seats {
		strikes = append(strikes, seat.Strikes)
	}
	return strikes
}

func TestTheSeatThatBreaksACallIsStruck(t *testing.T) {
	for _, c := range []struct {
		board   string
		actions []string
		strikes []int
		played  string
	}{
		{"plain", []string{`"a"`, `"crash"`, `"c"`}, []int{0, 2, 0}, `["a","","c"]`},
		{"plain", []string{`"crash"`, `"b"`, `"crash"`}, []int{2, 0, 2}, `["","b",""]`},
		{"plain", []string{`"water"`, `"oil"`, `"c"`}, []int{2, 0, 0}, `["","oil","c"]`},
		{"plain", []string{`"a"`, `"b"`, `"then observe"`}, []int{0, 0, 1}, `["a","b",""]`},
		{"plain", []string{`"then finish"`, `"b"`, `"c"`}, []int{2, 0, 0}, `["","b","c"]`},
		{"plain", []string{`"a"`, `"swell"`, `"c"`}, []int{0, 2, 0}, `["a","","c"]`},
		{"plain", []string{`"a"`, `"spin"`, `"c"`}, []int{0, 2, 0}, `["a","","c"]`},
		{"needy", []string{`"a"`, `"crash"`, `"c"`}, []int{0, 2, 0}, `["a","","c"]`},
	} {
		t.Run(c.board+strings.Join(c.actions, ""), func(t *testing.T) {
			outcome, err := Play(t.Context(), fragile(), fragileMatch(c.board, 2, c.actions...))
			if err != nil {
				t.Fatal(err)
			}
			r := outcome.Replay
			if !slices.Equal(strikesOf(r), c.strikes) || !strings.Contains(string(r.Deltas[0]), c.played) {
				t.Fatalf("strikes %v, deltas %s", strikesOf(r), r.Deltas)
			}
			culprit := slices.Index(c.strikes, slices.Max(c.strikes))
			strike := r.Seats[culprit].StrikeCauses[0]
			if strike.Cause != "step_failed" || !strings.HasSuffix(strike.Message, c.actions[culprit]) || strings.Contains(strike.Message, "secret") {
				t.Errorf("%+v", strike)
			}
			if err := fragile().VerifyReplay(t.Context(), r); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAStepThatFailsInSilenceIsTheCartridgesFault(t *testing.T) {
	_, err := Play(t.Context(), fragile(), fragileMatch("doomed", 2, `"a"`, `"b"`, `"c"`))
	if failure, ok := errors.AsType[*sandbox.Error](err); !ok || failure.TimedOut() {
		t.Errorf("got %v", err)
	}
}

func TestOneMatchOfAWaveIsBlamedAlone(t *testing.T) {
	match := fragileMatch("plain", 1)
	opening := cartridge.Opening{Board: match.Board}
	referee := must(Open(t.Context(), fragile(), match.Terms, opening, opening))
	err := referee.Step(t.Context(), []cartridge.Action{
		{Match: 0, Seat: 1, JSON: []byte(`"fine"`)},
		{Match: 1, Seat: 1, JSON: []byte(`"crash"`)},
	})
	if err != nil || referee.Seat(0, 1).Strikes != 0 || referee.Seat(1, 1).Strikes != 1 {
		t.Errorf("%v: %+v and %+v", err, referee.Seat(0, 1), referee.Seat(1, 1))
	}
}

func TestPaddersPayFromTheirOwnShares(t *testing.T) {
	padding := `"` + strings.Repeat("x", 64<<10-2) + `"`
	match := fragileMatch("plain", 260, padding, padding, `"honest"`)
	outcome, err := Play(t.Context(), fragile(), match)
	if err != nil {
		t.Fatal(err)
	}
	r := outcome.Replay
	for _, seat := range r.Seats[:2] {
		if !seat.Forfeited || seat.StrikeCauses[0].Cause != "replay_share" || len(seat.StrikeCauses[0].Message) > 200 {
			t.Errorf("a padder: %+v", seat)
		}
	}
	if !slices.Equal(r.Places(), []int{2, 2, 1}) || r.Seats[2].Strikes != 0 || r.Turns != 260 {
		t.Errorf("places %v and strikes %v after %d turns", r.Places(), strikesOf(r), r.Turns)
	}
	if size := len(must(r.Encode())); size > envelope.MaxDeltaBytes {
		t.Errorf("the replay has %d bytes", size)
	}
}

func TestBlameHoldsUnderSemantics1(t *testing.T) {
	match := fragileMatch("plain", 2, `"a"`, `"crash"`, `"c"`)
	match.Terms.Semantics = 1
	outcome, err := Play(t.Context(), fragile(), match)
	if err != nil || !slices.Equal(strikesOf(outcome.Replay), []int{0, 2, 0}) {
		t.Errorf("got %v", err)
	}
}
