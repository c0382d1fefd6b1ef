package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/inspect"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/runtime/model"
)

type adaptFlags struct {
	game             *string
	obs, replay, out string
	seat             int
	turns            []string
	anyEngine        *bool
}

func adaptCommand() *cobra.Command {
	var f adaptFlags
	cmd := withJSON(&cobra.Command{
		Use:   "adapt (MODEL MANIFEST | FOLDER | BASELINE)",
		Short: "See what a model is given, and what it makes of it",
		Long: `For each view, write a folder case-<i> with the view, every input and output as
.npy, and action.json. index.json lists them, with the score of every choice.

The views are those of --obs, or of one seat of --replay, or else the game's
reference observations. With --replay the model may be left out, and is then the
one that played.`,
		Example: "  rung adapt model.onnx manifest.json --obs view.json --out tensors\n  rung adapt --replay match.json --seat 1 --turns 40-42",
		Args:    cobra.MaximumNArgs(2),
	})
	f.game, f.anyEngine = gameFlag(cmd), anyEngineFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.obs, "obs", "", "a `FILE` of one view, a list, or {\"observations\": [...]}")
	flags.StringVar(&f.replay, "replay", "", "take the views from this replay `FILE`")
	flags.IntVar(&f.seat, "seat", 0, "the replay's seat")
	flags.StringSliceVar(&f.turns, "turns", nil, "the replay's turns, such as 7,20-25 (default: all)")
	flags.StringVar(&f.out, "out", "tensors", "the `DIR` to write to")
	cmd.MarkFlagsMutuallyExclusive("obs", "replay")
	return withLocal(cmd, f.run)
}

func (f *adaptFlags) run(cmd *cobra.Command, l *local, args []string) error {
	if f.replay == "" && len(args) == 0 {
		return cli.Misusef("name the model")
	}
	if f.replay == "" && (cmd.Flags().Changed("seat") || f.turns != nil) {
		return cli.Misusef("--seat and --turns need --replay")
	}
	gather := f.fromViews
	if f.replay != "" {
		gather = f.fromReplay
	}
	report := &inspect.Report{Dir: f.out}
	err := gather(cmd, l, args, report)
	if err != nil {
		return err
	}
	if err := report.Close(); err != nil {
		return err
	}
	if asJSON(cmd) {
		err = printJSON(cmd, report.Index())
	} else {
		err = f.print(cmd, report)
	}
	if at := slices.IndexFunc(report.Cases, func(c inspect.Case) bool { return c.Error != "" }); err == nil && at >= 0 {
		return fmt.Errorf("case %d: %s", at, plain(report.Cases[at].Error))
	}
	return err
}

func (f *adaptFlags) fromViews(cmd *cobra.Command, l *local, args []string, report *inspect.Report) error {
	game, err := l.Find(cmd.Context(), *f.game)
	if err != nil {
		return err
	}
	m, err := readModel(cmd, game, args)
	if err != nil {
		return err
	}
	var views []json.RawMessage
	if f.obs != "" {
		views, err = inspect.ReadViews(f.obs)
	} else {
		views, err = game.Observations()
	}
	if err != nil {
		return err
	}
	report.Terms, report.Head = game.Terms(), game.Head()
	bar := cli.Progress(len(views), "views")
	defer bar.Close()
	seat := m.NewSeat()
	for _, view := range views {
		seat.Begin(0)
		if _, err := report.Add(seat, view); err != nil {
			return err
		}
		_ = bar.Add(1)
	}
	return nil
}

func (f *adaptFlags) fromReplay(cmd *cobra.Command, l *local, args []string, report *inspect.Report) error {
	turns, err := inspect.ParseTurns(f.turns)
	if err != nil {
		return cli.Misusef("--turns: %w", err)
	}
	replay, game, err := l.replay(cmd.Context(), f.replay, *f.game, *f.anyEngine)
	if err != nil {
		return err
	}
	if f.seat < 0 || f.seat >= len(replay.Scores) {
		return cli.Misusef("--seat must be from 0 to %d", len(replay.Scores)-1)
	}
	var m *inspect.Model
	if len(args) > 0 {
		m, err = readModel(cmd, game.Bundle, args)
	} else {
		m, err = f.modelThatPlayed(cmd, l.roster(cmd, game), replay)
	}
	if err != nil {
		return err
	}
	report.Terms = game.Terms()
	if replay.Terms != nil {
		report.Terms = *replay.Terms
	}
	if report.Head, err = model.CompileHead(report.Terms.Head); err != nil {
		return err
	}
	if f.seat < len(replay.Seats) && replay.Seats[f.seat].MaxWork > 0 {
		report.Terms.Work = min(report.Terms.Work, replay.Seats[f.seat].MaxWork)
	}
	if err := report.AddReplay(cmd.Context(), m, game, replay, f.seat, turns); err != nil {
		return fmt.Errorf("%s: %w", f.replay, err)
	}
	return nil
}

func (f *adaptFlags) modelThatPlayed(cmd *cobra.Command, entries *roster.Roster, replay *envelope.Replay) (*inspect.Model, error) {
	if f.seat >= len(replay.Seats) || replay.Seats[f.seat].WeightsHash == "" {
		return nil, cli.Misusef("no model played seat %d; name one to see what it would have done there", f.seat)
	}
	files, err := entries.Find(replay.Seats[f.seat].Digests)
	if err != nil {
		return nil, fmt.Errorf("%w; name the model", err)
	}
	return loadModel(cmd, files, "the graph", "the manifest")
}

func readModel(cmd *cobra.Command, game *cartridge.Bundle, words []string) (*inspect.Model, error) {
	files, err := readEntry(cmd, game, words)
	if err != nil {
		return nil, err
	}
	if files.Kind != entry.KindModel {
		return nil, cli.Misusef("%s is a %s entry, which has no tensors", words[0], files.Kind)
	}
	return loadModel(cmd, files.Entry, words[0], words[len(words)-1])
}

func loadModel(cmd *cobra.Command, files entry.Entry, graph, manifest string) (*inspect.Model, error) {
	m, err := inspect.Load(files, os.Getenv("RUNG_KERNEL"))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", blamed(err, graph, manifest), plain(err.Error()))
	}
	for _, warning := range m.Warnings {
		notice(cmd, "warning: %s", warning)
	}
	return m, nil
}

func (f *adaptFlags) print(cmd *cobra.Command, report *inspect.Report) error {
	rows := [][]any{{"case", "adapter ops", "work", "action"}}
	for _, c := range report.Cases {
		rows = append(rows, []any{c.Case, c.AdapterOps, c.Work, fmt.Sprintf("%.60s%.60s", c.Action, c.Error)})
	}
	if f.replay != "" && len(report.Head.Choices()) > 0 {
		rows = scoreRows(report)
	}
	if err := printTable(cmd, rows); err != nil {
		return err
	}
	cmd.PrintErrln("Wrote", plain(filepath.Join(f.out, "index.json")))
	return nil
}

// scoreRows has a row for each unit on each turn.
func scoreRows(report *inspect.Report) [][]any {
	const mostShown = 8
	name := func(pick int) string { return strings.Trim(string(report.Head.Choices()[pick]), `"`) }
	rows := [][]any{{"turn", "unit", "chose", "played", "scores, best first"}}
	for _, c := range report.Cases {
		played, _ := report.Head.Picks(c.Played) // A silent seat played nothing.
		if c.Error != "" {
			rows = append(rows, []any{*c.Turn, "", "", "", c.Error})
		}
		for i, unit := range c.Units {
			row := []any{*c.Turn, i, name(unit.Pick), "", ""}
			if unit.Cell != nil {
				row[1] = *unit.Cell
			}
			if i < len(played) && played[i] >= 0 {
				row[3] = name(played[i])
			}
			var scores []string
			for _, choice := range unit.Ranking(mostShown) {
				scores = append(scores, fmt.Sprintf("%s %.3g", name(choice), *unit.Scores[choice]))
			}
			row[4] = strings.Join(scores, ", ")
			rows = append(rows, row)
		}
	}
	return rows
}
