// Package seasontest has what the tests of a ladder's packages share: a whole
// [Ladder] that is driven over HTTP, and a [Bench] with no server or worker.
package seasontest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/audit"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// Upload uploads one of the game's boards.
func (l Ladder) Upload(id client.SeasonID, name string, opts client.BoardOptions) client.Board {
	board, _ := somatest.Bundle(l.T, Game).Board(name)
	lo.Must(l.Admin.UploadBoard(l.T.Context(), id, board.JSON, opts))
	return lo.Must(l.Admin.AwaitBoard(l.T.Context(), id, name))
}

// Game is one whose matches take milliseconds.
const Game = "cycles"

type table = map[string]any

// Duel is a board of two seats, and two baselines.
var Duel = client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger", "swerver"}}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Refused takes a call's results, and returns a check of its refusal's code and a part of its detail.
func Refused[T any](_ T, err error) func(t *testing.T, code string, detail ...string) {
	return func(t *testing.T, code string, detail ...string) {
		t.Helper()
		refusal, ok := errors.AsType[*client.Error](err)
		if !ok || refusal.Code != code || !strings.Contains(refusal.Detail, strings.Join(detail, "")) {
			t.Fatalf("got %v, want %s %s", err, code, detail)
		}
	}
}

// A Ladder is a whole ladder, and the test that drives it over HTTP.
type Ladder struct {
	*somatest.Ladder
	T *testing.T
}

// Start starts a ladder that has [Game], and lets the test run beside others.
func Start(t *testing.T, opts somatest.Options) Ladder {
	t.Parallel()
	opts.Games = []string{Game}
	return Ladder{somatest.Start(t, opts), t}
}

// Brief returns settings under which matches last 12 turns and a version settles after 4.
func Brief(rules table, settings ...table) table {
	all := table{"execution": table{"max_turns": 12}, "pairing": table{"burst": 4, "steady_cap": 0}}
	for name, block := range rules {
		merged := table{}
		if old, ok := all[name]; ok {
			merged = old.(table)
		}
		maps.Copy(merged, block.(table))
		all[name] = merged
	}
	out := table{"rules": all}
	for _, more := range settings {
		maps.Copy(out, more)
	}
	return out
}

// Endless keeps a season playing until its test ends.
var Endless = table{"fill": table{"games": 100_000}}

// Rider returns a program that always rides one way.
func Rider(direction string) client.Files {
	return client.Files{Program: bottest.Bot{Answer: fmt.Sprintf("[%q]", direction)}.Wasm()}
}

// Submit sends an entry under a model's name.
func (l Ladder) Submit(user *client.Client, id client.SeasonID, model string, files client.Files) (client.Version, error) {
	target := client.SubmissionTarget{Season: id.Slug, Model: model}
	return user.Submit(l.T.Context(), client.Submission{Game: id.Game, SubmissionTarget: target, Files: files})
}

// Verdict submits an entry and follows it through admission and trial.
func (l Ladder) Verdict(user *client.Client, id client.SeasonID, model string, files client.Files) client.Version {
	l.T.Helper()
	v, err := l.Submit(user, id, model, files)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == 422 {
		return client.Version{Status: "rejected", RejectReason: refusal.Code, RejectDetail: refusal.Detail}
	}
	check(l.T, err)
	l.DB.Await(l.T, "a verdict", func() bool {
		v = lo.Must(user.Version(l.T.Context(), v.VersionID))
		return v.Decided()
	})
	return v
}

// Enter is [Ladder.Verdict] for an entry that must come into play.
func (l Ladder) Enter(user *client.Client, id client.SeasonID, model string, files client.Files) client.Version {
	l.T.Helper()
	v := l.Verdict(user, id, model, files)
	if v.Status != "active" {
		l.T.Fatalf("%s is %s: %s: %s", model, v.Status, v.RejectReason, v.RejectDetail)
	}
	return v
}

// Count counts the rows of what follows FROM in a query.
func (l Ladder) Count(query string, args ...any) (n int) {
	l.T.Helper()
	check(l.T, l.DB.Pool.QueryRow(l.T.Context(), "SELECT count(*) FROM "+query, args...).Scan(&n))
	return n
}

// Exec runs a statement as the database's owner.
func (l Ladder) Exec(statement string, args ...any) {
	l.T.Helper()
	_, err := l.DB.Pool.Exec(l.T.Context(), statement, args...)
	check(l.T, err)
}

// Settle waits until every version in play has so many matches, and none is in flight.
func (l Ladder) Settle(id client.SeasonID, matches int64) []client.Standing {
	l.T.Helper()
	l.DB.Await(l.T, "the season to settle", func() bool {
		return !slices.ContainsFunc(l.Table(id), func(s client.Standing) bool { return s.RoundMatches < matches }) &&
			l.Count("matches WHERE status IN ('pending', 'running', 'finished')") == 0
	})
	return l.Table(id)
}

// Table returns a season's open table.
func (l Ladder) Table(id client.SeasonID) []client.Standing {
	return lo.Must(l.Admin.Standings(l.T.Context(), id, "open")).Entries
}

// AwaitClose returns once a season has closed.
func (l Ladder) AwaitClose(id client.SeasonID) {
	l.T.Helper()
	l.DB.Await(l.T, "the close", func() bool { return lo.Must(l.Admin.Season(l.T.Context(), id)).State == "closed" })
}

// EndWindow moves a season's window into the past, which no request may do.
func (l Ladder) EndWindow(id client.SeasonID) {
	l.Exec(`UPDATE seasons SET submissions_open_at = now() - interval '2 hours', submissions_close_at = now() - interval '1 minute',
		spec = (spec::jsonb || jsonb_build_object(
			'submissions_open_at', now() - interval '2 hours', 'submissions_close_at', now() - interval '1 minute'))::json
		WHERE slug = $1`, id.Slug)
}

// AwaitProblem returns once the ladder's status has a problem with that code.
func (l Ladder) AwaitProblem(code string) (found client.Problem) {
	l.T.Helper()
	l.DB.Await(l.T, "the problem "+code, func() bool {
		return slices.ContainsFunc(lo.Must(l.Admin.Status(l.T.Context())).Problems, func(p client.Problem) bool {
			found = p
			return p.Code == code
		})
	})
	return found
}

// Audit audits a season, replays included.
func (l Ladder) Audit(id client.SeasonID) seasonlog.Audit {
	box := lo.Must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	return lo.Must(audit.Season(l.T.Context(), l.Admin, id, audit.Options{Sandbox: box}))
}

// AuditClean is [Ladder.Audit] for a season that must be sound.
func (l Ladder) AuditClean(id client.SeasonID) seasonlog.Audit {
	l.T.Helper()
	report := l.Audit(id)
	if len(report.Findings) > 0 {
		l.T.Fatal(strings.Join(report.Findings, "\n"))
	}
	return report
}

// EveryMatch pages through a query, a few matches at a time.
func (l Ladder) EveryMatch(user *client.Client, query client.MatchQuery) (all []client.Match) {
	for query.Limit = 3; ; {
		page := lo.Must(user.Matches(l.T.Context(), query))
		all = append(all, page.Matches...)
		if page.NextCursor == nil {
			return all
		}
		query.Cursor = *page.NextCursor
	}
}
