// Package dataset recovers from a replay what each seat saw and did.
//
// A replay keeps deltas, which only its cartridge understands, and not actions.
// So the actions are searched for among those that the game's head can make, and
// are taken only when stepping with them gives the recorded delta again.
package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/runtime/model"
)

// A Move is one seat's turn.
type Move struct {
	Turn   int             `json:"turn"`
	Seat   int             `json:"seat"`
	View   json.RawMessage `json:"view"`
	Action json.RawMessage `json:"action"`
	// Picks are the action's indices in the head's choices.
	Picks []int `json:"picks"`
}

// Moves calls yield for each move of a replay, in order. A turn that a seat
// lost to a strike is no move, nor is any after its forfeit.
func Moves(ctx context.Context, game *cartridge.Game, replay *envelope.Replay, yield func(Move) error) error {
	return Views(ctx, game, replay, func(move Move) error {
		if move.Action == nil || lost(replay, move) {
			return nil
		}
		return yield(move)
	})
}

// Views is Moves for every view that asks its seat, even if no action followed.
func Views(ctx context.Context, game *cartridge.Game, replay *envelope.Replay, yield func(Move) error) error {
	s := &search{game: game, head: game.Head(), replay: replay}
	if replay.Terms != nil {
		var err error
		if s.head, err = model.CompileHead(replay.Terms.Head); err != nil {
			return err
		}
	}
	if s.head == nil || s.head.Kind() == "program" {
		return errors.New("actions can be recovered only in a game whose head lists its choices")
	}
	board, err := cartridge.ParseBoard("the replay's map", replay.Board)
	if err != nil {
		return err
	}
	if s.wave, err = game.Worldgen(ctx, replay.MaxTurns, cartridge.Opening{Board: board, Seed: replay.Seed}); err != nil {
		return err
	}
	for turn := range replay.Deltas {
		moves, err := s.step(ctx, turn)
		if err != nil {
			return fmt.Errorf("turn %d: %w", turn, err)
		}
		for _, move := range moves {
			if err := yield(move); err != nil {
				return err
			}
		}
	}
	return nil
}

type search struct {
	game   *cartridge.Game
	head   *model.Head
	replay *envelope.Replay
	wave   cartridge.Wave
}

// A guess is a move with the picks not yet tried. With none left, the seat was silent.
type guess struct {
	Move
	untried [][]int
}

// bySeat reads the one convention of deltas that TinyBrains' tools rely on too.
func bySeat(delta json.RawMessage) []any {
	var d struct{ A []any }
	_ = json.Unmarshal(delta, &d) // Without the list, step reports that nothing fits.
	return d.A
}

func (s *search) step(ctx context.Context, turn int) ([]Move, error) {
	recorded := bySeat(s.replay.Deltas[turn])
	guesses, err := s.guesses(ctx, turn, recorded)
	if err != nil {
		return nil, err
	}
	for {
		var moves []Move
		var actions []cartridge.Action
		for _, g := range guesses {
			if len(g.untried) == 0 {
				moves = append(moves, g.Move)
				continue
			}
			g.Picks = g.untried[0]
			if g.Action, err = s.head.Action(g.Picks); err != nil {
				return nil, err
			}
			moves = append(moves, g.Move)
			actions = append(actions, cartridge.Action{Seat: g.Seat, JSON: g.Action})
		}
		next, err := s.game.Step(ctx, s.wave, actions)
		if err != nil {
			return nil, err
		}
		played := bySeat(next.Deltas[0])
		if reflect.DeepEqual(played, recorded) {
			s.wave = next.Wave
			return moves, nil
		}
		if !advance(guesses, played, recorded) {
			return nil, errors.New("no action that the game's head can make gives the recorded delta")
		}
	}
}

// advance moves on each guess that was wrong, and reports whether there was one.
func advance(guesses []guess, played, recorded []any) (moved bool) {
	for i, g := range guesses {
		if len(g.untried) > 0 && len(played) == len(recorded) && !reflect.DeepEqual(played[g.Seat], recorded[g.Seat]) {
			guesses[i].untried, moved = g.untried[1:], true
		}
	}
	return moved
}

func (s *search) guesses(ctx context.Context, turn int, recorded []any) ([]guess, error) {
	views, err := s.game.Observe(ctx, s.wave)
	if err != nil {
		return nil, err
	}
	var guesses []guess
	for _, view := range views {
		if view.Seat >= len(recorded) {
			return nil, errors.New(`the delta has no list "a" with an item for each seat`)
		}
		asked, err := s.head.Asks(view.JSON)
		if err != nil {
			return nil, err
		}
		if !asked || !view.ToMove {
			continue
		}
		untried, err := s.candidates(view.JSON, recorded[view.Seat])
		if err != nil {
			return nil, err
		}
		guesses = append(guesses, guess{Move{Turn: turn, Seat: view.Seat, View: view.JSON}, untried})
	}
	return guesses, nil
}

// candidates are each legal choice or, for units, the recorded item read as a
// list of choices or as a character for each.
func (s *search) candidates(view []byte, recorded any) (picks [][]int, err error) {
	if s.head.Kind() == "choice" {
		options, err := s.head.Options(view)
		return slices.Collect(slices.Chunk(options.Legal, 1)), err
	}
	if text, ok := recorded.(string); ok {
		var letters []string
		for _, letter := range text {
			letters = append(letters, string(letter))
		}
		recorded = letters
	}
	action, err := json.Marshal(recorded)
	if err != nil {
		return nil, err
	}
	each, err := s.head.Picks(action)
	if err != nil || len(each) == 0 || slices.Contains(each, -1) {
		return nil, err
	}
	return [][]int{each}, nil
}

func lost(replay *envelope.Replay, move Move) bool {
	if move.Seat >= len(replay.Seats) {
		return false
	}
	seat := replay.Seats[move.Seat]
	for i, strike := range seat.StrikeCauses {
		if strike.Turn == move.Turn || seat.Forfeited && i == len(seat.StrikeCauses)-1 && strike.Turn < move.Turn {
			return true
		}
	}
	return false
}
