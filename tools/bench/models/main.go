//go:build bench

// Command models times models, and whole matches between them, beside
// onnxruntime, tract and wasmtime. Run it from the top of the checkout.
//
// Every time is processor time on one core. A peer is charged only for its own
// calls, while ours include the adapter, the head and the referee.
package main

import (
	"flag"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"text/tabwriter"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rung-ladder/rung/cartridge"
)

var (
	rounds     = flag.Int("rounds", 3, "how many times each contender takes each turn; the median counts")
	viewsEvery = flag.Int("views", 1, "time one recorded view in `N`; 0 skips them")
	turnsEvery = flag.Int("turns", 20, "in matches, run the peers' graphs on one view in `N` and scale up; 0 skips matches")
	maxTurns   = flag.Int("max-turns", 0, "end matches after `N` turns, for a quick look; 0 plays them out")
	only       = flag.String("model", "", "time only the model of this `name`")
	profile    = flag.String("cpuprofile", "", "write a profile to this `file`")
)

func main() {
	flag.Parse()
	bundle := must(cartridge.Open("cartridge/games/ants/bundle"))
	peers := startPeers()
	defer peers.close()
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	if *viewsEvery > 0 {
		runtime.GOMAXPROCS(1)
		timeViews(table, peers, bundle.Head())
		check(table.Flush())
	}
	if *turnsEvery > 0 {
		timeMatches(table, peers, bundle)
		check(table.Flush())
	}
}

func wanted(name string) bool { return *only == "" || *only == name }

// clock is the processor time of this process, the collector's included.
func clock() time.Duration {
	var t unix.Timespec
	check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t))
	return time.Duration(t.Nano())
}

func timed(job func()) time.Duration {
	start := clock()
	job()
	return clock() - start
}

// race takes the contenders in turn, and returns the median time of each.
func race(contenders ...func() time.Duration) (medians []time.Duration) {
	times := make([][]time.Duration, len(contenders))
	for range *rounds {
		for i, contender := range contenders {
			times[i] = append(times[i], contender())
		}
	}
	for _, t := range times {
		medians = append(medians, slices.Sorted(slices.Values(t))[len(t)/2])
	}
	return medians
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
