//go:build bench

// Command ants times Ants' observe and step in the sandbox, a fresh instance for
// each call, and shows how the time grows with turns and with ants. Run it from
// the top of the checkout:
//
//	go run -tags bench ./tools/bench/ants [-against BUNDLE]
//
// It builds the engine from its source. With -against it also times another
// build of Ants on the same matches.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

var ctx = context.Background()

const rounds = 7

func main() {
	against := flag.String("against", "", "another `bundle` of Ants to compare with")
	flag.Parse()
	box := bench.Must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	game := bench.Must(cartridge.Load(ctx, box, bench.FreshAnts(ctx, pack.Component)))
	var other *cartridge.Game
	if *against != "" {
		other = bench.Must(cartridge.Load(ctx, box, bench.Must(cartridge.Open(*against))))
	}
	runtime.GOMAXPROCS(1)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "recorded match, every tenth turn\tobserve + step, µs\tlargest state, bytes")
	for _, size := range []string{"tiny-2p", "small-3p", "medium-4p", "large-6p", "xlarge-8p"} {
		name := bench.Data("ants-matches/basic-" + size + ".json")
		replay := bench.Must(cartridge.ParseReplay(name, bench.Must(os.ReadFile(name))))
		job, waves := everyTenthTurn(game, replay)
		jobs := []func() time.Duration{timed(job)}
		if other != nil {
			job, _ := everyTenthTurn(other, replay)
			jobs = append(jobs, timed(job))
		}
		times := bench.Race(rounds, jobs...)
		largest := slices.MaxFunc(waves, func(a, b cartridge.Wave) int { return a.Size() - b.Size() })
		fmt.Fprintf(table, "%s\t%d\t%d", replay.BoardID, times[0].Microseconds()/int64(len(waves)), largest.Size())
		if len(times) > 1 {
			fmt.Fprintf(table, "\t%.2fx the speed of the other", bench.Ratio(times[1], times[0]))
		}
		fmt.Fprintln(table)
	}

	fmt.Fprintln(table, "\nten times the\ttime\tat most 12")
	growth := func(what string, small, large func()) {
		times := bench.Race(rounds, timed(small), timed(large))
		fmt.Fprintf(table, "%s\t%.1fx\n", what, bench.Ratio(times[1], times[0]))
	}
	growth("ants, from 240 to 2,400", crowdedTurn(game, 4), crowdedTurn(game, 40))
	short, shortReplay := patrol(game, 100)
	long, longReplay := patrol(game, 1000)
	growth("turns, from 100 to 1,000, played", short, long)
	growth("turns, decoded to frames", allFrames(game, shortReplay), allFrames(game, longReplay))
}

// timed makes a contender of a job.
func timed(job func()) func() time.Duration {
	return func() time.Duration {
		start := time.Now()
		job()
		return time.Since(start)
	}
}
