package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/kalam"
)

type conformFlags struct {
	game            *string
	anyEngine, json *bool
}

func conformCommand() *cobra.Command {
	var f conformFlags
	cmd := &cobra.Command{
		Use:   "conform REPLAY [SEAT...]",
		Short: "Play a replay's entries again, and compare every action",
		Long: `Play a replay's match again with the same entries, and compare every action, every
strike and the result. Entries are found by their digests among the game's
baselines, those that have played on this machine, and the SEATs given.

REPLAY may be the address of a match on a ladder. Its replay, its cartridge and the
entries that you may download are then fetched.`,
		Example: "  rung conform replays/basic-tiny-2p-7.json\n  rung conform http://127.0.0.1:8080/matches/MATCH ./my-model",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withLocal(f.run),
	}
	f.game, f.anyEngine, f.json = gameFlag(cmd), anyEngineFlag(cmd), jsonFlag(cmd)
	return cmd
}

func (f *conformFlags) run(cmd *cobra.Command, l *local, args []string) error {
	name, words := args[0], args[1:]
	replay, game, fetch, err := f.open(cmd, l, name)
	if err != nil {
		return err
	}
	entrants, err := l.roster(cmd, game).Recall(cmd.Context(), replay, words, fetch)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	spinner := progress(-1, "playing")
	err = kalam.Conform(cmd.Context(), game, replay, entrants)
	_ = spinner.Finish()
	difference, differs := errors.AsType[*kalam.Difference](err)
	if *f.json && (err == nil || differs) {
		if err := printJSON(cmd, map[string]any{"ok": !differs, "turns": replay.Turns, "difference": difference}); err != nil || !differs {
			return err
		}
		return errReported
	}
	if err != nil {
		return fmt.Errorf("%s: %s", name, plain(err.Error()))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: the entries play all %d turns as recorded\n", name, replay.Turns)
	return err
}

func (f *conformFlags) open(cmd *cobra.Command, l *local, name string) (*cartridge.Replay, *cartridge.Game, func(cartridge.Seat) (cartridge.EntryFiles, error), error) {
	replay, game, err := l.replay(cmd.Context(), name, *f.game, *f.anyEngine)
	return replay, game, nil, err
}
