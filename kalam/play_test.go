package kalam

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/pack"
)

func TestStrikesAddUpToAForfeit(t *testing.T) {
	asked := 0
	failing := playerFunc(func(turn int) (string, error) {
		if asked++; turn%2 == 1 {
			return "", &terms.Strike{Cause: "test", Message: "odd turn"}
		}
		return "[]", nil
	})
	r := play(t, tinyMatch(1, 30, failing, scripted("[]"))).Replay
	if seat := r.Seats[0]; seat.Strikes != 5 || !seat.Forfeited || seat.StrikeCauses[4].Turn != 9 || asked != 10 {
		t.Errorf("asked %d times: %+v", asked, seat)
	}
	if r.Turns != 30 || !slices.Equal(r.EngineRanks, []int{1, 1}) || !slices.Equal(r.Ranks(), []int{3, 1}) {
		t.Errorf("%d turns, engine ranks %v, ranks %v", r.Turns, r.EngineRanks, r.Ranks())
	}
	read := must(cartridge.ParseReplay("replay", must(r.Encode())))
	if err := ants().VerifyReplay(t.Context(), read); err != nil {
		t.Error(err)
	}
}

func silentFrom(first int) Entrant {
	return playerFunc(func(turn int) (string, error) {
		if turn >= first {
			return "", &terms.Strike{}
		}
		return "[]", nil
	})
}

func TestNoActionCanVoidAMatch(t *testing.T) {
	want := play(t, tinyMatch(1, 4, silentFrom(0), scripted(`["N","N"]`))).Replay
	for name, action := range map[string]string{
		"not JSON":    `["N"`,
		"two values":  `["N"]},{"m":0,"seat":1,"action":["S"]`,
		"too long":    `"` + strings.Repeat("N", 2<<20) + `"`,
		"too deep":    strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"bad UTF-8":   "\"\xff\"",
		"half a pair": `"\ud800"`,
	} {
		got := play(t, tinyMatch(1, 4, playerFunc(func(int) (string, error) { return action, nil }), scripted(`["N","N"]`))).Replay
		if got.Seats[0].Strikes != 4 || got.Seats[0].StrikeCauses[3].Turn != 3 || got.Seats[1].Strikes != 0 || !cmp.Equal(got.Deltas, want.Deltas) {
			t.Errorf("%s: seats %+v, deltas %s", name, got.Seats, got.Deltas)
		}
	}
}

func TestAPlatformFaultIsNoStrike(t *testing.T) {
	fault := errors.New("disk on fire")
	_, err := Play(t.Context(), ants(), tinyMatch(1, 9, playerFunc(func(int) (string, error) { return "", fault }), scripted("[]")))
	if !errors.Is(err, fault) {
		t.Errorf("got %v", err)
	}
}

func TestTermsOfAnotherSemanticsAreRefused(t *testing.T) {
	match := tinyMatch(1, 9, scripted("[]"), scripted("[]"))
	match.Terms.Semantics++
	if _, err := Play(t.Context(), ants(), match); !errors.Is(err, ErrSemantics) {
		t.Errorf("got %v", err)
	}
}

func TestAWaveGivesEachMatchItsOwnReplay(t *testing.T) {
	terms := tinyMatch(0, 200).Terms
	run := func(seeds ...uint64) []*envelope.Replay {
		var openings []cartridge.Opening
		for _, seed := range seeds {
			openings = append(openings, cartridge.Opening{Board: ants().Boards()[seed%2*2+1], Seed: seed})
		}
		referee := must(Open(t.Context(), ants(), terms, openings...))
		for !referee.Done() {
			var actions []cartridge.Action
			for _, view := range must(referee.Views(t.Context())) {
				// Every ant marches one way, and a different way in each seat and match.
				order := `"` + string("NESW"[(uint64(view.Seat+referee.Turn()/9)+seeds[view.Match])%4]) + `"`
				actions = append(actions, cartridge.Action{Match: view.Match, Seat: view.Seat, JSON: []byte("[" + strings.Repeat(order+",", 30) + order + "]")})
			}
			if err := referee.Step(t.Context(), actions); err != nil {
				t.Fatal(err)
			}
		}
		return must(referee.Finish(t.Context()))
	}
	for m, together := range run(0, 1, 3) {
		if alone := run(together.Seed)[0]; alone.ResultDigest != together.ResultDigest {
			t.Errorf("match %d differs from the same match alone", m)
		}
	}
}

func TestModelsPlayTheSameMatchAgain(t *testing.T) {
	entry := must(load(t, sharedModel(t, "nano-memory")))
	first := play(t, tinyMatch(5, 40, entry, entry)).Replay
	if first.Seats[0].Strikes > 0 || first.Seats[0].InferTurns == 0 {
		t.Fatalf("%+v", first.Seats[0])
	}
	// The match between leaves memory in the seats that the entry reuses.
	if other := play(t, tinyMatch(6, 40, entry, entry)).Replay; other.ResultDigest == first.ResultDigest {
		t.Error("another seed gave the same digest")
	}
	if err := Conform(t.Context(), ants(), first, []Entrant{entry, entry}); err != nil {
		t.Error(err)
	}
	err := Conform(t.Context(), ants(), first, []Entrant{entry, scripted("[]")})
	if d, ok := errors.AsType[*playlog.Difference](err); !ok || !strings.HasPrefix(d.What, "turn ") {
		t.Errorf("with another entrant: %v", err)
	}
}

func TestAClassCapsOneSeatsWork(t *testing.T) {
	entry := must(load(t, sharedModel(t, "nano")))
	match := tinyMatch(5, 10, entry, entry)
	match.Seats[1].MaxWork = 1000
	r := play(t, match).Replay
	if r.Seats[0].Strikes != 0 || r.Seats[1].Strikes == 0 || r.Seats[1].InferTurns > 0 || r.Seats[1].StrikeCauses[0].Cause != "too_slow" {
		t.Fatalf("%+v", r.Seats)
	}
	if err := Conform(t.Context(), ants(), r, []Entrant{entry, entry}); err != nil {
		t.Error(err)
	}
}

func TestUnrulyProgramsHarmOnlyThemselves(t *testing.T) {
	module := must(pack.BuildCommand(t.Context(), "testdata/unruly"))
	const orders = `["N","N","E","E","S","S","W","W"]`
	calm := play(t, tinyMatch(1, 12, silentFrom(3), scripted(orders))).Replay
	for vice, cause := range map[string]string{"spins ": "fuel", "sleeps": "fuel", "floods": "action_size", "exits ": "exit", "hoards": "memory"} {
		t.Run(vice, func(t *testing.T) {
			t.Parallel()
			entry := must(load(t, entry.Program(bytes.Replace(module, []byte("vice=......"), []byte("vice="+vice), 1))))
			match := tinyMatch(1, 12, entry, scripted(orders))
			match.Terms = match.Terms.WithTurnMS(50)
			outcome := play(t, match)
			r := outcome.Replay
			if s := r.Seats[0]; !s.Forfeited || s.StrikeCauses[0].Turn != 3 || s.StrikeCauses[0].Cause != cause {
				t.Errorf("want %s on turn 3, got %+v", cause, s)
			}
			if message := r.Seats[0].StrikeCauses[0].Message; strings.Contains(message, "the seat wrote: ") != (vice == "floods") {
				t.Errorf("the message is %q", message)
			}
			if r.Seats[1].Strikes != 0 || !cmp.Equal(r.Deltas, calm.Deltas) || !bytes.HasPrefix(outcome.Logs[0], []byte("thinking\n")) || outcome.Logs[1] != nil {
				t.Errorf("the rival: %+v; logs %.50q", r.Seats[1], outcome.Logs)
			}
			if again := play(t, match).Replay; !cmp.Equal(again.Seats[0].StrikeCauses, r.Seats[0].StrikeCauses) || again.ResultDigest != r.ResultDigest {
				t.Errorf("played again: %+v", again.Seats[0])
			}
		})
	}
}
