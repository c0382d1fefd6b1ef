package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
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
)

type checkFlags struct {
	allowanceFlags
	game                 *string
	flatBytes, cellBytes int64
	operators            bool
	season               string
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := withJSON(&cobra.Command{
		Use:   "check (ENTRY | MODEL MANIFEST)",
		Short: "Get admission's verdict on an entry",
		Long: `Run the ladder's own admission on an entry: load it, try it on the game's
reference observations, and judge it by a season's rules. A script or a program
also plays a short practice match, to show any action that the game does not take as written.

ENTRY is a script (bot.py, bot.js, bot.ts), a .wasm program, an .onnx model, or a
folder, .zip or .tar.gz that holds one. Go, Rust, C and C++ are built first.`,
		Example: "  rung check bot.py\n  rung check --season ants/spring my-bot\n  rung check model.onnx manifest.json\n  rung check --operators",
		Args:    cobra.MaximumNArgs(2),
	})
	f.game = gameFlag(cmd)
	f.add(cmd)
	cmd.Flags().Int64Var(&f.flatBytes, "memory-flat-bytes", 0, "let every class carry only `N` bytes from turn to turn")
	cmd.Flags().Int64Var(&f.cellBytes, "memory-cell-bytes", 0, "and `N` more for each cell of the board")
	cmd.Flags().BoolVar(&f.operators, "operators", false, "list the ONNX operators that Rung runs")
	cmd.Flags().StringVar(&f.season, "season", "", "judge by the rules and engine of `GAME/SEASON` on a ladder")
	for _, other := range []string{"game", "memory-flat-bytes", "memory-cell-bytes", "turn-ms", "bank-ms"} {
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
	// TurnBuys says in familiar units what WorkMax is.
	TurnBuys *terms.Purchase `json:"turn_buys,omitempty"`
	Files    []string        `json:"files"`
	// Forfeits is true if admission takes the entry, but it forfeited the practice match.
	Forfeits   bool `json:"forfeits_practice,omitempty"`
	main, game string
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
	contest, err := f.contest(cmd, l, r)
	if err != nil {
		return err
	}
	named, err := readEntry(cmd, contest.game, args)
	if err != nil {
		return err
	}

	if entry.IsScript(named.Kind) { // Its progress comes before the spinner's.
		if _, err := l.shelf.LendRuntime(cmd.Context(), nil, named.Kind, contest.runtimes[named.Kind], showCompiling); err != nil {
			return err
		}
	}
	spinner := cli.Progress(-1, "checking")
	result, err := l.check(cmd.Context(), contest, named.Entry, named.Args...)
	_ = spinner.Finish()
	if err != nil {
		return err
	}
	if asJSON(cmd) {
		return reportedUnless(result.OK, printJSON(cmd, result))
	}
	return reportedUnless(result.OK, result.print(cmd, named.Place))
}

// readEntry reads MODEL MANIFEST, or the entry that one word names.
func readEntry(cmd *cobra.Command, game *cartridge.Bundle, words []string) (roster.Named, error) {
	if len(words) == 1 {
		return roster.ReadWord(cmd.Context(), cmd.ErrOrStderr(), game, words[0])
	}
	if err := checkPair(words); err != nil {
		return roster.Named{}, err
	}
	files, err := roster.ReadModel(words[0], words[1])
	return roster.Named{Entry: files, Place: words[0]}, err
}

// checkPair refuses two words that are plainly not MODEL MANIFEST.
func checkPair(words []string) error {
	if len(words) == 2 && (entry.IsScriptFile(words[0]) || entry.IsScriptFile(words[1])) {
		return cli.Misusef("only a model is given as two files; for a script with other files, give the folder that holds them")
	}
	return nil
}

func (f *checkFlags) contest(cmd *cobra.Command, l *local, r *remote) (c contest, err error) {
	if f.season != "" || cmd.Flags().Changed("server") {
		l.server = r.url
	}
	if f.season != "" {
		id, err := parseSeason(f.season)
		if err != nil {
			return c, err
		}
		return l.contestOf(cmd.Context(), r.Client, id)
	}
	if f.flatBytes < 0 || f.flatBytes > 1<<18 || f.cellBytes < 0 || f.cellBytes > 16 {
		return c, cli.Misusef("--memory-flat-bytes is from 0 to %d, and --memory-cell-bytes from 0 to 16", 1<<18)
	}
	c.season = ladder.DefaultSeason()
	if cmd.Flags().Changed("memory-flat-bytes") || cmd.Flags().Changed("memory-cell-bytes") {
		for i := range c.season.WeightClasses {
			c.season.WeightClasses[i].MemoryFlatBytes, c.season.WeightClasses[i].MemoryCellBytes = f.flatBytes, f.cellBytes
		}
	}
	if c.game, err = l.Find(cmd.Context(), *f.game); err == nil {
		c.terms, err = f.apply(kalam.SeasonTerms(c.game.Terms(), c.season.Rules))
	}
	return c, err
}

func (f *checkFlags) listOperators(cmd *cobra.Command) error {
	if asJSON(cmd) {
		return printJSON(cmd, map[string]any{"opset_min": inference.MinOpset, "opset_max": inference.MaxOpset, "operators": model.Operators()})
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(model.Operators(), "\n"))
	return err
}

func (l *local) check(ctx context.Context, by contest, files entry.Entry, args ...string) (checked, error) {
	if build := by.runtimes[files.Kind]; build != "" {
		by.terms = by.terms.WithRuntime(files.Kind, build)
	}
	report, err := l.shelf.Measure(ctx, nil, by.game, by.terms, files, args...)
	if err != nil {
		return checked{}, err
	}
	class, refused := ladder.Judge(report, by.season)
	own := by.terms.Capped(files.Kind, class.MaxWork)
	c := checked{
		OK: refused == nil, Error: refused, Report: report, Files: files.Files.Names(), main: files.Main(), game: by.game.Manifest.Name,
		Class: class.Class, ClassMaxBytes: class.MaxBytes,
		WorkMax: own.Work, AdapterOpsMax: own.AdapterOps, MemoryBytesMax: own.ModelMemoryBytes,
	}
	if files.Kind == entry.KindModel {
		return c, nil
	}
	c.WorkMax, c.AdapterOpsMax, c.MemoryBytesMax = int64(own.Program.TurnFuel), 0, own.Program.MemoryBytes
	c.TurnBuys = new(by.terms.BuysCapped(files.Kind, class.MaxWork))
	if refused != nil {
		return c, nil
	}
	entrant, release, err := l.shelf.LendFiles(ctx, nil, files, by.terms, args...)
	if err != nil {
		return c, err
	}
	defer release()
	warnings, forfeits, err := l.practise(ctx, by, kalam.Seat{Entrant: entrant, MaxWork: class.MaxWork})
	c.Report.Warnings, c.Forfeits = append(c.Report.Warnings, warnings...), forfeits
	return c, err
}

func (c checked) print(cmd *cobra.Command, name string) error {
	r := c.Report
	for _, warning := range r.Warnings {
		noticeLines(cmd, "warning: %s", warning)
	}
	rows := [][]any{{"", "used", "allowed", "headroom"}}
	row := func(what string, used, allowed int64) {
		if used > 0 && allowed > 0 {
			rows = append(rows, []any{what, used, allowed, fmt.Sprintf("%.1f%%", 100-100*float64(used)/float64(allowed))})
		}
	}
	row("bytes, class "+c.Class, r.SizeBytes, c.ClassMaxBytes)
	if r.Kind == entry.KindModel {
		row("work a turn", r.Work, c.WorkMax)
	} else {
		row("fuel a turn", r.Work, c.WorkMax)
	}
	row("adapter operations", r.AdapterOps, c.AdapterOpsMax)
	row("bytes of memory", r.MemoryBytes, c.MemoryBytesMax)
	if r.Cases > 0 {
		if err := printTable(cmd, rows); err != nil {
			return err
		}
	}
	if c.TurnBuys != nil && (c.OK || c.Code == inference.TooSlow) {
		fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n", c.TurnBuys.Summary)
	}
	if !c.OK {
		c.printRefusal(cmd, name)
		return nil
	}
	if c.Forfeits {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "\nNot ready to submit: it forfeited its practice match. The warning above says why.")
		return err
	}
	summary := "a program"
	switch {
	case r.Kind == entry.KindModel:
		summary = fmt.Sprintf("a model of %d parameters in %d nodes, opset %d,", r.Params, r.Nodes, r.Opset)
	case entry.IsScript(r.Kind):
		summary = fmt.Sprintf("a %s entry (%s)", entry.Title(r.Kind), plain(someOf(mainFirst(c.main, c.Files))))
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "\nAdmitted to class %s: %s that answered %d reference observations.\n", c.Class, summary, r.Cases)
	return err
}

func (c checked) printRefusal(cmd *cobra.Command, name string) {
	noticeLines(cmd, "%s: %v", name, c.Error)
	if c.Error != c.Report.Failure { // That names the game itself.
		notice(cmd, "It was tried as an entry for %s.", c.game)
	}
	if !cmd.Flags().Changed("game") && !cmd.Flags().Changed("season") {
		cmd.PrintErrln("If it is for another game, name that with --game; `rung games` lists them.")
	}
}

const practiceTurns = 30

// practise plays the start of a match between an entry and its copies, and
// returns a warning if an action was struck or not played as written. Only a
// match can show that, since the game never sees the answer to a reference view.
func (l *local) practise(ctx context.Context, by contest, seat kalam.Seat) (warnings []string, forfeits bool, err error) {
	boards, terms := by.game.Boards(), by.terms
	if len(boards) == 0 {
		return nil, false, nil
	}
	game, err := cartridge.Load(ctx, l.box, by.game)
	if err != nil {
		return nil, false, err
	}
	if shared := lo.Filter(boards, func(b cartridge.Board, _ int) bool { return b.Players > 1 }); len(shared) > 0 {
		boards = shared // A view with rivals in it tries more of an entry's code.
	}
	board := slices.MinFunc(boards, func(a, b cartridge.Board) int { return cmp.Or(a.Players-b.Players, a.Rows*a.Cols-b.Rows*b.Cols) })
	terms.MaxTurns = min(terms.MaxTurns, practiceTurns)
	outcome, err := kalam.Play(ctx, game, kalam.Match{
		Board: board, Seed: 1, Terms: terms, Seats: slices.Repeat([]kalam.Seat{seat}, board.Players),
	})
	if err != nil {
		return nil, false, fmt.Errorf("the practice match: %w", err)
	}
	if i := slices.IndexFunc(outcome.Replay.Seats, func(s envelope.Seat) bool { return s.Forfeited }); i >= 0 {
		return []string{"it forfeits a practice match, and a ladder rejects an entry that forfeits its trial; " + outcome.ChiefFault(i) + lastWords(outcome, i) + noneHint(outcome, i)}, true, nil
	}
	for seat := range board.Players {
		if fault := outcome.ChiefFault(seat); fault != "" {
			return []string{"in a practice match, " + fault + lastWords(outcome, seat) + noneHint(outcome, seat)}, false, nil
		}
	}
	return nil, false, nil
}
