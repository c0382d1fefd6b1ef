package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/duel"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/envelope"
)

const maxDuelGames = 10_000_000

type duelFlags struct {
	duel.Duel
	match  matchFlags
	boards []string
	games  int
	out    string
}

func duelCommand() *cobra.Command {
	var f duelFlags
	cmd := withJSON(&cobra.Command{
		Use:   "duel A B",
		Short: "Find which of two entries is stronger",
		Long: `Play pairs of games, on one board and seed with the seats changed over, until a
sequential test can say which entry is stronger. Ctrl-C stops and reports.

` + seatHelp,
		Example: "  rung duel bot.py nano\n  rung duel \"bot.py --depth 3\" \"bot.py --depth 2\"\n  rung duel micro nano --boards basic-tiny-2p --games 200 --play-all",
	})
	f.match.add(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.boards, "boards", nil, "ids, .json files or folders, played in turn (default: all shipped)")
	flags.IntVar(&f.games, "games", 2000, "the most games to play")
	flags.BoolVar(&f.PlayAll, "play-all", false, "do not stop early, which makes the interval exact")
	flags.Uint64Var(&f.Seed, "seed", 1, "the first pair's seed")
	flags.Float64Var(&f.Test.Margin, "margin", 20, "the least difference worth telling, in Elo points")
	flags.Float64Var(&f.Test.Error, "error", 0.05, "the chance of naming the wrong one when they differ by the margin")
	flags.StringVar(&f.out, "out", "", "write every replay to this `DIR`")
	cmd.SetFlagErrorFunc(hintAtArguments)
	return withLocal(cmd, f.run)
}

func (f *duelFlags) plan(cmd *cobra.Command, l *local, args []string) (err error) {
	if f.games < 2 || f.games > maxDuelGames {
		return cli.Misusef("--games must be from 2 to %d", maxDuelGames)
	}
	f.Pairs = (f.games + 1) / 2
	if err := f.Test.Validate(); err != nil {
		return cli.Misusef("%w", err)
	}
	if f.Game, f.Terms, err = f.match.open(cmd.Context(), l); err != nil {
		return err
	}
	if f.Boards, err = roster.Boards(f.Game.Bundle, f.boards); err != nil {
		return err
	}
	seats, err := f.match.seats(cmd, l, f.Game, args...)
	if err != nil {
		return err
	}
	if f.A, f.B = seats[0], seats[1]; f.out == "" {
		return nil
	}
	return errors.Join(l.Keep(f.Game.Bundle), os.MkdirAll(f.out, 0o750))
}

func (f *duelFlags) run(cmd *cobra.Command, l *local, args []string) error {
	if err := f.plan(cmd, l, args); err != nil {
		return err
	}
	bar := cli.Progress(2*f.Pairs, "playing")
	result, err := f.Run(cmd.Context(), func(r *duel.Result, pair [2]*envelope.Replay) error {
		bar.Describe(fmt.Sprintf("+%d =%d -%d  %.1f%%  Elo %+.0f  LLR %+.2f/%.2f", r.Wins, r.Draws, r.Losses, 100*r.Score, r.Elo, r.LLR, r.Bound))
		_ = bar.Add(2)
		if f.out == "" {
			return nil
		}
		_, first := writeReplay(f.out, pair[0])
		_, second := writeReplay(f.out, pair[1])
		return errors.Join(first, second)
	})
	_ = bar.Finish()
	if err != nil && (!errors.Is(err, context.Canceled) || result.Games == 0) {
		return err
	}
	if asJSON(cmd) {
		return printJSON(cmd, struct {
			A string `json:"a"`
			B string `json:"b"`
			*duel.Result
		}{f.A.Label, f.B.Label, result})
	}
	return f.print(cmd, result)
}

func (f *duelFlags) print(cmd *cobra.Command, r *duel.Result) error {
	a, b := plain(f.A.Label), plain(f.B.Label)
	row := func(name string, t duel.Tally) []any {
		return []any{name, t.Games, t.Wins, t.Draws, t.Losses, fmt.Sprintf("%.1f%%", 100*t.Score)}
	}
	rows := [][]any{{a + " against " + b, "games", "won", "drawn", "lost", "score"}}
	for _, id := range slices.Sorted(maps.Keys(r.Boards)) {
		rows = append(rows, row(id, *r.Boards[id]))
	}
	if err := printTable(cmd, append(rows, row("all", r.Tally))); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "\nElo %+.0f (95%%: %+.0f to %+.0f); %.0f%% of games drawn\n", r.Elo, r.EloLow, r.EloHigh, 100*r.DrawRate)
	if r.Strikes != [2]int{} {
		fmt.Fprintf(out, "Strikes: %s %d, %s %d; `rung play` shows their causes\n", a, r.Strikes[0], b, r.Strikes[1])
	}
	for side, name := range []string{a, b} {
		if n := r.RuledTooSlow[side]; n > 0 {
			fmt.Fprintf(out, "%s was ruled too slow, and forfeited, in %d of its seats\n", name, n)
		}
	}
	verdict := map[string]string{"a": a + " is stronger", "b": b + " is stronger", "": "The test needs more games to decide"}[r.Stronger]
	_, err := fmt.Fprintf(out, "%s (LLR %+.2f, bounds ±%.2f)\n", verdict, r.LLR, r.Bound)
	return err
}
