// Package matchfile reads TinyBrains' match files.
package matchfile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/kalam"
)

const (
	maxFileBytes = 64 << 20
	maxRows      = 100_000
)

// A File is a match file as it is written. Keys that it does not know are
// ignored, as the format requires.
type File struct {
	Game         string `json:"game"`
	EngineDigest string `json:"engine_digest"`
	Vars         vars   `json:"vars"`
	Rows         []row  `json:"rows"`

	name string
}

type vars struct {
	MaxTurns      *int                 `json:"max_turns"`
	TurnMS        *int                 `json:"turn_ms"`
	BankMS        *int                 `json:"bank_ms"`
	ByKind        map[string]allowance `json:"by_kind"`
	BudgetOps     *int                 `json:"budget_ops"`
	StrikeCeiling *int                 `json:"strike_ceiling"`
}

type allowance struct {
	TurnMS *int `json:"turn_ms"`
	BankMS *int `json:"bank_ms"`
}

type row struct {
	ID        string          `json:"id"`
	Seed      *uint64         `json:"seed"`
	Map       json.RawMessage `json:"map"`
	Preset    json.RawMessage `json:"preset"`
	SeatCount *int            `json:"seat_count"`
	Seats     []seat          `json:"seats"`
}

// Read parses a match file.
func Read(name string) (*File, error) {
	data, err := userfile.Read(name, maxFileBytes)
	if err != nil {
		return nil, err
	}
	f := &File{name: name}
	if err := userfile.JSON(name, data, f); err != nil {
		return nil, err
	}
	if len(f.Rows) == 0 || len(f.Rows) > maxRows {
		return nil, fmt.Errorf(`%s: a match file has from 1 to %d "rows", and this has %d`, name, maxRows, len(f.Rows))
	}
	return f, nil
}

// Matches resolves every row's board and seats, so that a mistake shows before
// anything is played.
func (f *File) Matches(ctx context.Context, r *roster.Roster) ([]kalam.Match, error) {
	terms, err := f.Vars.apply(r.Game.Terms())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	seats := &seating{Roster: r, dir: filepath.Dir(f.name), known: map[source]entry.Entry{}, seated: map[seated]kalam.Entrant{}}
	matches := make([]kalam.Match, len(f.Rows))
	ids := map[string]int{}
	for i, row := range f.Rows {
		row.ID = cmp.Or(row.ID, fmt.Sprintf("match-%d", i))
		if first, taken := ids[strings.ToLower(row.ID)]; taken {
			return nil, fmt.Errorf("%s: rows[%d].id: rows[%d] has the id %q too, and one replay would overwrite the other", f.name, i, first, row.ID)
		}
		ids[strings.ToLower(row.ID)] = i
		if matches[i], err = row.match(ctx, seats, terms); err != nil {
			return nil, fmt.Errorf("%s: rows[%d].%w", f.name, i, err)
		}
	}
	return matches, nil
}

func (v vars) apply(t terms.Terms) (terms.Terms, error) {
	var problems []error
	read := func(key string, given *int, fallback, least, most int) int {
		if given == nil {
			return fallback
		}
		if *given < least || *given > most {
			problems = append(problems, fmt.Errorf("vars.%s: must be from %d to %d, not %d", key, least, most, *given))
		}
		return *given
	}
	t = t.WithTurnMS(read("turn_ms", v.TurnMS, t.TurnMS, 1, terms.MaxTurnMS))
	t = t.WithBankMS(read("bank_ms", v.BankMS, 0, 0, terms.MaxBankMS))
	t.MaxTurns = read("max_turns", v.MaxTurns, t.MaxTurns, 1, MaxTurns)
	t.AdapterOps = int64(read("budget_ops", v.BudgetOps, int(t.AdapterOps), 1, 1_000_000_000))
	t.StrikeCeiling = read("strike_ceiling", v.StrikeCeiling, t.StrikeCeiling, 1, 1000)
	for _, kind := range slices.Sorted(maps.Keys(v.ByKind)) {
		if !slices.Contains(entry.Kinds(), kind) {
			return t, fmt.Errorf("vars.by_kind: %.40q is none of %s", kind, strings.Join(entry.Kinds(), ", "))
		}
		t = t.WithAllowance(kind, terms.Allowance{
			TurnMS: read("by_kind."+kind+".turn_ms", v.ByKind[kind].TurnMS, 0, 1, terms.MaxTurnMS),
			BankMS: read("by_kind."+kind+".bank_ms", v.ByKind[kind].BankMS, 0, 0, terms.MaxBankMS),
		})
	}
	return t, errors.Join(problems...)
}

// MaxTurns is the longest local match.
const MaxTurns = 1_000_000

// An id becomes a file's name.
var idPattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN._ +@=,-]{0,119}$`)

func (r row) match(ctx context.Context, seats *seating, terms terms.Terms) (kalam.Match, error) {
	switch {
	case !idPattern.MatchString(r.ID):
		return kalam.Match{}, fmt.Errorf("id: %.130q cannot name a file; use up to 120 letters, digits, spaces and . _ - + @ = ,", r.ID)
	case r.Preset != nil:
		return kalam.Match{}, errors.New(`preset: there are no presets; give a board as "map"`)
	case r.Seed == nil:
		return kalam.Match{}, errors.New("seed: missing")
	case r.SeatCount != nil && *r.SeatCount != len(r.Seats):
		return kalam.Match{}, fmt.Errorf("seat_count: is %d, but %d seats are listed", *r.SeatCount, len(r.Seats))
	}
	board, err := r.board(seats)
	if err != nil {
		return kalam.Match{}, fmt.Errorf("map: %w", err)
	}
	if len(r.Seats) != board.Players {
		return kalam.Match{}, fmt.Errorf("seats: the board %s seats %d, but %d are listed", board.ID, board.Players, len(r.Seats))
	}
	terms.Program.Seed = ^*r.Seed
	match := kalam.Match{ID: r.ID, Board: board, Seed: *r.Seed, Terms: terms, Seats: make([]kalam.Seat, len(r.Seats))}
	for i, s := range r.Seats {
		at := *cmp.Or(s.Seat, &i)
		if at < 0 || at >= len(match.Seats) || match.Seats[at].Entrant != nil {
			return match, fmt.Errorf("seats[%d].seat: %d is taken, or is not from 0 to %d", i, at, len(match.Seats)-1)
		}
		if match.Seats[at], err = seats.seat(ctx, s); err != nil {
			return match, fmt.Errorf("seats[%d]: %w", i, err)
		}
	}
	return match, nil
}

func (r row) board(seats *seating) (cartridge.Board, error) {
	var word string
	switch {
	case len(r.Map) > 0 && r.Map[0] == '{':
		return cartridge.ParseBoard("the board", r.Map)
	case json.Unmarshal(r.Map, &word) != nil || word == "":
		return cartridge.Board{}, errors.New("must be a shipped board's id, a path that ends in .json, or a board")
	}
	return roster.Board(seats.Game, seats.dir, word)
}
