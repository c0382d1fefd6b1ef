package worker

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	matches prometheus.Counter
	playing prometheus.Counter
	faults  *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, slots int) *metrics {
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{Name: "rung_worker_slots", Help: "Matches that this worker can play at once."}).Set(float64(slots))
	return &metrics{
		matches: with.NewCounter(prometheus.CounterOpts{Name: "rung_worker_matches_total", Help: "Matches played to their end."}),
		playing: with.NewCounter(prometheus.CounterOpts{Name: "rung_worker_playing_seconds_total", Help: "Time spent in those matches, over all slots."}),
		faults:  with.NewCounterVec(prometheus.CounterOpts{Name: "rung_worker_faults_total", Help: "Work handed back, by the fault."}, []string{"fault"}),
	}
}
