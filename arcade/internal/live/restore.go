package live

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

func readPages(texts [][]byte, err error) ([]rounds.Page, error) {
	pages := make([]rounds.Page, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		err = json.Unmarshal(texts[i], &pages[i])
	}
	return pages, err
}

// restore makes a table of a saved record. Its sessions are gone, so taken
// seats are disconnected and let go of what they held. The epoch is that of the
// takeover, or 0 for a match that is over and is only to be read.
func (h *Host) restore(ctx context.Context, text []byte, epoch int) (*Table, error) {
	var saved record
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, err
	}
	pages, err := readPages(h.queries.JournalTail(ctx, saved.Match.ID, saved.Match.Series.CurrentRound))
	if err != nil {
		return nil, err
	}
	var game *rounds.Game
	var unplayable error
	release := func() {}
	if epoch > 0 {
		saved.Match.OwnershipEpoch = epoch
		opened, done, err := h.library.Open(ctx, saved.Match.ReleaseID)
		if refuse.Lasts(err) {
			unplayable = err
		} else if err != nil {
			return nil, err
		} else {
			game, release = opened, done
		}
	}

	t := newTable(h, game, release, saved)
	t.round, t.sealed = rounds.Restore(game, *saved.Progress), epoch == 0
	for _, page := range slices.Backward(pages) {
		t.remember(page.Events)
		for _, command := range page.Commands {
			t.results.Add([2]string{command.Action.SeatID, command.Action.ActionID}, command.Result)
		}
	}
	h.keep(t, func() {
		for _, s := range t.seats {
			if s.Status != arcade.SeatOpen && s.Bot == nil {
				s.Status = arcade.SeatDisconnected
			}
		}
		switch {
		case epoch == 0:
		case unplayable != nil:
			t.abort(arcade.Failed, refuse.Detail(unplayable))
		default:
			if t.Match.Status == arcade.Running {
				t.startClock(time.Now())
			}
			for _, s := range t.seats {
				t.letGo(s)
			}
			t.commit()
		}
	})
	return t, nil
}
