package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/rung/internal/dataset"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/userfile"
)

const maxViewsBytes = 256 << 20

// ReadViews reads a file of one view, a list of views, or {"observations": [...]}.
func ReadViews(name string) ([]json.RawMessage, error) {
	data, err := userfile.Read(name, maxViewsBytes)
	if err != nil {
		return nil, err
	}
	var whole json.RawMessage
	if err := userfile.JSON(name, data, &whole); err != nil {
		return nil, err
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(whole, &object) == nil && object != nil {
		if object["observations"] == nil {
			return []json.RawMessage{whole}, nil
		}
		whole = object["observations"]
	}
	var views []json.RawMessage
	if json.Unmarshal(whole, &views) != nil || len(views) == 0 {
		return nil, fmt.Errorf(`%s: expected a view, a list of one or more, or {"observations": [...]}`, name)
	}
	return views, nil
}

// Turns is a list of ranges, each with its first and last turn. Empty means all.
type Turns [][2]int

// ParseTurns reads words such as "7" and "20-25".
func ParseTurns(words []string) (turns Turns, err error) {
	for _, word := range words {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("%.32q is not a turn, or a range such as 20-25", word)
		}
		turns = append(turns, [2]int{first, last})
	}
	return turns, nil
}

func (t Turns) has(turn int) bool {
	return len(t) == 0 || slices.ContainsFunc(t, func(r [2]int) bool { return r[0] <= turn && turn <= r[1] })
}

func (t Turns) over(turn int) bool {
	return len(t) > 0 && !slices.ContainsFunc(t, func(r [2]int) bool { return turn <= r[1] })
}

// AddReplay adds a seat's views on some turns. The model plays the turns between
// too, so that it remembers and draws what it did in the match.
func (r *Report) AddReplay(ctx context.Context, m *Model, game *cartridge.Game, replay *envelope.Replay, seat int, turns Turns) error {
	errDone := errors.New("done")
	player := m.NewSeat()
	player.Begin(seat)
	err := dataset.Views(ctx, game, replay, func(move dataset.Move) error {
		switch {
		case turns.over(move.Turn):
			return errDone
		case move.Seat == seat && turns.has(move.Turn):
			c, err := r.Add(player, move.View)
			if err != nil {
				return err
			}
			c.Turn, c.Played = &move.Turn, move.Action
		case move.Seat == seat:
			_, _, _ = player.Act(move.View, r.Head, r.Terms, nil, nil) // A failure leaves the memory as it was.
		}
		return nil
	})
	if err != nil && !errors.Is(err, errDone) {
		return err
	}
	if len(r.Cases) == 0 {
		return fmt.Errorf("seat %d was not asked on those turns; the match has turns 0 to %d", seat, len(replay.Deltas)-1)
	}
	return nil
}
