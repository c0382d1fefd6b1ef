//go:build bench

// Command models times models, and whole matches between them, beside
// onnxruntime, tract and wasmtime. Run it from the top of the checkout.
//
// Every time is processor time on one core. A peer is charged only for its own
// calls, while ours include the adapter, the head and the referee.
package main

import (
	"flag"
	"os"
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

var (
	rounds     = flag.Int("rounds", 3, "how many times each contender takes each turn; the median counts")
	viewsEvery = flag.Int("views", 1, "time one recorded view in `N`; 0 skips them")
	turnsEvery = flag.Int("turns", 20, "in matches, run the peers' graphs on one view in `N` and scale up; 0 skips matches")
	maxTurns   = flag.Int("max-turns", 0, "end matches after `N` turns, for a quick look; 0 plays them out")
	only       = flag.String("model", "", "time only the model of this `name`")
	networks   = flag.Bool("networks", false, "time only the recurrent and int8 networks")
	profile    = flag.String("cpuprofile", "", "write a profile to this `file`")
)

func main() {
	flag.Parse()
	bundle := bench.Ants()
	peers := startPeers()
	defer peers.close()
	defer bench.Profile(*profile)()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	if *viewsEvery > 0 {
		runtime.GOMAXPROCS(1)
		if !*networks {
			timeViews(table, peers, bundle.Head())
			bench.Check(table.Flush())
		}
		timeNetworks(table, peers, bundle.Head())
		bench.Check(table.Flush())
	}
	if *turnsEvery > 0 && !*networks {
		timeMatches(table, peers, bundle)
		bench.Check(table.Flush())
	}
}

func wanted(name string) bool { return *only == "" || *only == name }

func timed(job func()) time.Duration {
	start := bench.CPU()
	job()
	return bench.CPU() - start
}
