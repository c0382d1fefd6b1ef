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
	"log"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

var ctx = context.Background()

const rounds = 7

func main() {
	against := flag.String("against", "", "another `bundle` of Ants to compare with")
	flag.Parse()
	box := must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	game := must(cartridge.Load(ctx, box, fromSource()))
	games := []*cartridge.Game{game}
	if *against != "" {
		games = append(games, must(cartridge.Load(ctx, box, must(cartridge.Open(*against)))))
	}
	runtime.GOMAXPROCS(1)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "recorded match, every tenth turn\tobserve + step, µs\tlargest state, bytes")
	for _, replay := range recordedMatches() {
		var jobs []func()
		var waves []cartridge.Wave
		for _, g := range games {
			var job func()
			job, waves = everyTenthTurn(g, replay)
			jobs = append(jobs, job)
			if g == game {
				replay.largest = slices.MaxFunc(waves, func(a, b cartridge.Wave) int { return a.Size() - b.Size() }).Size()
			}
		}
		times := race(jobs...)
		fmt.Fprintf(table, "%s\t%d\t%d", replay.BoardID, times[0].Microseconds()/int64(len(waves)), replay.largest)
		if len(times) > 1 {
			fmt.Fprintf(table, "\t%.2fx the speed of the other", float64(times[1])/float64(times[0]))
		}
		fmt.Fprintln(table)
	}

	fmt.Fprintln(table, "\nten times the\ttime\tat most 12")
	growth := func(what string, small, large func()) {
		times := race(small, large)
		fmt.Fprintf(table, "%s\t%.1fx\n", what, float64(times[1])/float64(times[0]))
	}
	growth("ants, from 240 to 2,400", crowdedTurn(game, 4), crowdedTurn(game, 40))
	short, shortReplay := patrol(game, 100)
	long, longReplay := patrol(game, 1000)
	growth("turns, from 100 to 1,000, played", short, long)
	growth("turns, decoded to frames", allFrames(game, shortReplay), allFrames(game, longReplay))
}

// fromSource is the committed bundle with its engine built afresh.
func fromSource() *cartridge.Bundle {
	committed := must(cartridge.Open("cartridge/games/ants/bundle"))
	files := map[string][]byte{}
	for _, name := range committed.Files() {
		files[name], _ = committed.File(name)
	}
	files["tb-ants.wasm"] = must(pack.Component(ctx, must(pack.BuildReactor(ctx, "cartridge/games/ants"))))
	return must(cartridge.New(files))
}

// race takes the jobs in turn, and returns the median time of each.
func race(jobs ...func()) []time.Duration {
	times := make([][]time.Duration, len(jobs))
	for range rounds {
		for i, job := range jobs {
			start := time.Now()
			job()
			times[i] = append(times[i], time.Since(start))
		}
	}
	medians := make([]time.Duration, len(jobs))
	for i := range jobs {
		medians[i] = slices.Sorted(slices.Values(times[i]))[rounds/2]
	}
	return medians
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
