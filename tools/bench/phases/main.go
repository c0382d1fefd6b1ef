// Command phases prints where the time of a whole match of Ants goes, on each
// shipped board, between copies of each baseline.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const runs = 3

func main() {
	runtime.GOMAXPROCS(1)
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	box, err := sandbox.New(config.Sandbox{})
	if err != nil {
		return err
	}
	defer box.Close()
	bundle, err := cartridge.Read(games.Builtins()[0].Files)
	if err != nil {
		return err
	}
	game, err := cartridge.Load(ctx, box, bundle)
	if err != nil {
		return err
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "ms on one core\tboard\tturns\topen\tobserve\tact\tstep\tfinish\ttotal\t")
	for _, name := range []string{"nano", "micro", "marshal"} {
		files, _ := game.Baseline(name)
		entry, err := kalam.LoadEntry(ctx, box, files)
		if err != nil {
			return err
		}
		for _, board := range slices.SortedFunc(slices.Values(game.Boards()), func(a, b cartridge.Board) int { return a.Players - b.Players }) {
			outcome, err := median(ctx, game, kalam.Match{
				Board: board, Seed: 1, Terms: game.Terms(), Seats: slices.Repeat([]kalam.Seat{{Entrant: entry}}, board.Players),
			})
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s\t%s\t%d\t", name, board.ID, outcome.Replay.Turns)
			t := outcome.Timings
			for _, phase := range []time.Duration{t.Open, t.Observe, t.Act, t.Step, t.Finish, t.Total()} {
				fmt.Fprintf(out, "%.1f\t", phase.Seconds()*1000)
			}
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}

func median(ctx context.Context, game *cartridge.Game, match kalam.Match) (_ *playlog.Outcome, err error) {
	outcomes := make([]*playlog.Outcome, runs)
	for i := range outcomes {
		if outcomes[i], err = kalam.Play(ctx, game, match); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(outcomes, func(a, b *playlog.Outcome) int { return cmp.Compare(a.Timings.Total(), b.Timings.Total()) })
	return outcomes[runs/2], nil
}
