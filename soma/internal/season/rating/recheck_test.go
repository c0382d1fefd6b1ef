package rating_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAWrongResultIsOutvotedAndItsWorkerSidelined(t *testing.T) {
	l, id := seasontest.Stalled(t, table{"pairing": table{"burst": 1}, "replays": table{"recheck_share": 1}})
	liar := l.Puppet("liar")
	match := liar.Pending()
	token := liar.Claim(match, 60_000)
	l.Worker(t, "second")
	l.DB.Await(t, "the second worker", func() bool { return l.Count("live_workers") == 2 })
	liar.Finish(match, token)
	l.AwaitProblem("no_third_worker")
	l.Worker(t, "third")

	l.DB.Await(t, "the verdict", func() bool { return must(l.Admin.Match(t.Context(), match.String())).Status == "voided" })
	for _, w := range must(l.Admin.Workers(t.Context())) {
		if w.Sidelined != (w.Name == "liar") {
			t.Errorf("%+v", w)
		}
	}
	l.Settle(id, 1)
	l.DB.Await(t, "the honest result to be borne out", func() bool { return l.Count("checks WHERE kind = 'replay' AND status = 'judged'") == 3 })
	if report := l.AuditClean(id); report.Voided != 1 || report.Matches != 1 {
		t.Fatalf("%+v", report)
	}
	if restarted := l.Puppet("liar"); l.Count("live_workers WHERE id = $1", restarted.ID) > 0 {
		t.Fatal("a restart lifts the sidelining")
	}
	check(t, l.Admin.SidelineWorker(t.Context(), "liar", false))
	if l.Count("workers WHERE sidelined_at IS NOT NULL") > 0 {
		t.Fatal("it stays sidelined")
	}
}

// Half of the matches are played a second time, on a machine that is busy with the rest of the tests.
func TestManyWorkersAgreeAndSpreadTheMatches(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	l.Worker(t, "second")
	l.DB.Await(t, "both workers", func() bool { return l.Count("live_workers") == 2 })
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"replays": table{"recheck_share": 0.5}}), client.Shipped{Boards: []string{"duel-2p", "pillars-2p"}})
	for i := range 6 {
		must(l.Admin.UploadBaseline(t.Context(), id, fmt.Sprint("copy", i), somatest.Files(t, seasontest.Game, "swerver"), true))
	}
	l.DB.Await(t, "the field", func() bool { return len(l.Table(id)) == 6 })
	must(l.Admin.ChangeSeason(t.Context(), id, table{"fill": table{"games": 40}}))
	l.Settle(id, 40)
	l.DB.Await(t, "the second plays", func() bool { return l.Count("checks WHERE status <> 'judged'") == 0 })
	if l.Count("checks WHERE kind = 'replay'") < 20 || l.Count("audit_log WHERE action = 'match.dispute'")+l.Count("checks WHERE cardinality(avoid) > 1") > 0 {
		t.Fatal("too few were played again, or two plays differ")
	}
	l.AuditClean(id)

	seen := map[string]map[string]int{}
	for _, m := range l.AwaitMatches(t, id, 120) {
		for seat, p := range m.Players {
			if seen[p.Model] == nil {
				seen[p.Model] = map[string]int{}
			}
			for _, what := range []string{m.Map, fmt.Sprint("seat ", seat), "against " + m.Players[1-seat].Model} {
				seen[p.Model][what]++
			}
		}
	}
	for model, counts := range seen {
		if len(counts) != 2+2+5 || slices.Min([]int{counts["duel-2p"], counts["pillars-2p"], counts["seat 0"], counts["seat 1"]}) < 10 {
			t.Errorf("%s: %v", model, counts)
		}
	}
}
