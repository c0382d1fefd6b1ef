package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func verifyCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "verify REPLAY",
		Short: "Play a replay's actions again and compare the result",
		Long: "Verify proves that the recorded actions end the match on the recorded turn, with the recorded scores and ranks.\n" +
			"It runs no entry: `rung conform` proves that the entries chose those actions.",
		Example: "  rung verify replays/match-0.json\n  rung verify from-another-host.json --any-engine",
	})
	name, anyEngine := gameFlag(cmd), anyEngineFlag(cmd)
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		replay, game, err := l.replay(cmd.Context(), args[0], *name, *anyEngine)
		if err != nil {
			return err
		}
		if err := game.VerifyReplay(cmd.Context(), replay); err != nil {
			return reportRefusal(cmd, args[0], err)
		}
		result := map[string]any{
			"verified": true, "game": game.Slug, "engine_digest": game.Digest,
			"turns": replay.Turns, "scores": replay.Scores, "engine_ranks": replay.EngineRanks, "ranks": replay.Places(),
		}
		return showLine(cmd, result, "%s: verified: %d turns, scores %v, ranks %v", args[0], replay.Turns, replay.Scores, replay.Places())
	})
}

func framesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "frames REPLAY",
		Short:   "Print a replay's frames, one a line",
		Example: "  rung frames replays/match-0.json --from 40 --to 60",
	}
	name, anyEngine := gameFlag(cmd), anyEngineFlag(cmd)
	from := cmd.Flags().Int("from", 0, "the first `TURN`")
	to := cmd.Flags().Int("to", 0, "the last `TURN` (default the end)")
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		if !cmd.Flags().Changed("to") {
			*to = math.MaxInt
		}
		if *from < 0 || *to < 0 {
			return cli.Misusef("turns count from 0")
		}
		replay, game, err := l.replay(cmd.Context(), args[0], *name, *anyEngine)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		for frame, err := range game.Frames(cmd.Context(), replay, *from, *to) {
			if err != nil {
				return errors.Join(fmt.Errorf("%s: %w", args[0], err), out.Flush())
			}
			if _, err := fmt.Fprintf(out, "%s\n", []byte(frame)); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}
