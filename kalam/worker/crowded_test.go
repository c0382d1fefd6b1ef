package worker_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/kalam/worker"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMatchesWaitForMemoryAndSpendNoAttempt(t *testing.T) {
	l, ctx := somatest.Start(t, somatest.Options{Games: []string{"reversi"}, NoWorker: true}), t.Context()
	memory, box := must(budget.NewMemory(256<<20)), must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	pool := must(store.Open(ctx, l.DB.WorkerURL, 8))
	defer pool.Close()
	config := config.Worker{Name: "small", Slots: 2, LeaseSeconds: 2, DrainSeconds: 1}
	w := must(worker.New(config, pool, box, memory, slog.New(slog.DiscardHandler), prometheus.NewRegistry()))
	running, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- w.Run(running) }()
	defer func() {
		stop()
		must(0, <-stopped)
	}()

	// Each admission is larger than the whole budget, and runs alone.
	id := l.Season(t, "reversi", nil, client.Shipped{Baselines: []string{"cornerer", "quiet"}})
	free := must(memory.Work(ctx, memory.Total()))
	must(l.Admin.ChangeSeason(ctx, id, map[string]any{"fill": map[string]any{"enabled": true, "games": 4}}))
	must(l.Admin.AddShipped(ctx, id, client.Shipped{Boards: []string{somatest.Bundle(t, "reversi").Manifest.Boards[0].ID}}))
	testenv.Poll(t, "a match to wait", func() bool {
		_, waiting := memory.Reserved()
		return waiting > 0
	})
	count := func(query string) (n int) {
		must(0, l.DB.Pool.QueryRow(ctx, "SELECT count(*) FROM "+query).Scan(&n))
		return n
	}
	time.Sleep(time.Duration(config.LeaseSeconds+1) * time.Second)
	if played := count("matches WHERE finished_at IS NOT NULL"); played > 0 {
		t.Errorf("%d matches were played with no memory", played)
	}
	free()
	l.AwaitMatches(t, id, 2)
	if spent := count("matches WHERE attempts > 0 OR status = 'failed'") + count("match_seats WHERE strikes > 0"); spent > 0 {
		t.Errorf("the wait cost %d attempts and strikes", spent)
	}
}
