package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/soma/client"
)

type checkFlags struct {
	game                 *string
	flatBytes, cellBytes int64
	operators            bool
	season               string
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := withJSON(&cobra.Command{
		Use:   "check (MODEL MANIFEST | FOLDER | PROGRAM.wasm)",
		Short: "Get admission's verdict on an entry",
		Long: `Run the ladder's own admission on an entry: load it, try it on the game's
reference observations, and judge it by a season's rules. A program also plays
a short practice match, to show any action that the game does not take as written.`,
		Example: "  rung check model.onnx manifest.json\n  rung check bot.wasm\n  rung check --operators",
		Args:    cobra.MaximumNArgs(2),
	})
	f.game = gameFlag(cmd)
	cmd.Flags().Int64Var(&f.flatBytes, "memory-flat-bytes", 0, "let every class carry `N` bytes from turn to turn")
	cmd.Flags().Int64Var(&f.cellBytes, "memory-cell-bytes", 0, "and `N` more for each cell of the board")
	cmd.Flags().BoolVar(&f.operators, "operators", false, "list the ONNX operators that Rung runs")
	cmd.Flags().StringVar(&f.season, "season", "", "judge by the rules and engine of `GAME/SEASON` on a ladder")
	for _, other := range []string{"game", "memory-flat-bytes", "memory-cell-bytes"} {
		cmd.MarkFlagsMutuallyExclusive("season", other)
	}
	return withRemote(cmd, f.run)
}

type checked struct {
	OK bool `json:"ok"`
	*refusal.Error
	Class         string         `json:"class,omitempty"`
	ClassMaxBytes int64          `json:"class_max_bytes,omitempty"`
	Report        measure.Report `json:"report"`
	// What a turn may spend of the report's Work, AdapterOps and MemoryBytes.
	WorkMax        int64 `json:"work_max"`
	AdapterOpsMax  int64 `json:"adapter_ops_max,omitempty"`
	MemoryBytesMax int64 `json:"memory_bytes_max"`
}

func (f *checkFlags) run(cmd *cobra.Command, r *remote, args []string) error {
	if f.operators {
		return f.listOperators(cmd)
	}
	if len(args) == 0 {
		return cli.Misusef("name the entry to check")
	}
	l, err := openLocal()
	if err != nil {
		return err
	}
	defer l.Close()
	game, season, err := f.judges(cmd.Context(), l, r)
	if err != nil {
		return err
	}
	files, err := readEntry(cmd, game, args)
	if err != nil {
		return err
	}

	spinner := cli.Progress(-1, "checking")
	result, err := l.check(cmd.Context(), game, season, files)
	_ = spinner.Finish()
	if err != nil {
		return err
	}
	if asJSON(cmd) {
		return reportedUnless(result.OK, printJSON(cmd, result))
	}
	return reportedUnless(result.OK, result.print(cmd, args[0]))
}

// readEntry reads MODEL MANIFEST, or the entry that one word names.
func readEntry(cmd *cobra.Command, game *cartridge.Bundle, words []string) (entry.Entry, error) {
	if len(words) == 2 {
		return roster.ReadModel(words[0], words[1])
	}
	files, _, err := roster.Named(cmd.ErrOrStderr(), game, words[0])
	return files, err
}

// judges returns the game and the season whose rules apply.
func (f *checkFlags) judges(ctx context.Context, l *local, r *remote) (*cartridge.Bundle, ladder.Season, error) {
	season := ladder.DefaultSeason()
	if f.season != "" {
		id, err := parseSeason(f.season)
		if err != nil {
			return nil, season, err
		}
		return l.seasonOf(ctx, r.Client, id)
	}
	if f.flatBytes < 0 || f.flatBytes > 1<<18 || f.cellBytes < 0 || f.cellBytes > 16 {
		return nil, season, cli.Misusef("--memory-flat-bytes is from 0 to %d, and --memory-cell-bytes from 0 to 16", 1<<18)
	}
	for i := range season.WeightClasses {
		season.WeightClasses[i].MemoryFlatBytes, season.WeightClasses[i].MemoryCellBytes = f.flatBytes, f.cellBytes
	}
	game, err := l.Find(ctx, *f.game)
	return game, season, err
}

func (l *local) seasonOf(ctx context.Context, server *client.Client, id client.SeasonID) (*cartridge.Bundle, ladder.Season, error) {
	season, err := server.Season(ctx, id)
	if err != nil {
		return nil, season.Season, err
	}
	game, err := l.engineOf(ctx, server, season.Game, season.EngineDigest)
	return game, season.Season, err
}

func (f *checkFlags) listOperators(cmd *cobra.Command) error {
	if asJSON(cmd) {
		return printJSON(cmd, map[string]any{"opset_min": inference.MinOpset, "opset_max": inference.MaxOpset, "operators": model.Operators()})
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(model.Operators(), "\n"))
	return err
}

func (l *local) check(ctx context.Context, game *cartridge.Bundle, season ladder.Season, files entry.Entry) (checked, error) {
	terms := kalam.SeasonTerms(game.Terms(), season.Rules)
	report, err := l.shelf.Measure(ctx, nil, game, terms, files)
	if err != nil {
		return checked{}, err
	}
	class, refused := ladder.Judge(report, season)
	if refused == nil && report.Kind == entry.KindProgram {
		warnings, err := l.practise(ctx, game, terms, files)
		if err != nil {
			return checked{}, err
		}
		report.Warnings = append(report.Warnings, warnings...)
	}
	c := checked{
		OK: refused == nil, Error: refused, Report: report,
		Class: class.Class, ClassMaxBytes: class.MaxBytes,
		WorkMax: terms.Work, AdapterOpsMax: terms.AdapterOps, MemoryBytesMax: terms.ModelMemoryBytes,
	}
	if report.Kind == entry.KindProgram {
		c.WorkMax, c.AdapterOpsMax, c.MemoryBytesMax = int64(terms.Program.TurnFuel), 0, terms.Program.MemoryBytes
	}
	if most := class.MaxWork; most > 0 {
		c.WorkMax = min(c.WorkMax, most)
	}
	return c, nil
}

func (c checked) print(cmd *cobra.Command, name string) error {
	r := c.Report
	for _, warning := range r.Warnings {
		notice(cmd, "warning: %s", warning)
	}
	rows := [][]any{{"", "used", "allowed", "headroom"}}
	row := func(what string, used, allowed int64) {
		if used > 0 && allowed > 0 {
			rows = append(rows, []any{what, used, allowed, fmt.Sprintf("%.1f%%", 100-100*float64(used)/float64(allowed))})
		}
	}
	row("bytes, class "+c.Class, r.SizeBytes, c.ClassMaxBytes)
	row(map[string]string{entry.KindModel: "work a turn", entry.KindProgram: "fuel a turn"}[r.Kind], r.Work, c.WorkMax)
	row("adapter operations", r.AdapterOps, c.AdapterOpsMax)
	row("bytes of memory", r.MemoryBytes, c.MemoryBytesMax)
	if r.Cases > 0 {
		if err := printTable(cmd, rows); err != nil {
			return err
		}
	}
	if !c.OK {
		notice(cmd, "%s: %v", name, c.Error)
		if c.Code == "MEMORY_NOT_ALLOWED" {
			cmd.PrintErrln("If the season allows memory, say how much with --memory-flat-bytes and --memory-cell-bytes.")
		}
		return nil
	}
	summary := "a program"
	if r.Kind == entry.KindModel {
		summary = fmt.Sprintf("a model of %d parameters in %d nodes, opset %d,", r.Params, r.Nodes, r.Opset)
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "\nAdmitted to class %s: %s that answered %d reference observations.\n", c.Class, summary, r.Cases)
	return err
}

const practiceTurns = 30

// practise plays the start of a match between a program and its copies, and
// returns a warning if an action was struck or not played as written. Only a
// match can show that, since the game never sees the answer to a reference view.
func (l *local) practise(ctx context.Context, bundle *cartridge.Bundle, terms terms.Terms, files entry.Entry) (warnings []string, err error) {
	boards := bundle.Boards()
	if len(boards) == 0 {
		return nil, nil
	}
	game, err := cartridge.Load(ctx, l.box, bundle)
	if err != nil {
		return nil, err
	}
	entry, _, err := l.shelf.LendFiles(ctx, nil, files, terms)
	if err != nil {
		return nil, err
	}
	board := slices.MinFunc(boards, func(a, b cartridge.Board) int { return cmp.Or(a.Players-b.Players, a.Rows*a.Cols-b.Rows*b.Cols) })
	terms.MaxTurns = min(terms.MaxTurns, practiceTurns)
	outcome, err := kalam.Play(ctx, game, kalam.Match{
		Board: board, Seed: 1, Terms: terms, Seats: slices.Repeat([]kalam.Seat{{Entrant: entry}}, board.Players),
	})
	if err != nil {
		return nil, fmt.Errorf("the practice match: %w", err)
	}
	if i := slices.IndexFunc(outcome.Replay.Seats, func(s envelope.Seat) bool { return s.Forfeited }); i >= 0 {
		return []string{"it forfeits a practice match, and a ladder rejects an entry that forfeits its trial; " + outcome.ChiefFault(i)}, nil
	}
	for seat := range board.Players {
		if fault := outcome.ChiefFault(seat); fault != "" {
			return []string{"in a practice match, " + fault}, nil
		}
	}
	return nil, nil
}
