package kalam

import (
	"slices"

	"github.com/rung-ladder/rung/cartridge"
)

// A Bookmark is where a referee of one match stands, without its record. A
// live table keeps one between moves, and across processes.
type Bookmark struct {
	Wave cartridge.Wave `json:"wave"`
	Turn int            `json:"turn"`
	// Strikes is by seat.
	Strikes []int `json:"strikes"`
}

// Bookmark marks the first match of the wave.
func (r *Referee) Bookmark() Bookmark {
	mark := Bookmark{Wave: r.wave, Turn: r.turn}
	for _, seat := range r.records[0].replay.Seats {
		mark.Strikes = append(mark.Strikes, seat.Strikes)
	}
	return mark
}

// Resume returns a referee that goes on from a bookmark. It has no record of
// the turns before, so its Finish would give only part of a replay.
func Resume(game *cartridge.Game, terms cartridge.Terms, mark Bookmark) *Referee {
	var seats []cartridge.Seat
	for seat, strikes := range slices.All(mark.Strikes) {
		seats = append(seats, cartridge.Seat{Seat: seat, Strikes: strikes, Forfeited: strikes >= terms.StrikeCeiling})
	}
	return &Referee{game: game, terms: terms, wave: mark.Wave, turn: mark.Turn, records: []record{{replay: cartridge.Replay{Seats: seats}}}}
}
