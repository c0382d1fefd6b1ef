package roster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/kalam"
)

const kindCommand = "exec"

// A Fetcher gets the files of a seat's entry from a ladder.
type Fetcher func(envelope.Seat) (entry.Entry, error)

// Recall returns the entrant of each seat of a replay. Each word must name an
// entry that played, or a command; commands take the seats of commands in order.
// fetch, which may be nil, is the last resort for a seat that a ladder filled.
func (r *Roster) Recall(ctx context.Context, replay *envelope.Replay, words []string, fetch Fetcher) ([]kalam.Entrant, error) {
	if len(replay.Seats) == 0 {
		return nil, errors.New("the replay does not say who played; `rung verify` checks it without them")
	}
	if replay.Terms != nil {
		r.Runtimes = replay.Terms.Runtimes
	}
	commands, err := r.readNamed(ctx, replay, words)
	if err != nil {
		return nil, err
	}
	var entrants []kalam.Entrant
	for i, seat := range replay.Seats {
		var entrant kalam.Entrant
		var err error
		switch {
		case seat.Script != nil:
			entrant, err = kalam.Script(seat.Script)
		case seat.Kind != kindCommand:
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

// readNamed keeps the entries that words name, and returns the commands. It refuses
// a word that would have no seat, since the match would seem to prove something of it.
func (r *Roster) readNamed(ctx context.Context, replay *envelope.Replay, words []string) (commands []kalam.Entrant, err error) {
	commandSeats := 0
	for _, seat := range replay.Seats {
		if seat.Kind == kindCommand {
			commandSeats++
		}
	}
	for _, word := range words {
		if !strings.HasPrefix(word, commandPrefix) {
			if err := r.keepPlayed(ctx, replay, word); err != nil {
				return nil, err
			}
			continue
		}
		seat, err := r.command(word)
		if err != nil {
			return nil, err
		}
		if len(commands) == commandSeats {
			return nil, fmt.Errorf("%s has no seat: commands played %d of this match's seats", word, commandSeats)
		}
		commands = append(commands, seat.Entrant)
	}
	return commands, nil
}

func (r *Roster) keepPlayed(ctx context.Context, replay *envelope.Replay, word string) error {
	named, err := ReadWord(ctx, r.Stderr, r.Game, word)
	if err != nil {
		return err
	}
	played := func(files entry.Entry) bool {
		digests := files.Digests()
		return slices.ContainsFunc(replay.Seats, func(seat envelope.Seat) bool {
			return seat.Digests == digests && (len(named.Args) == 0 || slices.Equal(named.Args, seat.Args))
		})
	}
	if played(named.Entry) {
		return r.keep(named.Entry)
	}
	// A ladder has it as `rung submit` packed it.
	if packed, err := packing.Entry(ctx, []string{named.Place}, r.Stderr); err == nil && played(packed.Entry) {
		return r.keep(packed.Entry)
	}
	return fmt.Errorf("%s did not play in this match: it is %s, and %s; to try it, use `rung play`",
		word, identify(envelope.Seat{Kind: named.Kind, Digests: named.Digests()}), identifyAll(replay.Seats))
}

func identifyAll(seats []envelope.Seat) string {
	var each []string
	for i, seat := range seats {
		each = append(each, fmt.Sprintf("seat %d (%.64q) was %s", i, seat.Label, identify(seat)))
	}
	return strings.Join(each, ", ")
}

func identify(seat envelope.Seat) string {
	switch {
	case seat.FilesHash != "":
		return fmt.Sprintf("the %.20s entry %.19q", strings.Trim(strconv.Quote(seat.Kind), `"`), seat.FilesHash)
	case seat.ProgramHash != "":
		return fmt.Sprintf("the program %.19q", seat.ProgramHash)
	case seat.WeightsHash != "":
		return fmt.Sprintf("the model %.19q with the manifest %.19q", seat.WeightsHash, seat.ManifestHash)
	}
	return "a command or a script"
}

func (r *Roster) recallEntry(ctx context.Context, seat envelope.Seat, fetch Fetcher) (kalam.Entrant, error) {
	files, err := r.Find(seat.Digests)
	if errors.Is(err, fs.ErrNotExist) && fetch != nil && seat.Model != "" {
		if files, err = fetch(seat); err == nil && files.Digests() != seat.Digests {
			err = errors.New("the ladder sent other files than those that played")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; if you have the entry, name it after the replay", err)
	}
	return r.Load(ctx, files, seat.Args...)
}
