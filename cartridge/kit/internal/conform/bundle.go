package conform

// This file holds the checks of what a bundle says about its component.

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

func (s *suite) manifests() (string, error) {
	for _, check := range []func() error{s.declaredFunctions, s.listedBoards, s.viewerEngine} {
		if err := check(); err != nil {
			return "", err
		}
	}
	return "functions, fields, boards and viewer agree with the component", nil
}

func (s *suite) declaredFunctions() error {
	file := "plugin.toml"
	data, ok := s.game.File(file)
	if !ok {
		file = "plugin.json"
		data, _ = s.game.File(file)
	}
	declared, err := plugin.Parse(file, data, new([]refusal.Problem))
	if err != nil {
		return err
	}
	unknown, refusal, err := s.try(newCall("no-such-function", object{}))
	if err != nil {
		return err
	} else if refusal == nil {
		return unknown.fail("the component answers a function that %s does not declare", file)
	}

	contract := plugin.ForGame(s.game.Slug, "")
	for _, function := range declared.Functions {
		label := function.Name[len(contract.Name)+1:]
		e, own, err := s.try(newCall(label, object{}))
		if err != nil {
			return err
		} else if own != nil && own.Code == "UNKNOWN_FUNCTION" {
			return e.fail("%s declares %s, which the component does not know", file, function.Name)
		}
		wanted, ok := contract.Function(label)
		if !ok {
			return fail("%s declares %s; a game has five functions and no sixth", file, function.Name)
		}
		for _, field := range wanted.Inputs {
			if !slices.ContainsFunc(function.Inputs, func(f plugin.Field) bool {
				return f.Name == field.Name && (f.Kind == field.Kind || f.Kind == "any")
			}) {
				return fail("%s must declare %s's input %s, of kind %s", file, label, field.Name, field.Kind)
			}
		}
	}
	return nil
}

func (s *suite) listedBoards() error {
	listed := s.game.Manifest.Boards
	for _, board := range s.game.Boards() {
		file := "maps/" + board.ID + ".json"
		data, _ := s.game.File(file)
		want := manifest.BoardListing{ID: board.ID, Players: board.Players, Rows: board.Rows, Cols: board.Cols, SHA256: digest.Of(data)}
		if !slices.Contains(listed, want) {
			return fail("cartridge.json must list %s as %s", file, must(json.Marshal(want)))
		}
	}
	for _, listing := range listed {
		if _, ok := s.game.Board(listing.ID); !ok {
			return fail("cartridge.json lists the board %.64q, which is not in maps/", listing.ID)
		}
	}
	return nil
}

func must(text []byte, _ error) []byte { return text }

func (s *suite) viewerEngine() error {
	const file = "viz/engine.json"
	var viewer struct {
		Digest string `json:"engine_digest"`
	}
	if data, ok := s.game.File(file); ok && (userfile.JSON(file, data, &viewer) != nil || viewer.Digest != s.game.Digest) {
		return fail("%s must name the component's digest, %s; build the viewer again", file, s.game.Digest)
	}
	return nil
}

func (s *suite) boards() (string, error) {
	boards := s.boardsBySize()
	if len(boards) == 0 {
		return "", fail("the bundle has no board in maps/ to play on")
	}
	open := func(board json.RawMessage, players int) Call {
		return newCall(plugin.Worldgen, object{"seeds": []int{1}, "map": board, "players": players})
	}
	for _, board := range boards {
		if err := s.game.Manifest.Limits.Boards.Check(board.Players, board.Rows, board.Cols); err != nil {
			return "", fail("board %s: %v", board.ID, err)
		}
		if _, err := s.ask(open(board.JSON, board.Players)); err != nil {
			return "", fmt.Errorf("board %s: %w", board.ID, err)
		}
	}
	if gap := s.gapInSpan(boards); gap != "" {
		return "", fail("limits.boards allows %s, but no board in the bundle has that", gap)
	}

	first := boards[0]
	if err := s.refuses(open(nil, first.Players), "no board"); err != nil {
		return "", err
	}
	if err := s.refuses(open(first.JSON, first.Players+1), "a number of players that is not the board's"); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d open, and span limits.boards", len(boards)), nil
}

// gapInSpan names an end of limits.boards that none of the boards reaches.
func (s *suite) gapInSpan(boards []cartridge.Board) string {
	limits := s.game.Manifest.Limits.Boards
	seats := func(b cartridge.Board) []int { return []int{b.Players} }
	sides := func(b cartridge.Board) []int { return []int{b.Rows, b.Cols} }
	squares := func(b cartridge.Board) []int { return []int{b.Rows * b.Cols} }
	for _, end := range []struct {
		what  string
		limit int
		of    func(cartridge.Board) []int
	}{
		{"%d seats", limits.Players[0], seats}, {"%d seats", limits.Players[1], seats},
		{"a side of %d", limits.Sides[0], sides}, {"a side of %d", limits.Sides[1], sides},
		{"%d squares", limits.CellsMax, squares},
	} {
		if end.limit > 0 && !slices.ContainsFunc(boards, func(b cartridge.Board) bool { return slices.Contains(end.of(b), end.limit) }) {
			return fmt.Sprintf(end.what, end.limit)
		}
	}
	return ""
}

func (s *suite) reference() (string, error) {
	const file = "reference/observations.json"
	views, err := s.game.Observations()
	if err != nil {
		return "", fail("%v", err)
	}
	if len(views) == 0 {
		return "", fail("%s has no observations, so admission would try an entry on nothing", file)
	}
	if s.canChoose() {
		for i, view := range views {
			if _, err := s.game.Head().Options(view); err != nil {
				return "", fail("%s: the head cannot read observations[%d]: %v", file, i, err)
			}
		}
	}

	data, _ := s.game.File(file)
	var origins []struct{ Map string }
	_ = json.Unmarshal(rawjson.Member(userfile.Text(data), "generated_from"), &origins) // what is unreadable spans nothing
	var drawnOn []cartridge.Board
	for _, origin := range origins {
		if board, ok := s.game.Board(origin.Map); ok {
			drawnOn = append(drawnOn, board)
		}
	}
	if gap := s.gapInSpan(drawnOn); gap != "" {
		return "", fail("limits.boards allows %s, but no board in the generated_from of %s has that", gap, file)
	}
	return fmt.Sprintf("%d observations, on boards that span limits.boards", len(views)), nil
}
