package roster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/kalam"
)

// A Fetcher gets the files of a seat's entry from a ladder.
type Fetcher func(cartridge.Seat) (cartridge.EntryFiles, error)

// Recall returns the entrant of each seat of a replay. The words name entries
// that may be among them; those that are commands take the seats of commands in
// order. fetch, which may be nil, is the last resort.
func (r *Roster) Recall(ctx context.Context, replay *cartridge.Replay, words []string, fetch Fetcher) ([]kalam.Entrant, error) {
	if len(replay.Seats) == 0 {
		return nil, errors.New("the replay does not say who played; `rung verify` checks it without them")
	}
	var commands, entrants []kalam.Entrant
	for _, word := range words {
		seat, err := r.Seat(ctx, word)
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(word, "exec:") {
			commands = append(commands, seat.Entrant)
		}
	}
	for i, seat := range replay.Seats {
		var entrant kalam.Entrant
		var err error
		switch {
		case seat.Script != nil:
			entrant, err = kalam.Script(seat.Script)
		case seat.Kind != "exec":
			entrant, err = r.recallEntry(ctx, seat, fetch)
		case len(commands) > 0:
			entrant, commands = commands[0], commands[1:]
		default:
			err = errors.New("a command played it; name that after the replay, as exec:COMMAND")
		}
		if err != nil {
			return nil, fmt.Errorf("seat %d (%.64q): %w", i, seat.Label, err)
		}
		entrants = append(entrants, entrant)
	}
	return entrants, nil
}

func (r *Roster) recallEntry(ctx context.Context, seat cartridge.Seat, fetch Fetcher) (kalam.Entrant, error) {
	files, err := r.Find(seat.EntryDigests)
	if errors.Is(err, fs.ErrNotExist) && fetch != nil {
		if files, err = fetch(seat); err == nil && files.Digests() != seat.EntryDigests {
			err = errors.New("the ladder sent other files than those that played")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; if you have the entry, name it after the replay", err)
	}
	return r.Load(ctx, files)
}
