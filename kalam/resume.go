package kalam

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
)

// A bookmark is all that a referee of one match needs to go on. Live replays
// hash its JSON, so a member may be added only if old rounds never write it.
type bookmark struct {
	Wave cartridge.Wave `json:"wave"`
	Turn int            `json:"turn"`
	// Strikes is by seat.
	Strikes []int `json:"strikes"`
	// Moves counts each seat's own moves, up to its forfeit. Semantics 1 has none.
	Moves []int `json:"moves,omitempty"`
	// Ruled lists the seats that forfeited with fewer strikes than the ceiling.
	Ruled []int    `json:"ruled,omitempty"`
	Spent spending `json:"spent,omitzero"`
}

// spending is how much of the replay's room a match has used.
type spending struct {
	Bytes  int `json:"bytes"`
	Weight int `json:"weight"`
	// Paid is by seat, from its share.
	Paid map[int]int `json:"paid,omitempty"`
}

// Bookmark returns where the wave's first match stands, as a JSON object for [Resume].
func (r *Referee) Bookmark() json.RawMessage {
	only := &r.records[0]
	mark := bookmark{Wave: r.wave, Turn: r.turn}
	paid := map[int]int{}
	for i, seat := range only.replay.Seats {
		mark.Strikes = append(mark.Strikes, seat.Strikes)
		if r.sinceSemantics2() {
			mark.Moves = append(mark.Moves, only.seats[i].moves)
		}
		if seat.Forfeited && seat.Strikes < r.terms.StrikeCeiling {
			mark.Ruled = append(mark.Ruled, i)
		}
		if bytes := only.seats[i].bytes; bytes > 0 {
			paid[i] = bytes
		}
	}
	if r.vet == nil && only.deltaBytes > 0 {
		mark.Spent = spending{only.deltaBytes, only.deltaWeight, paid}
	}
	text, _ := json.Marshal(mark) // The wave is JSON that a cartridge gave, and the rest is numbers.
	return text
}

// Resume returns a referee that goes on from a bookmark, and rules as the one that
// made it would have. It ignores any other members of that object. Its strike
// causes, notes and deltas are only those that come after. Views are what
// [Referee.Views] gave at the bookmark, which saves observing again, or nil.
//
// Vet is nil, except for live rounds of the first edition. Their referee calls it on
// each new wave in place of observing, and counts the replay's room one turn at a time.
func Resume(game *cartridge.Game, terms terms.Terms, from json.RawMessage, views []cartridge.View, vet func(context.Context, cartridge.Wave) error) (*Referee, error) {
	var mark bookmark
	if err := json.Unmarshal(from, &mark); err != nil {
		return nil, err
	}
	head, err := headOf(game.Bundle, terms)
	if err != nil {
		return nil, err
	}
	only := record{deltaBytes: mark.Spent.Bytes, deltaWeight: mark.Spent.Weight}
	for i, strikes := range mark.Strikes {
		seat := envelope.Seat{Seat: i, Strikes: strikes, Forfeited: strikes >= terms.StrikeCeiling || slices.Contains(mark.Ruled, i)}
		c := conduct{bytes: mark.Spent.Paid[i]}
		if i < len(mark.Moves) {
			c.moves = mark.Moves[i]
		}
		if seat.Forfeited {
			seat.ForfeitMove = c.moves
		}
		only.replay.Seats = append(only.replay.Seats, seat)
		only.seats = append(only.seats, c)
	}
	return &Referee{game: game, terms: terms, head: head, wave: mark.Wave, views: views, turn: mark.Turn, records: []record{only}, vet: vet}, nil
}

// Wave returns the position that the next step starts from.
func (r *Referee) Wave() cartridge.Wave { return r.wave }
