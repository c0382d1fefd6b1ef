package node

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/internal/budget"
)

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
