package season_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/audit"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// These tests run whole ladders, over HTTP, on a game whose matches take milliseconds.
const game = "cycles"

type table = map[string]any

var (
	duel = client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger", "swerver"}}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// refused takes a call's results, and returns a check of its refusal's code and a part of its detail.
func refused[T any](_ T, err error) func(t *testing.T, code string, detail ...string) {
	return func(t *testing.T, code string, detail ...string) {
		t.Helper()
		refusal, ok := errors.AsType[*client.Error](err)
		if !ok || refusal.Code != code || !strings.Contains(refusal.Detail, strings.Join(detail, "")) {
			t.Fatalf("got %v, want %s %s", err, code, detail)
		}
	}
}

type ladder struct {
	*somatest.Ladder
	t *testing.T
}

func start(t *testing.T, opts somatest.Options) ladder {
	t.Parallel()
	opts.Games = []string{game}
	return ladder{somatest.Start(t, opts), t}
}

// brief returns settings under which matches last 12 turns and a version settles after 4.
func brief(rules table, settings ...table) table {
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

// endless keeps a season playing until its test ends.
var endless = table{"fill": table{"games": 100_000}}

func rider(direction string) client.Files {
	return somatest.Bot{Answer: fmt.Sprintf("[%q]", direction)}.Files()
}

func (l ladder) submit(user *client.Client, id client.SeasonID, model string, files client.Files) (client.Version, error) {
	target := client.SubmissionTarget{Season: id.Slug, Model: model}
	return user.Submit(l.t.Context(), client.Submission{Game: id.Game, SubmissionTarget: target, Files: files})
}

// verdict submits an entry and follows it through admission and trial.
func (l ladder) verdict(user *client.Client, id client.SeasonID, model string, files client.Files) client.Version {
	l.t.Helper()
	v, err := l.submit(user, id, model, files)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == 422 {
		return client.Version{Status: "rejected", RejectReason: refusal.Code, RejectDetail: refusal.Detail}
	}
	check(l.t, err)
	l.DB.Await(l.t, "a verdict", func() bool {
		v = must(user.Version(l.t.Context(), v.VersionID))
		return v.Decided()
	})
	return v
}

func (l ladder) enter(user *client.Client, id client.SeasonID, model string, files client.Files) client.Version {
	l.t.Helper()
	v := l.verdict(user, id, model, files)
	if v.Status != "active" {
		l.t.Fatalf("%s is %s: %s: %s", model, v.Status, v.RejectReason, v.RejectDetail)
	}
	return v
}

func (l ladder) count(query string, args ...any) (n int) {
	l.t.Helper()
	check(l.t, l.DB.Pool.QueryRow(l.t.Context(), "SELECT count(*) FROM "+query, args...).Scan(&n))
	return n
}

func (l ladder) exec(statement string, args ...any) {
	l.t.Helper()
	_, err := l.DB.Pool.Exec(l.t.Context(), statement, args...)
	check(l.t, err)
}

// settle waits until every version in play has so many matches, and none is in flight.
func (l ladder) settle(id client.SeasonID, matches int64) []client.Standing {
	l.t.Helper()
	l.DB.Await(l.t, "the season to settle", func() bool {
		return !slices.ContainsFunc(l.table(id), func(s client.Standing) bool { return s.RoundMatches < matches }) &&
			l.count("matches WHERE status IN ('pending', 'running', 'finished')") == 0
	})
	return l.table(id)
}

func (l ladder) table(id client.SeasonID) []client.Standing {
	return must(l.Admin.Standings(l.t.Context(), id, "open")).Entries
}

func (l ladder) awaitClose(id client.SeasonID) {
	l.t.Helper()
	l.DB.Await(l.t, "the close", func() bool { return must(l.Admin.Season(l.t.Context(), id)).State == "closed" })
}

// endWindow moves a season's window into the past, which no request may do.
func (l ladder) endWindow(id client.SeasonID) {
	l.exec(`UPDATE seasons SET submissions_open_at = now() - interval '2 hours', submissions_close_at = now() - interval '1 minute',
		spec = (spec::jsonb || jsonb_build_object(
			'submissions_open_at', now() - interval '2 hours', 'submissions_close_at', now() - interval '1 minute'))::json
		WHERE slug = $1`, id.Slug)
}

func (l ladder) awaitProblem(code string) (found client.Problem) {
	l.t.Helper()
	l.DB.Await(l.t, "the problem "+code, func() bool {
		return slices.ContainsFunc(must(l.Admin.Status(l.t.Context())).Problems, func(p client.Problem) bool {
			found = p
			return p.Code == code
		})
	})
	return found
}

func (l ladder) audit(id client.SeasonID) seasonlog.Audit {
	box := must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	return must(audit.Season(l.t.Context(), l.Admin, id, audit.Options{Sandbox: box}))
}

func (l ladder) auditClean(id client.SeasonID) seasonlog.Audit {
	l.t.Helper()
	report := l.audit(id)
	if len(report.Findings) > 0 {
		l.t.Fatal(strings.Join(report.Findings, "\n"))
	}
	return report
}

// altered returns the game's bundle with some files changed. It keeps any signatures.
func altered(bundle *cartridge.Bundle, change func(files map[string][]byte)) *cartridge.Bundle {
	files := map[string][]byte{}
	for _, name := range bundle.Files() {
		if body, _ := bundle.File(name); !strings.HasPrefix(name, "baselines/surveyor") { // It is slow to compress.
			files[name] = slices.Clone(body)
		}
	}
	change(files)
	return must(cartridge.New(files))
}

// newEngine adds a custom section to the component, which changes its digest and nothing else.
func newEngine(files map[string][]byte) {
	files["tb-cycles.wasm"] = append(files["tb-cycles.wasm"], 0, 3, 2, 'v', '2')
	delete(files, "viz/engine.json")
}
