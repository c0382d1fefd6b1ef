//go:build linux || darwin

package graph

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rung-ladder/rung/internal/testenv"
)

func TestTheDocsListEveryOperator(t *testing.T) {
	page, err := os.ReadFile(testenv.Root(t, "docs", "operators.md"))
	if err != nil {
		t.Fatal(err)
	}
	if listed := strings.Fields(strings.Split(string(page), "```")[1]); !slices.Equal(listed, Operators()) {
		t.Errorf("the docs list %v, want %v", listed, Operators())
	}
}

// BenchmarkWorstPrices reports the best time of each slow node, as a multiple of
// the time that its work stands for, with surcharges and without.
func BenchmarkWorstPrices(b *testing.B) {
	for _, c := range slowNodes() {
		b.Run(c.name, func(b *testing.B) {
			s, best, work := c.session(b), time.Hour, c.work(b, true)
			for b.Loop() {
				start := processorTime(b)
				if _, _, err := s.Run(c.in, Limits{}, Need{}); err != nil {
					b.Fatal(err)
				}
				best = min(best, processorTime(b)-start)
			}
			b.ReportMetric(workPerNanosecond*float64(best)/float64(work), "x-nominal")
			b.ReportMetric(workPerNanosecond*float64(best)/float64(c.work(b, false)), "x-price")
		})
	}
}

func processorTime(b *testing.B) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t); err != nil {
		b.Fatal(err)
	}
	return time.Duration(t.Nano())
}
