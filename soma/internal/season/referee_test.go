package season_test

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAnOwnerIsToldOfBadActions(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"pairing": table{"forfeit_strikes": 1}}), duel)
	ada := l.User(t, "ada")

	lower := l.verdict(ada, id, "lower", rider("n"))
	if lower.RejectReason != "FORFEIT" || !strings.HasSuffix(lower.RejectDetail, `the seat wrote: ["n"]`) {
		t.Fatalf("%+v", lower)
	}
	if players := must(ada.Match(ctx, lower.Trial.MatchID)).Players; players[0].Rank != 2 || players[1].Rank != 1 {
		t.Errorf("the places of a match with a forfeit: %+v", players)
	}

	// An order too many is no strike.
	const told = `only the first order of the list is read; the seat wrote: ["-","<b>"]`
	wordy := l.enter(ada, id, "wordy", somatest.Bot{Answer: `["-","<b>"]`}.Files())
	if log := must(ada.Log(ctx, wordy.Trial.MatchID, 0)); !strings.HasSuffix(wordy.Trial.Fault, told) || !strings.Contains(string(log), told) {
		t.Errorf("the trial's fault is %q, and its log %q", wordy.Trial.Fault, log)
	}
	if seen := must(l.Anonymous.Version(ctx, wordy.VersionID)); seen.Trial.Fault != "" {
		t.Errorf("anyone is told %q", seen.Trial.Fault)
	}
}
