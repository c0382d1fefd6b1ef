package kalam

import (
	"context"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
)

// A Bookmark is where a referee of one match stands, without its record. A
// live table keeps one between moves, and across processes. Live replays hash
// its JSON, so what a given semantics writes here can never change.
type Bookmark struct {
	Wave cartridge.Wave `json:"wave"`
	Turn int            `json:"turn"`
	// Strikes is by seat.
	Strikes []int `json:"strikes"`
	// Moves counts each seat's own moves, up to its forfeit. Semantics 1 has none.
	Moves []int `json:"moves,omitempty"`
	// Ruled lists the seats that forfeited with fewer strikes than the ceiling.
	Ruled []int `json:"ruled,omitempty"`
}

// Bookmark marks the first match of the wave.
func (r *Referee) Bookmark() Bookmark {
	mark := Bookmark{Wave: r.wave, Turn: r.turn}
	for i, seat := range r.records[0].replay.Seats {
		mark.Strikes = append(mark.Strikes, seat.Strikes)
		if r.sinceSemantics2() {
			mark.Moves = append(mark.Moves, r.conduct(0, i).moves)
		}
		if seat.Forfeited && seat.Strikes < r.terms.StrikeCeiling {
			mark.Ruled = append(mark.Ruled, i)
		}
	}
	return mark
}

// Resume returns a referee that goes on from a bookmark. It has no record of
// the turns before, so its Finish would give only part of a replay.
func Resume(game *cartridge.Game, terms terms.Terms, mark Bookmark) *Referee {
	var only record
	for i, strikes := range mark.Strikes {
		seat := envelope.Seat{Seat: i, Strikes: strikes, Forfeited: strikes >= terms.StrikeCeiling || slices.Contains(mark.Ruled, i)}
		var c conduct
		if i < len(mark.Moves) {
			c.moves = mark.Moves[i]
		}
		if seat.Forfeited {
			seat.ForfeitMove = c.moves
		}
		only.replay.Seats, only.seats = append(only.replay.Seats, seat), append(only.seats, c)
	}
	return &Referee{game: game, terms: terms, wave: mark.Wave, turn: mark.Turn, records: []record{only}, resumed: true}
}

// Sight is [Referee.Views] for a referee that was resumed: what a live table shows.
func (r *Referee) Sight(ctx context.Context) (cartridge.Sight, error) {
	if r.sight != nil {
		return *r.sight, nil
	}
	return r.game.ObserveLive(ctx, r.wave)
}
