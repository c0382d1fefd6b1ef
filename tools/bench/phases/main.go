//go:build bench

// Command phases prints where the time of a whole match of Ants goes, on each
// shipped board, between copies of each baseline. Run it from the top of the checkout.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

const runs = 3

func main() {
	runtime.GOMAXPROCS(1)
	ctx := context.Background()
	box := bench.Must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	game := bench.Must(cartridge.Load(ctx, box, bench.Ants()))

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "ms on one core\tboard\tturns\topen\tobserve\tact\tstep\tfinish\ttotal\t")
	for _, name := range []string{"nano", "micro", "marshal"} {
		files, _ := game.Baseline(name)
		for _, match := range bench.Mirrors(game, bench.Entrant(ctx, box, files)) {
			outcome := median(ctx, game, match)
			fmt.Fprintf(out, "%s\t%s\t%d\t", name, match.Board.ID, outcome.Replay.Turns)
			t := outcome.Timings
			for _, phase := range []time.Duration{t.Open, t.Observe, t.Act, t.Step, t.Finish, t.Total()} {
				fmt.Fprintf(out, "%.1f\t", phase.Seconds()*1000)
			}
			fmt.Fprintln(out)
		}
	}
	bench.Check(out.Flush())
}

func median(ctx context.Context, game *cartridge.Game, match kalam.Match) *playlog.Outcome {
	outcomes := make([]*playlog.Outcome, runs)
	for i := range outcomes {
		outcomes[i] = bench.Must(kalam.Play(ctx, game, match))
	}
	slices.SortFunc(outcomes, func(a, b *playlog.Outcome) int { return cmp.Compare(a.Timings.Total(), b.Timings.Total()) })
	return outcomes[runs/2]
}
