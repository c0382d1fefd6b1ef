package gametest

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// FuzzBoard proves that a board is refused, or else plays and then opens again
// from what the match says its board was.
func FuzzBoard(f *testing.F, game guest.Game, boards ...string) {
	for _, board := range boards {
		f.Add(board, uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		board, err := guest.Parse(text)
		if err != nil {
			return
		}
		match, err := game.Open(guest.Setup{Board: board, Seed: seed})
		if err != nil {
			if !errors.As(err, new(*guest.Error)) {
				t.Fatalf("the refusal %v has no code", err)
			}
			return
		}
		normal := write(t, func(w *guest.Writer) {
			w.Key("players").Int(match.Seats())
			match.Board(w)
		})
		board, _ = guest.Parse(normal)
		if _, err := game.Open(guest.Setup{Board: board}); err != nil {
			t.Fatalf("%s: %v", normal, err)
		}
		play(t, match, func() {
			var p guest.Packer
			match.Pack(&p)
			u := guest.NewUnpacker(p.Packed())
			if game.Unpack(u); !u.Done() {
				t.Fatal("the match's own state is refused")
			}
		})
	})
}

// FuzzState proves that a state, past the checksum that guards it, is refused or
// else plays.
func FuzzState(f *testing.F, game guest.Game, boardFile string) {
	board, err := guest.Parse(boardFile)
	Must(f, err)
	match, err := game.Open(guest.Setup{Board: board})
	Must(f, err)
	play(f, match, func() {
		var p guest.Packer
		match.Pack(&p)
		f.Add(p.Packed())
	})
	f.Fuzz(func(t *testing.T, state []byte) {
		u := guest.NewUnpacker(state)
		if match := game.Unpack(u); u.Done() {
			play(t, match, func() { write(t, match.Board) })
		}
	})
}

// play runs a few turns of moves that mean something in every built-in game.
func play(t testing.TB, match guest.Match, eachTurn func()) {
	random := guest.Rand(1)
	for range 12 {
		eachTurn()
		moves := make([]string, match.Seats())
		for seat := range moves {
			write(t, func(w *guest.Writer) { match.View(w, seat) })
			moves[seat] = []string{"N", "E", "S", "W", "", "23", "NWSE\xff"}[random.Below(7)]
		}
		if match.Step(moves) != "" {
			return
		}
	}
}

func write(t testing.TB, members func(*guest.Writer)) string {
	var w guest.Writer
	w.BeginObject()
	members(&w)
	if w.EndObject(); !json.Valid(w.Bytes()) {
		t.Fatalf("this is not JSON: %s", w.Bytes())
	}
	return string(w.Bytes())
}
