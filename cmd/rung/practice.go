package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

const practiceTurns = 30

// practise plays the start of a match between a program and its copies, and
// returns a warning if an action was struck or not played as written. Only a
// match can show that, since the game never sees the answer to a reference view.
func (l *local) practise(ctx context.Context, bundle *cartridge.Bundle, terms terms.Terms, files entry.Files) (warnings []string, err error) {
	boards := bundle.Boards()
	if len(boards) == 0 {
		return nil, nil
	}
	game, err := cartridge.Load(ctx, l.box, bundle)
	if err != nil {
		return nil, err
	}
	entry, err := kalam.LoadEntry(ctx, l.box, files)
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
