package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify REPLAY",
		Short: "Play a replay's actions again and compare the result",
		Long: "Verify proves that the recorded actions end the match on the recorded turn, with the recorded scores and ranks.\n" +
			"It runs no entry: `rung conform` proves that the entries chose those actions.",
		Example: "  rung verify replays/match-0.json\n  rung verify from-another-host.json --any-engine",
		Args:    cobra.ExactArgs(1),
	}
	name, anyEngine, asJSON := gameFlag(cmd), anyEngineFlag(cmd), jsonFlag(cmd)
	cmd.RunE = withLocal(func(cmd *cobra.Command, l *local, args []string) error {
		replay, game, err := l.replay(cmd.Context(), args[0], *name, *anyEngine)
		if err != nil {
			return err
		}
		if err := game.VerifyReplay(cmd.Context(), replay); err != nil {
			return reportRefusal(cmd, *asJSON, args[0], err)
		}
		if *asJSON {
			return printJSON(cmd, map[string]any{
				"verified": true, "game": game.Slug, "engine_digest": game.Digest,
				"turns": replay.Turns, "scores": replay.Scores, "engine_ranks": replay.EngineRanks, "ranks": replay.Places(),
			})
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: verified: %d turns, scores %v, ranks %v\n", args[0], replay.Turns, replay.Scores, replay.Places())
		return nil
	})
	return cmd
}
