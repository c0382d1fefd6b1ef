// Package worker is the half of a ladder that plays. It takes matches and checks
// from Postgres, holds each under a token and a lease, and reports. It decides
// nothing, and its database role cannot write a rating.
package worker

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/internal/warm"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	// beatEvery is well inside the 20 seconds after which a worker counts as gone.
	beatEvery = 3 * time.Second
	// pollEvery is how often an idle worker looks for jobs that nothing announced.
	pollEvery = 500 * time.Millisecond
	// baseTimeout is what any work may take, to fetch and compile.
	// A match or an admission may take longer, by what its terms allow.
	baseTimeout = time.Hour
	// forgetJobsAfter is when River drops a dead worker's job. It stops no work.
	forgetJobsAfter = 24 * time.Hour
)

// A Worker plays for the ladder in one database.
type Worker struct {
	config   config.Worker
	id       uuid.UUID
	pool     *pgxpool.Pool
	db       *db.Queries
	blobs    *blobs.Store
	clock    store.Clock
	cores    *cores
	shift    *shift
	box      *sandbox.Sandbox
	memory   *budget.Memory
	shelf    *kalam.Shelf
	runtimes *warm.Set
	boards   *lend.Cache[uuid.UUID, cartridge.Board]
	reports  *lru.Cache[string, measure.Report]
	queue    *river.Client[pgx.Tx]
	log      *slog.Logger

	matches, playing prometheus.Counter
	faults           *prometheus.CounterVec
}

// New returns a worker on a database that a server has set up. It registers its
// counters with metrics. Its work waits for room in memory, the budget of the process.
func New(config config.Worker, pool *pgxpool.Pool, box *sandbox.Sandbox, memory *budget.Memory, log *slog.Logger, metrics prometheus.Registerer) (*Worker, error) {
	config, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	w := &Worker{
		config: config, id: uuid.New(), pool: pool, db: db.New(pool), blobs: blobs.New(pool), box: box, memory: memory, cores: newCores(config.Slots),
		shelf: kalam.NewShelf(pool, box, log, config.EntryCacheBytes, footprint.AmpleBuffers),
		log:   log,
	}
	w.runtimes = warm.New(w.loadRuntime, log)
	w.count(promauto.With(metrics))
	w.boards = lend.NewPlain[uuid.UUID, cartridge.Board](boardsKept)
	w.reports, _ = lru.New[string, measure.Report](reportsKept) // It fails only for a size below 1.

	kinds := river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(w.workMatch))
	river.AddWorker(kinds, river.WorkFunc(w.workCheck))
	w.queue, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: kinds,
		Queues: map[string]river.QueueConfig{
			store.QueueMatches: {MaxWorkers: config.Slots},
			store.QueueChecks:  {MaxWorkers: config.Slots},
		},
		FetchCooldown:     time.Millisecond,
		FetchPollInterval: pollEvery,
		JobTimeout:        forgetJobsAfter,
		// A snoozed job is timed by this clock, and woken by the database's.
		Test: river.TestConfig{Time: w.clock.ForRiver(0)},
		// The match's row is the record, so a job that has ended is of no use.
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		// Only the tables' owner may reindex them.
		ReindexerSchedule: river.NeverSchedule(),
		Logger:            slog.New(warningsOnly{log.Handler()}),
	})
	return w, err
}

func (w *Worker) count(with promauto.Factory) {
	with.NewGauge(prometheus.GaugeOpts{Name: "rung_worker_slots", Help: "Matches that this worker can play at once."}).Set(float64(w.config.Slots))
	w.matches = with.NewCounter(prometheus.CounterOpts{Name: "rung_worker_matches_total", Help: "Matches played to their end."})
	w.playing = with.NewCounter(prometheus.CounterOpts{Name: "rung_worker_playing_seconds_total", Help: "Time spent in those matches, over all slots."})
	w.faults = with.NewCounterVec(prometheus.CounterOpts{Name: "rung_worker_faults_total", Help: "Work handed back, by the fault."}, []string{"fault"})
}

// Run works until ctx ends, then drains. While the worker is sidelined it takes nothing.
func (w *Worker) Run(ctx context.Context) error {
	defer w.shelf.Close()
	defer w.runtimes.Close()
	sidelined, err := w.beat(ctx, false)
	switch {
	case ctx.Err() != nil:
		return nil
	case store.Away(err):
		sidelined = true // Until a beat says otherwise.
	case err != nil:
		return err
	}
	var tending sync.WaitGroup
	defer tending.Wait()
	tending.Go(func() { w.tendRuntimes(ctx) })
	lasting := context.WithoutCancel(ctx)
	for working := false; ; {
		if !sidelined && !working {
			// It fails while the database is away, and is tried again at the next beat.
			w.shift = newShift(lasting)
			working = w.queue.Start(lasting) == nil
		}
		if !wait.Sleep(ctx, beatEvery) {
			return w.stop(lasting, working)
		}
		if now, err := w.beat(ctx, false); err == nil {
			sidelined = now
		} else if ctx.Err() == nil {
			w.log.Warn("the database is away", "error", err)
		}
		if sidelined && working {
			w.log.Error("this worker has been sidelined, and takes no more work", "name", w.config.Name)
			working = w.drain(ctx) != nil
		}
	}
}

func (w *Worker) stop(ctx context.Context, working bool) error {
	farewell, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	_, _ = w.beat(farewell, true) // Without it the worker counts as live a little longer.
	if !working {
		return nil
	}
	return w.drain(ctx)
}

// A shift is the work taken between a start of the queue and its stop.
type shift struct {
	ctx  context.Context
	end  context.CancelFunc
	work sync.WaitGroup
}

func newShift(ctx context.Context) *shift {
	ctx, end := context.WithCancel(ctx)
	return &shift{ctx: ctx, end: end}
}

// drain takes no more work, and hands back what does not end in time.
func (w *Worker) drain(ctx context.Context) error {
	defer w.shift.end()
	defer time.AfterFunc(time.Duration(w.config.DrainSeconds)*time.Second, w.shift.end).Stop()
	if err := w.queue.Stop(ctx); err != nil {
		return err
	}
	w.shift.work.Wait()
	return nil
}

// Quarantined lists the cartridges whose signatures do not hold, or that do not load.
func (w *Worker) Quarantined() []store.Quarantine { return w.shelf.Quarantined() }

func (w *Worker) beat(ctx context.Context, stopping bool) (sidelined bool, err error) {
	if err := w.clock.Sync(ctx, w.pool); err != nil {
		return false, err
	}
	if err := w.shelf.Refresh(ctx); err != nil {
		return false, err
	}
	refused := lo.Map(w.shelf.Quarantined(), func(q store.Quarantine, _ int) string { return q.EngineDigest })
	return w.db.BeatWorker(ctx, db.BeatWorkerParams{
		Worker: w.id, Name: w.config.Name, Arch: runtime.GOOS + "/" + runtime.GOARCH,
		Slots: w.config.Slots, Semantics: terms.LatestSemantics, Quarantined: refused, Stopping: stopping,
	})
}

// warningsOnly keeps River's running commentary out of the operator's log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
