package kalam

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/terms"
)

// builtin loads a built-in game, or the former engine on which its older seasons run.
func builtin(t *testing.T, slug string, former bool) *cartridge.Game {
	t.Helper()
	all := games.Builtins()
	game := all[slices.IndexFunc(all, func(b cartridge.Builtin) bool { return b.Slug == slug })]
	bundle := must(cartridge.Read(game.Files))
	if former {
		bundle = must(game.FormerBundle(game.FormerEngines()[0]))
	}
	loaded := must(cartridge.Load(t.Context(), box(), bundle))
	t.Cleanup(func() { loaded.Close() })
	return loaded
}

func playOn(t *testing.T, game *cartridge.Game, terms terms.Terms, board string, entrants ...Entrant) *playlog.Outcome {
	t.Helper()
	match := Match{Seed: 1, Terms: terms}
	match.Board, _ = game.Board(board)
	for _, entrant := range entrants {
		match.Seats = append(match.Seats, Seat{Entrant: entrant})
	}
	outcome, err := Play(t.Context(), game, match)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestIllegalMovesForfeitInReversi(t *testing.T) {
	game := builtin(t, "reversi", false)
	files, _ := game.Baseline("cornerer")
	cornerer := must(load(t, files))
	r := playOn(t, game, game.Terms(), "classic", always("[99,99]"), cornerer).Replay
	if !slices.Equal(strikesOf(r), []int{5, 0}) || !slices.Equal(r.Places(), []int{2, 1}) {
		t.Fatalf("strikes %v, places %v", strikesOf(r), r.Places())
	}
	if strike := r.Seats[0].StrikeCauses[0]; strike.Cause != "illegal_action" || !strings.HasSuffix(strike.Message, "the seat wrote: [99,99]") {
		t.Errorf("%+v", strike)
	}

	// The seats move in turn, so their fifth strikes fall on different turns.
	r = playOn(t, game, game.Terms(), "classic", silentFrom(0), always("[99,99]")).Replay
	if r.EngineRanks[0] == r.EngineRanks[1] || r.Ranks()[0] != r.Ranks()[1] || !slices.Equal(r.Places(), []int{1, 1}) {
		t.Errorf("two that never moved: engine ranks %v, ranks %v, places %v", r.EngineRanks, r.Ranks(), r.Places())
	}
}

func TestOldTermsKeepTheirOrderOfForfeits(t *testing.T) {
	game := builtin(t, "reversi", true)
	terms := game.Terms()
	terms.Semantics = 1
	r := playOn(t, game, terms, "classic", silentFrom(0), silentFrom(0)).Replay
	if !slices.Equal(slices.Sorted(slices.Values(r.Ranks())), []int{3, 4}) || !slices.Equal(r.Places(), r.EngineRanks) {
		t.Errorf("ranks %v, places %v", r.Ranks(), r.Places())
	}

	// Its engine reports no faults, so the owner is told by the head.
	outcome := playOn(t, game, game.Terms(), "classic", always("[99,99]"), silentFrom(0))
	if fault := outcome.ChiefFault(0); outcome.Replay.Seats[0].Strikes != 0 || !strings.HasSuffix(fault, "[99,99]") {
		t.Errorf("strikes %v, fault %q", strikesOf(outcome.Replay), fault)
	}
}

func TestTheSeatThatForfeitsLaterIsAhead(t *testing.T) {
	for _, c := range []struct{ first, second, place int }{{0, 0, 1}, {0, 1, 2}} {
		r := play(t, tinyMatch(1, 8, silentFrom(c.first), silentFrom(c.second))).Replay
		if !slices.Equal(r.Places(), []int{c.place, 1}) {
			t.Errorf("silent from %d and %d: places %v", c.first, c.second, r.Places())
		}
	}
}

func TestAntsTellsOfUnreadOrdersAndPunishesNone(t *testing.T) {
	held := play(t, tinyMatch(1, 25, scripted("[]"), scripted("[]")))
	outcome := play(t, tinyMatch(1, 25, always(`["n"]`), scripted("[]")))
	if r := outcome.Replay; r.Seats[0].Strikes != 0 || !slices.Equal(r.Scores, held.Replay.Scores) || outcome.Notes[0].Count != 25 {
		t.Fatalf("strikes %v, scores %v, notes %+v", strikesOf(r), r.Scores, outcome.Notes[0])
	}
	log := string(outcome.Log(0))
	for _, want := range []string{`turn 0: no strike: ant 0 holds, since its order is not "N"`, `the seat wrote: ["n"]`, "not played as written: 25"} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %s:\n%s", want, log)
		}
	}
	if outcome.Log(1) != nil || outcome.ChiefFault(1) != "" {
		t.Errorf("the rival is told %s", outcome.Log(1))
	}
}

func TestPaddingLeavesNoTraceInAnts(t *testing.T) {
	padded := always(`["-"` + strings.Repeat(`,"-"`, 16000) + "]")
	got := play(t, tinyMatch(1, 10, padded, scripted("[]"))).Replay
	want := play(t, tinyMatch(1, 10, scripted("[]"), scripted("[]"))).Replay
	if fmt.Sprintf("%s", got.Deltas) != fmt.Sprintf("%s", want.Deltas) {
		t.Errorf("the first delta has %d bytes, and not %d", len(got.Deltas[0]), len(want.Deltas[0]))
	}
}

func TestPaddersCannotVoidAMatchOnAFormerEngine(t *testing.T) {
	game := builtin(t, "ants", true)
	padders := slices.Repeat([]Entrant{always(`["-"` + strings.Repeat(",0", 32000) + "]")}, 7)
	r := playOn(t, game, game.Terms(), "basic-xlarge-8p", append(padders, scripted("[]"))...).Replay
	if want := []int{2, 2, 2, 2, 2, 2, 2, 1}; !slices.Equal(r.Places(), want) || r.Seats[0].StrikeCauses[0].Cause != "replay_share" {
		t.Fatalf("places %v, strikes %v after %d turns", r.Places(), strikesOf(r), r.Turns)
	}
	if err := game.VerifyReplay(t.Context(), r); err != nil {
		t.Error(err)
	}
}

func TestStrikesQuoteWhatTheSeatWrote(t *testing.T) {
	for want, entrant := range map[string]Entrant{
		`the seat wrote: ['N']`:                            always(`['N']`),
		`the seat wrote: \x1b[2J\x00\xff`:                  always("\x1b[2J\x00\xff"),
		`the seat wrote: ` + strings.Repeat("é", 40) + "…": always(strings.Repeat("é", 40000)),
	} {
		strikes := play(t, tinyMatch(1, 1, entrant, scripted("[]"))).Replay.Seats[0].StrikeCauses
		if len(strikes) != 1 || !strings.HasSuffix(strikes[0].Message, want) {
			t.Errorf("got %+v, want %s", strikes, want)
		}
	}
}
