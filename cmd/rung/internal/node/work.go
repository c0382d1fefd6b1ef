package node

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/kalam/worker"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
)

// Work runs a worker alone until ctx ends. With an address it also serves
// /healthz and /metrics there. It calls ready, with their URL if any, before it takes work.
func Work(ctx context.Context, config config.File, address string, log *slog.Logger, ready func(url string)) error {
	memory, err := budget.NewMemory(config.MemoryBytes)
	if err != nil {
		return err
	}
	box, err := sandbox.New(config.Sandbox)
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer box.Close()
	pool, err := store.Open(ctx, config.DB, workerConns(config.Worker))
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := store.CheckSchema(ctx, pool); err != nil {
		return err
	}
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	showMemory(metrics, memory)
	w, err := worker.New(config.Worker, pool, box, memory, log, metrics)
	if err != nil {
		return err
	}
	url := ""
	if address != "" {
		listener, err := listen(ctx, address)
		if err != nil {
			return err
		}
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
		mux.Handle("GET /healthz", workerHealth(w, pool))
		server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second}
		go func() { _ = server.Serve(listener) }() // It ends when closed.
		defer server.Close()
		url = urlOf(listener)
	}
	ready(url)
	return w.Run(ctx)
}

func workerHealth(w *worker.Worker, pool *pgxpool.Pool) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		health := client.Health{Status: "ok", Quarantined: []client.Quarantine{}}
		for _, q := range w.Quarantined() {
			health.Status, health.Quarantined = "degraded", append(health.Quarantined, client.Quarantine(q))
		}
		out.Header().Set("Content-Type", "application/json")
		if pool.Ping(r.Context()) != nil {
			health.Status, health.Detail = "down", "the database does not answer"
			out.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = json.NewEncoder(out).Encode(health) // It fails only if the client has gone.
	}
}

// showMemory adds the process's budget to its metrics.
func showMemory(metrics prometheus.Registerer, memory *budget.Memory) {
	gauge := func(name, help string, value func() float64) {
		metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value))
	}
	gauge("rung_memory_budget_bytes", "The memory that matches, checks and live bots may reserve.", func() float64 {
		return float64(memory.Total())
	})
	gauge("rung_memory_reserved_bytes", "The memory that they have reserved.", func() float64 {
		bytes, _ := memory.Reserved()
		return float64(bytes)
	})
	gauge("rung_memory_waiting", "How many of them wait for memory.", func() float64 {
		_, waiting := memory.Reserved()
		return float64(waiting)
	})
}
