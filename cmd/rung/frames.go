package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func framesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "frames REPLAY",
		Short:   "Print a replay's frames, one a line",
		Example: "  rung frames replays/match-0.json --from 40 --to 60",
		Args:    cobra.ExactArgs(1),
	}
	name, anyEngine := gameFlag(cmd), anyEngineFlag(cmd)
	from := cmd.Flags().Int("from", 0, "the first `TURN`")
	to := cmd.Flags().Int("to", 0, "the last `TURN` (default the end)")
	cmd.RunE = withLocal(func(cmd *cobra.Command, l *local, args []string) error {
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
	return cmd
}
