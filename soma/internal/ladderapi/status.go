package ladderapi

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/web"
)

type healthAnswer struct {
	Status int
	Body   client.Health
}

// getHealth answers 200 while degraded, since the other games go on.
func (r *Routes) getHealth(ctx context.Context, _ *route.None) (*healthAnswer, error) {
	out := &healthAnswer{http.StatusOK, client.Health{Status: "ok", Quarantined: []client.Quarantine{}}}
	for _, q := range r.seasons.Shelf.Quarantined() {
		out.Body.Status, out.Body.Quarantined = "degraded", append(out.Body.Quarantined, client.Quarantine(q))
	}
	if full := r.web.Disk.Problem(); full != nil {
		out.Body.Status, out.Body.Detail = "degraded", full.Error()
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if r.web.DB.Ping(ctx) != nil {
		out.Status, out.Body.Status, out.Body.Detail = http.StatusServiceUnavailable, "down", "the database does not answer"
	}
	return out, nil
}

func (r *Routes) getStatus(ctx context.Context, _ *route.None) (client.Status, error) {
	q, err := r.db.QueueStatus(ctx)
	if err != nil {
		return client.Status{}, err
	}
	status := client.Status{
		Pending: q.Pending, Playing: q.Playing, Unrated: q.Unrated, Admissions: q.Admissions, Workers: q.Workers, Slots: q.Slots,
		OldestPendingS: q.OldestPendingS, RatingLagS: q.RatingLagS, MatchesPerHour: 12 * q.Recent, Problems: []client.Problem{},
	}
	if full := r.web.Disk.Problem(); full != nil {
		status.Problems = append(status.Problems, client.Problem{Code: "disk_full", Detail: full.Error() + "; uploads are refused until there is room"})
	}
	for _, held := range r.seasons.Shelf.Quarantined() {
		detail := fmt.Sprintf("the engine %s of %s is in quarantine on this server: %s", held.EngineDigest, held.Game, held.Reason)
		status.Problems = append(status.Problems, client.Problem{Code: "quarantined", Detail: detail})
	}
	if q.Workers == 0 {
		status.Problems = append(status.Problems, client.Problem{Code: "no_workers", Detail: "no worker is running; start `rung worker`"})
	}
	for _, find := range []func(context.Context) ([]client.Problem, error){r.runtimeProblems, r.unclaimable, r.slowChecks, r.unpairable, r.sidelined, r.failures} {
		problems, err := find(ctx)
		if err != nil {
			return client.Status{}, err
		}
		status.Problems = append(status.Problems, problems...)
	}
	return status, nil
}

func nameOf(s season.Season) string { return client.SeasonID{Game: s.Game, Slug: s.Slug}.String() }

// unclaimable names the work that no live worker would take.
func (r *Routes) unclaimable(ctx context.Context) (problems []client.Problem, err error) {
	rows, err := r.db.Unclaimable(ctx)
	if err != nil {
		return nil, err
	}
	seasons, err := r.seasonsByID(ctx, route.Each(rows, func(row db.UnclaimableRow) uuid.UUID { return lo.FromPtr(row.SeasonID) }))
	for _, row := range rows {
		p := client.Problem{Code: "no_worker_for_engine", Detail: fmt.Sprintf(
			"No live worker runs the engine %s under semantics %d; %s jobs waiting: %d", row.EngineDigest, row.Semantics, row.Kind, row.Waiting)}
		switch row.Avoided {
		case 1:
			p = client.Problem{Code: "no_second_worker", Detail: fmt.Sprintf("%d results wait to be checked by a worker of another name", row.Waiting)}
		case 2:
			p = client.Problem{Code: "no_third_worker", Detail: fmt.Sprintf("two workers disagree on %d results; a worker of a third name must decide", row.Waiting)}
		}
		if s, ok := seasons[lo.FromPtr(row.SeasonID)]; ok {
			if p.Season = nameOf(s); !auth.From(ctx).Sees(s.ID, s.Visibility) {
				continue
			}
		}
		problems = append(problems, p)
	}
	return problems, err
}

// slowChecks says so when uploads wait long for a worker to measure them.
func (r *Routes) slowChecks(ctx context.Context) ([]client.Problem, error) {
	slow, err := r.db.SlowChecks(ctx)
	if err != nil || slow.Waiting == 0 {
		return nil, err
	}
	detail := fmt.Sprintf("%d uploads have waited over a minute to be checked, the oldest for %.0f seconds", slow.Waiting, slow.OldestS)
	return []client.Problem{{Code: "checks_waiting", Detail: detail}}, nil
}

// unpairable names the seasons in which no match can be made.
func (r *Routes) unpairable(ctx context.Context) (problems []client.Problem, err error) {
	seasons, err := season.DecodeAll(r.db.LiveSeasons(ctx))
	if err != nil {
		return nil, err
	}
	for _, s := range seasons {
		if !auth.From(ctx).Sees(s.ID, s.Visibility) || season.State(s, r.seasons.Clock.Now()) == lifecycle.SeasonScheduled {
			continue
		}
		problem, err := r.whyUnpairable(ctx, s)
		if err != nil {
			return nil, err
		}
		if problem.Season = nameOf(s); problem.Code != "" {
			problems = append(problems, problem)
		}
	}
	return problems, nil
}

func (r *Routes) whyUnpairable(ctx context.Context, s season.Season) (client.Problem, error) {
	boards, err := r.db.BoardsInPlay(ctx, s.ID)
	if err != nil || len(boards) == 0 {
		return client.Problem{Code: "no_boards", Detail: "no board is in play, so there are no trials and no matches"}, err
	}
	if capacity, err := r.db.Capacity(ctx, s.ID); err != nil || capacity.Failures >= schedule.MaxFailuresPerMinute {
		return client.Problem{Code: "pairing_paused", Detail: fmt.Sprintf("%d matches failed in the last minute", capacity.Failures)}, err
	}
	field, err := r.db.FieldSize(ctx, s.ID)
	rivals, what := field.Owners, "owners"
	if s.Spec.Rules.Pairing.SelfPairing {
		rivals, what = field.Versions, "versions"
	}
	fewest := slices.MinFunc(boards, func(a, b db.BoardsInPlayRow) int { return a.Players - b.Players }).Players
	if err != nil || rivals == 0 || rivals >= fewest {
		return client.Problem{}, err
	}
	return client.Problem{Code: "no_board_fits", Detail: fmt.Sprintf("the smallest board seats %d, and the %s in play number %d", fewest, what, rivals)}, nil
}

func (r *Routes) sidelined(ctx context.Context) (problems []client.Problem, err error) {
	workers, err := r.db.Workers(ctx)
	if slices.ContainsFunc(workers, func(w db.WorkersRow) bool { return w.Live && w.Sidelined }) {
		problems = append(problems, client.Problem{Code: "worker_sidelined", Detail: "a worker is sidelined; `rung admin workers` says why"})
	}
	return problems, err
}

// failures names the day's failed matches with the entries that sat in them. Those
// of trials and gauntlets, and a cartridge's own words, are for who may see the match.
func (r *Routes) failures(ctx context.Context) (problems []client.Problem, err error) {
	ids, err := r.db.RecentFailures(ctx)
	if err != nil {
		return nil, err
	}
	caller := auth.From(ctx)
	matches, err := r.matches(auth.As(ctx, auth.Caller{Admin: true}), ids)
	for _, m := range matches {
		admin := caller.AdminOf(m.season.ID)
		if !admin && (m.row.Kind != lifecycle.LadderMatch || !caller.Sees(m.season.ID, m.season.Visibility) || hidesStandings(ctx, m.season)) {
			continue
		}
		entries := route.Each(m.Players, func(p client.Player) string { return fmt.Sprintf("%s/%s v%d", p.Owner, p.Model, p.Version) })
		detail := fmt.Sprintf("%s on %s with %s", m.FaultReason, m.Map, strings.Join(entries, ", "))
		if admin {
			detail += ": " + m.row.FaultDetail
		}
		problems = append(problems, client.Problem{Code: "match_failed", Detail: detail, Season: nameOf(m.season), MatchID: m.MatchID})
	}
	return problems, err
}

func (r *Routes) listWorkers(ctx context.Context, _ *route.None) (client.WorkerList, error) {
	rows, err := r.db.Workers(ctx)
	return client.WorkerList{Workers: route.Each(rows, func(row db.WorkersRow) client.Worker { return client.Worker(row) })}, err
}

func (r *Routes) changeWorker(ctx context.Context, in *struct {
	ID   string `path:"id" maxLength:"300" doc:"A worker's id or name. Every worker of that name changes."`
	Body client.WorkerChange
}) error {
	return pgx.BeginFunc(ctx, r.web.DB, func(tx pgx.Tx) error {
		name, err := db.New(tx).WorkerName(ctx, in.ID)
		if err != nil {
			return store.OrUnknown(err, "worker")
		}
		action, reason := "worker.restore", ""
		if in.Body.Sidelined {
			action, reason = "worker.sideline", "by an admin"
		}
		if err := db.New(tx).SidelineWorker(ctx, in.Body.Sidelined, reason, name); err != nil {
			return err
		}
		return web.Audit(ctx, tx, action, uuid.Nil, name, nil)
	})
}

// queueGauges reads the queue at each scrape. Every server of a ladder shows the same figures.
type queueGauges struct{ *Routes }

func (queueGauges) Describe(chan<- *prometheus.Desc) {}

func (g queueGauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	q, err := g.db.QueueStatus(ctx)
	gauge := func(name, help string, value float64) {
		if desc := prometheus.NewDesc(name, help, nil, nil); err != nil {
			out <- prometheus.NewInvalidMetric(desc, err)
		} else {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
		}
	}
	gauge("rung_matches_pending", "Matches that wait for a worker.", float64(q.Pending))
	gauge("rung_matches_playing", "Matches that workers hold.", float64(q.Playing))
	gauge("rung_matches_unrated", "Results that wait to be counted.", float64(q.Unrated))
	gauge("rung_matches_per_hour", "Rated matches, at the pace of the last five minutes.", float64(12*q.Recent))
	gauge("rung_oldest_pending_seconds", "The age of the oldest match that waits.", q.OldestPendingS)
	gauge("rung_rating_lag_seconds", "The age of the oldest uncounted result.", q.RatingLagS)
	gauge("rung_admissions", "Versions in admission.", float64(q.Admissions))
	gauge("rung_workers", "Live workers that are not sidelined.", float64(q.Workers))
	gauge("rung_slots", "Their match slots.", float64(q.Slots))
}
