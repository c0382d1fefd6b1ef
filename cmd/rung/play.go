package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/inorder"
	"github.com/rung-ladder/rung/cmd/rung/internal/matchfile"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/kalam"
)

const seatHelp = `A seat is a baseline's name or an entry: a script (bot.py, bot.js, bot.ts), a .wasm program,
an .onnx model, or a folder, .zip or .tar.gz that holds one. Go, Rust, C and C++ are built
first. Arguments go in the same quotes, as in "bot.py --depth 3".
exec:COMMAND seats a program of this machine, with no sandbox.`

type playFlags struct {
	matchFlags
	board, out       string
	seed             uint64
	timings, verbose bool
	// told has what was said about an earlier match of this run, and so is not said again.
	told map[string]bool
}

func playCommand() *cobra.Command {
	f := playFlags{told: map[string]bool{}}
	cmd := withJSON(&cobra.Command{
		Use:     "play (SEAT... | MATCH.json)",
		Aliases: []string{"run"},
		Short:   "Play a match here, and write its replay",
		Long:    "Play one match, or every row of a match file, and write the replays.\n\n" + seatHelp,
		Example: `  rung play bot.py nano
  rung play "my-bot --depth 3" "my-bot --depth 2"
  rung play --board basic-tiny-2p --seed 7 nano micro
  rung play matches.json --out replays`,
		Args: cobra.MinimumNArgs(1),
	})
	f.add(cmd)
	cmd.Flags().StringVar(&f.board, "board", "", "a shipped board's id or a .json `FILE` (default: the first with that many seats)")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "the match's seed")
	cmd.Flags().StringVar(&f.out, "out", "replays", "the `DIR` for replays")
	cmd.Flags().BoolVar(&f.timings, "timings", false, "show where each match's time went")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "show every strike, the actions that were not played as written, and all that the entries printed")
	cmd.SetFlagErrorFunc(hintAtArguments)
	return withLocal(cmd, f.run)
}

// hintAtArguments is for a flag that was perhaps meant for an entry.
func hintAtArguments(_ *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
		return fmt.Errorf("%w\nAn entry's own arguments go in quotes with it, as in \"bot.py --depth 3\"", err)
	}
	return err
}

func isMatchFile(arg string) bool {
	_, err := os.Stat(arg)
	hasArguments := err != nil && strings.Contains(arg, " -")
	return strings.EqualFold(filepath.Ext(arg), ".json") && !strings.HasPrefix(arg, "exec:") && !hasArguments
}

func (f *playFlags) run(cmd *cobra.Command, l *local, args []string) error {
	plan := f.fromSeats
	if len(args) == 1 && isMatchFile(args[0]) {
		plan = f.fromFile
	}
	game, matches, err := plan(cmd, l, args)
	if err != nil {
		return err
	}
	if err := cmp.Or(l.Keep(game.Bundle), os.MkdirAll(f.out, 0o750)); err != nil {
		return err
	}

	bar := cli.Progress(len(matches), "playing")
	defer bar.Close()
	var played []playedMatch
	for outcome, err := range inorder.Run(cmd.Context(), len(matches), func(ctx context.Context, i int) (*playlog.Outcome, error) {
		return kalam.Play(ctx, game, matches[i])
	}) {
		if err != nil {
			return fmt.Errorf("%s: %w", matches[len(played)].ID, err)
		}
		file, err := writeReplay(f.out, outcome.Replay)
		if err != nil {
			return err
		}
		played = append(played, f.summarise(outcome, file))
		_ = bar.Clear()
		if err := f.print(cmd, played[len(played)-1], outcome); err != nil {
			return err
		}
		_ = bar.Add(1)
	}
	if asJSON(cmd) {
		return printJSON(cmd, map[string]any{"matches": played})
	}
	return nil
}

func (f *playFlags) fromFile(cmd *cobra.Command, l *local, args []string) (*cartridge.Game, []kalam.Match, error) {
	for _, flag := range []string{"board", "seed", "max-turns", "turn-ms", "bank-ms", "season"} {
		if cmd.Flags().Changed(flag) {
			return nil, nil, cli.Misusef("--%s does not go with a match file, which sets its own", flag)
		}
	}
	file, err := matchfile.Read(args[0])
	if err != nil {
		return nil, nil, err
	}
	game, err := l.game(cmd.Context(), cmp.Or(*f.game, file.Game))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", args[0], err)
	}
	if file.EngineDigest != "" && file.EngineDigest != game.Digest {
		cmd.PrintErrf("warning: %s names the engine %.71q; playing on %s\n", args[0], file.EngineDigest, game.Digest)
	}
	matches, err := file.Matches(cmd.Context(), l.roster(cmd, game))
	return game, matches, err
}

func (f *playFlags) fromSeats(cmd *cobra.Command, l *local, words []string) (*cartridge.Game, []kalam.Match, error) {
	game, agreed, err := f.open(cmd.Context(), l)
	if err != nil {
		return nil, nil, err
	}
	match := kalam.Match{Seed: f.seed, Terms: agreed}
	match.Terms.Program.Seed = ^f.seed
	if match.Board, err = f.boardFor(game, len(words)); err != nil {
		return nil, nil, err
	}
	match.ID = fmt.Sprintf("%s-%d", match.Board.ID, f.seed)
	match.Seats, err = f.seats(cmd, l, game, words...)
	return game, []kalam.Match{match}, err
}

func (f *playFlags) boardFor(game *cartridge.Game, seats int) (cartridge.Board, error) {
	if f.board != "" {
		board, err := roster.Board(game.Bundle, ".", f.board)
		if err == nil && board.Players != seats {
			err = cli.Misusef("the board %s seats %d, and %d were given", board.ID, board.Players, seats)
		}
		return board, err
	}
	for _, board := range game.Boards() {
		if board.Players == seats {
			return board, nil
		}
	}
	if seats == 1 {
		return cartridge.Board{}, cli.Misusef("name an opponent too: another entry, the same one again, or one of %s", strings.Join(game.Baselines(), ", "))
	}
	return cartridge.Board{}, cli.Misusef("%s ships no board that seats %d; see `rung boards list`", game.Slug, seats)
}

func writeReplay(dir string, replay *envelope.Replay) (file string, err error) {
	data, err := replay.Encode()
	if err != nil {
		return "", err
	}
	file = filepath.Join(dir, replay.MatchID+".json")
	return file, os.WriteFile(file, data, 0o644) //nolint:gosec // A replay is for sharing.
}

type playedMatch struct {
	ID           string          `json:"match_id"`
	Board        string          `json:"map_id"`
	Seed         uint64          `json:"seed"`
	Turns        int             `json:"turns"`
	Reason       string          `json:"reason"`
	Ranks        []int           `json:"ranks"`
	Scores       []int64         `json:"scores"`
	Seats        []envelope.Seat `json:"seats"`
	Notes        []playlog.Notes `json:"notes"`
	ResultDigest string          `json:"result_digest"`
	Replay       string          `json:"replay"`
	Phases       []phase         `json:"timings,omitempty"`
}

type phase struct {
	Name string  `json:"phase"`
	MS   float64 `json:"ms"`
}

func (f *playFlags) summarise(outcome *playlog.Outcome, file string) playedMatch {
	r, t := outcome.Replay, outcome.Timings
	m := playedMatch{r.MatchID, r.BoardID, r.Seed, r.Turns, r.Reason, r.Places(), r.Scores, r.Seats, outcome.Notes, r.ResultDigest, file, nil}
	if f.timings {
		ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
		m.Phases = []phase{{"open", ms(t.Open)}, {"observe", ms(t.Observe)}, {"act", ms(t.Act)}, {"step", ms(t.Step)}, {"finish", ms(t.Finish)}, {"total", ms(t.Total())}}
	}
	return m
}

func (f *playFlags) printNotes(cmd *cobra.Command, m playedMatch, seat int) {
	notes := m.Notes[seat]
	shown := notes.First
	if !f.verbose {
		shown = shown[:min(len(shown), 1)]
	}
	for _, note := range shown {
		notice(cmd, "%s: seat %d on turn %d, with no strike: %s", m.ID, seat, note.Turn, note.Message)
	}
	if len(shown) < notes.Count {
		notice(cmd, "%s: seat %d had %d such actions in all", m.ID, seat, notes.Count)
	}
}

func (f *playFlags) firstTime(text string) bool {
	told := f.told[text]
	f.told[text] = true
	return !told
}

func (f *playFlags) printSeat(cmd *cobra.Command, m playedMatch, outcome *playlog.Outcome, i int) {
	crash := lastWords(outcome, i)
	for n, strike := range m.Seats[i].StrikeCauses {
		if n == 0 || f.verbose || strike.Cause == envelope.CauseTooSlow {
			notice(cmd, "%s: seat %d took a strike on turn %d: %s: %s", m.ID, i, strike.Turn, strike.Cause, strike.Message)
		}
		if n == 0 && crash != "" && !f.verbose && f.firstTime(crash) {
			noticeLines(cmd, "%s", crash[1:])
		}
	}
	f.printNotes(cmd, m, i)
	if hint := noneHint(outcome, i); hint != "" && f.firstTime(hint) {
		noticeLines(cmd, "%s", hint[1:])
	}
	if f.verbose {
		for line := range strings.Lines(string(outcome.Logs[i])) {
			cmd.PrintErrf("seat %d: %s\n", i, plain(strings.TrimRight(line, "\r\n")))
		}
	} else if len(outcome.Logs[i]) > 0 && crash == "" && f.firstTime(m.Seats[i].Label) {
		notice(cmd, "%s: seat %d printed to its log; -v shows it", m.ID, i)
	}
}

func (f *playFlags) print(cmd *cobra.Command, m playedMatch, outcome *playlog.Outcome) error {
	for i := range m.Seats {
		f.printSeat(cmd, m, outcome, i)
	}
	if asJSON(cmd) {
		return nil
	}
	fmt.Fprintln(cmd.OutOrStdout(), plain(fmt.Sprintf("%s: %s after %d turns; replay in %s", m.ID, m.Reason, m.Turns, m.Replay)))
	rows := [][]any{{"  seat", "entry", "rank", "score", "strikes"}}
	for i, seat := range m.Seats {
		strikes := fmt.Sprint(seat.Strikes)
		if seat.Forfeited {
			strikes += ", forfeited"
		}
		rows = append(rows, []any{fmt.Sprintf("  %d", i), seat.Label, m.Ranks[i], m.Scores[i], strikes})
	}
	if err := printTable(cmd, rows); err != nil || !f.timings {
		return err
	}
	rows = [][]any{{"  phase", "ms", "share"}}
	for _, p := range m.Phases {
		rows = append(rows, []any{"  " + p.Name, fmt.Sprintf("%.1f", p.MS), fmt.Sprintf("%.0f%%", 100*p.MS/m.Phases[len(m.Phases)-1].MS)})
	}
	return printTable(cmd, rows)
}
