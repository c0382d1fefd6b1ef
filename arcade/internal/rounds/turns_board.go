package rounds

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/manifest"
)

// board reads a configuration: {"board": id, "maxTurns": n}, both optional.
func (r turnRules) board(configuration []byte) (board cartridge.Board, maxTurns int, err error) {
	most := r.Cartridge.Manifest.Limits.MaxTurns
	chosen := struct {
		Board    string `json:"board"`
		MaxTurns int    `json:"maxTurns"`
	}{DefaultBoard(r.Cartridge.Manifest).ID, most}
	decoder := json.NewDecoder(bytes.NewReader(configuration))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&chosen) != nil {
		return board, 0, refuse.Field("configuration", "may hold only board, an id, and maxTurns, a whole number")
	}
	if chosen.MaxTurns < 1 || chosen.MaxTurns > most {
		return board, 0, refuse.Field("configuration.maxTurns", "must be from 1 to %d", most)
	}
	board, ok := r.Cartridge.Board(chosen.Board)
	if !ok {
		return board, 0, refuse.Field("configuration.board", "this game ships no board %.64q", chosen.Board)
	}
	return board, chosen.MaxTurns, nil
}

// DefaultBoard is where a cartridge is played unless a match names a board:
// the smallest of those with the fewest seats.
func DefaultBoard(m manifest.Manifest) manifest.BoardListing {
	if len(m.Boards) == 0 {
		return manifest.BoardListing{}
	}
	return slices.MinFunc(m.Boards, func(a, b manifest.BoardListing) int {
		return cmp.Or(a.Players-b.Players, a.Rows*a.Cols-b.Rows*b.Cols)
	})
}

func (r turnRules) seating(configuration []byte) (arcade.Seating, error) {
	board, _, err := r.board(configuration)
	seats := r.Manifest.Spec.Seats
	seats.Roles = []arcade.Role{{ID: "player", Title: "Player", Count: board.Players}}
	return seats, err
}

// NumericSeed is a seed's own number if it is one, and else a hash of it.
func NumericSeed(seed string) uint64 {
	if number, err := strconv.ParseUint(seed, 10, 64); err == nil {
		return number
	}
	sum := sha256.Sum256([]byte(seed))
	return binary.BigEndian.Uint64(sum[:])
}
