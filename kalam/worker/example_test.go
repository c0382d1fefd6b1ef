package worker_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/kalam/worker"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A worker plays whatever is queued until its context ends, and then drains.
func Example() {
	box, err := sandbox.New(config.Sandbox{})
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()
	memory, err := budget.NewMemory(1 << 30)
	if err != nil {
		log.Fatal(err)
	}
	pool := storetest.ForExample() // Any *pgxpool.Pool on a ladder's database.
	defer pool.Close()
	w, err := worker.New(config.Worker{Name: "desk", Slots: 1}, pool, box, memory, slog.Default(), prometheus.NewRegistry())
	if err != nil {
		log.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	fmt.Println(w.Run(ctx), w.Quarantined())
	// Output: <nil> []
}
