package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/dataset"
	"github.com/rung-ladder/rung/internal/envelope"
)

type datasetFlags struct {
	game      *string
	anyEngine *bool
	seats     []int
	label     string
	winners   bool
}

func datasetCommand() *cobra.Command {
	var f datasetFlags
	cmd := &cobra.Command{
		Use:   "dataset REPLAY...",
		Short: "Turn replays into a training set",
		Long: `Write a line of JSON for each move in the replays: the seat's view, its action,
the action's indices among the head's choices, and the rank that the seat went on
to take. The entries that played are not needed.`,
		Example: "  rung dataset replays/*.json --winners > moves.jsonl",
	}
	f.game, f.anyEngine = gameFlag(cmd), anyEngineFlag(cmd)
	cmd.Flags().IntSliceVar(&f.seats, "seat", nil, "only these seats")
	cmd.Flags().StringVar(&f.label, "label", "", "only seats that the entry of this `NAME` played")
	cmd.Flags().BoolVar(&f.winners, "winners", false, "only seats that came first")
	return withLocal(cmd, f.run)
}

func (f *datasetFlags) run(cmd *cobra.Command, l *local, files []string) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	bar := cli.Progress(len(files), "replays")
	defer bar.Close()
	for _, file := range files {
		if err := f.write(cmd, l, file, json.NewEncoder(out)); err != nil {
			return err
		}
		if err := out.Flush(); err != nil {
			return err
		}
		_ = bar.Add(1)
	}
	return nil
}

func (f *datasetFlags) write(cmd *cobra.Command, l *local, file string, out *json.Encoder) error {
	replay, game, err := l.replay(cmd.Context(), file, *f.game, *f.anyEngine)
	if err != nil {
		return err
	}
	ranks := replay.Places()
	err = dataset.Moves(cmd.Context(), game, replay, func(move dataset.Move) error {
		row := struct {
			MatchID string `json:"match_id"`
			Label   string `json:"label"`
			Rank    int    `json:"rank"`
			dataset.Move
		}{MatchID: replay.MatchID, Move: move}
		var seat envelope.Seat
		if move.Seat < len(replay.Seats) {
			seat = replay.Seats[move.Seat]
		}
		row.Label = seat.Label
		if move.Seat < len(ranks) {
			row.Rank = ranks[move.Seat]
		}
		if f.winners && (row.Rank != 1 || seat.Forfeited) || f.label != "" && row.Label != f.label || f.seats != nil && !slices.Contains(f.seats, move.Seat) {
			return nil
		}
		return out.Encode(row)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
