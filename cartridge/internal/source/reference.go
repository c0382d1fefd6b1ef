package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// A position is where some of the reference observations were drawn.
type position struct {
	Map   string `json:"map"`
	Seed  uint64 `json:"seed"`
	Asked int    `json:"asked_for_turn"`
	Turn  int    `json:"turn"`
}

// Draw returns reference/observations.json: the views of the seats that are to
// move, at each position, smallest board first. If a match ends by the turn asked
// for, its last live position stands in.
func (r Reference) Draw(ctx context.Context, game *cartridge.Game) ([]byte, error) {
	boards := game.Boards()
	slices.SortStableFunc(boards, func(a, b cartridge.Board) int { return cmp.Compare(a.Rows*a.Cols, b.Rows*b.Cols) })
	var positions []position
	var views [][]byte
	for _, board := range boards {
		for _, seed := range r.Seeds {
			for _, turn := range r.Turns {
				opening := cartridge.Opening{Board: board, Seed: seed}
				seen, reached, err := autoplay(ctx, game, opening, turn)
				if err == nil && seen == nil {
					seen, reached, err = playAtRandom(ctx, game, opening, turn)
				}
				if err != nil {
					return nil, fmt.Errorf("playing %s with seed %d to turn %d: %w", board.ID, seed, turn, err)
				}
				positions = append(positions, position{board.ID, seed, turn, reached})
				views = append(views, seen...)
			}
		}
	}
	origin, err := json.Marshal(positions)
	const layout = `{"note":"Views that the engine gave, on which admission tries an entry.",` + "\n" +
		`"generated_from":%s,` + "\n" + `"observations":[` + "\n%s\n]}\n"
	return fmt.Appendf(nil, layout, origin, bytes.Join(views, []byte(",\n"))), err
}

// autoplay has the game play itself, as a [guest.Autoplayer] does when worldgen
// is given "autoplay". Any other game ignores that key, and gives no views here.
func autoplay(ctx context.Context, game *cartridge.Game, opening cartridge.Opening, turn int) (views [][]byte, reached int, err error) {
	request := fmt.Appendf(nil, `{"seeds":[%d],"map":%s,"max_turns":%d,"autoplay":%d}`,
		opening.Seed, []byte(opening.Board.JSON), game.Manifest.Limits.MaxTurns, turn)
	opened, err := game.Call(ctx, plugin.Worldgen, request)
	var turns []int
	if err != nil || json.Unmarshal(rawjson.Member(opened, "turns"), &turns) != nil || len(turns) != 1 {
		return nil, 0, err
	}
	observed, err := game.Call(ctx, plugin.Observe, fmt.Appendf(nil, `{"wave_state":%s}`, rawjson.Member(opened, "wave_state")))
	c := rawjson.New(rawjson.Member(observed, "views"))
	for range c.Array() {
		if view := rawjson.Member(c.Value(), "view"); string(rawjson.Member(view, "to_move")) != "false" {
			views = append(views, view)
		}
	}
	return views, turns[0], err
}

// playAtRandom moves through the game's head. Without one, every seat is silent.
func playAtRandom(ctx context.Context, game *cartridge.Game, opening cartridge.Opening, turn int) (views [][]byte, reached int, err error) {
	wave, err := game.Worldgen(ctx, game.Manifest.Limits.MaxTurns, opening)
	if err != nil {
		return nil, 0, err
	}
	random := guest.Rand(opening.Seed)
	for ; ; reached++ {
		all, err := game.Observe(ctx, wave)
		if err != nil {
			return nil, 0, err
		}
		views = nil
		var actions []cartridge.Action
		for _, view := range all {
			if !view.ToMove {
				continue
			}
			action, err := game.Head().Random(view.JSON, random.Below)
			if err != nil {
				return nil, 0, err
			}
			views, actions = append(views, view.JSON), append(actions, cartridge.Action{Seat: view.Seat, JSON: action})
		}
		if reached >= turn {
			return views, reached, nil
		}
		next, err := game.Step(ctx, wave, actions)
		if err != nil || next.Done[0] {
			return views, reached, err
		}
		wave = next.Wave
	}
}
