package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/gym"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
)

// maxEnvMatches bounds waves times matches per wave.
const maxEnvMatches = 16384

type envFlags struct {
	gym.Config
	match                      matchFlags
	boards                     []string
	scores, manifest, opponent string
}

func envCommand() *cobra.Command {
	var f envFlags
	cmd := &cobra.Command{
		Use:   "env",
		Short: "Serve a game to a trainer, as JSON Lines",
		Long: `Play many matches at once for a trainer, which writes a request on each line of
standard input and reads a reply on each line of standard output.
docs/env.md describes the protocol.`,
		Example: `  echo '{"op":"observe"}' | rung env --maps basic-tiny-2p --waves 1 --matches-per-wave 1`,
		RunE:    f.run,
	}
	f.match.add(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.boards, "maps", nil, "boards' ids, .json files or folders (default: all shipped)")
	flags.IntVar(&f.Waves, "waves", 4, "waves in play at once, each on one board")
	flags.IntVar(&f.MatchesPerWave, "matches-per-wave", 16, "matches in a wave")
	flags.Uint64Var(&f.Seed, "seed", 1, "the first match's seed")
	flags.StringVar(&f.scores, "scores", "every", `when to report scores: "every" turn, or at the "end"`)
	flags.BoolVar(&f.Options, "options", false, "add each seat's units, legal choices and cells")
	flags.StringVar(&f.manifest, "manifest", "", "add the tensors that this manifest `FILE` makes of each view")
	flags.StringVar(&f.opponent, "opponent", "", "let this `SEAT` play every seat but one")
	return cmd
}

func (f *envFlags) run(cmd *cobra.Command, _ []string) error {
	l, err := openLocal()
	if err == nil {
		defer l.Close()
		err = f.plan(cmd, l)
	}
	if err != nil {
		gym.Refuse(cmd.OutOrStdout(), err)
		return err
	}
	// Nothing here needs a clean stop, and a read of standard input would not notice one.
	signal.Reset()
	return gym.Serve(context.WithoutCancel(cmd.Context()), f.Config, cmd.InOrStdin(), cmd.OutOrStdout())
}

func (f *envFlags) plan(cmd *cobra.Command, l *local) (err error) {
	f.LiveScores = strings.EqualFold(f.scores, "every")
	if !f.LiveScores && !strings.EqualFold(f.scores, "end") {
		return cli.Misusef(`--scores must be "every" or "end"`)
	}
	if f.Waves < 1 || f.MatchesPerWave < 1 || f.Waves > maxEnvMatches/f.MatchesPerWave {
		return cli.Misusef("--waves and --matches-per-wave must be at least 1, and their product at most %d", maxEnvMatches)
	}
	if f.Game, f.Terms, err = f.match.open(cmd.Context(), l); err != nil {
		return err
	}
	if f.Options && f.Terms.Head == nil {
		return cli.Misusef("--options needs a game with a head")
	}
	if f.Boards, err = roster.Boards(f.Game.Bundle, f.boards); err != nil {
		return err
	}
	if f.opponent != "" {
		seats, err := f.match.seats(cmd, l, f.Game, f.opponent)
		if err != nil {
			return err
		}
		f.Opponent = seats[0].Entrant
	}
	if f.manifest == "" {
		return nil
	}
	data, err := userfile.Read(f.manifest, inference.MaxManifestBytes)
	if err != nil {
		return err
	}
	f.Manifest, f.Kernel = data, os.Getenv("RUNG_KERNEL")
	if _, err := model.NewEncoder(data, f.Kernel); err != nil {
		return fmt.Errorf("%s: %w", f.manifest, err)
	}
	return nil
}
