package live

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/store/db"
)

const (
	// A change that need not be saved at once is saved after saveDelay. The clock
	// stops while one is unsaved for maxUnsaved, so a crash loses no more.
	saveDelay  = 400 * time.Millisecond
	maxUnsaved = 950 * time.Millisecond

	saveTimeout    = 10 * time.Second
	maxReplayBytes = 64 << 20
)

var errFenced = errors.New("another node has taken the match")

// saver writes a table's row and journal, one write at a time.
type saver struct {
	// heldEpoch is the row's epoch, as this table last wrote it.
	heldEpoch int
	// mustSave makes the operation in progress wait for its save.
	mustSave bool
	// sealed is set once the row says that the match is over.
	sealed bool
	// dirtySince is the time of the oldest change that no write has taken, and
	// writingSince of the oldest in the write whose end comes on writing.
	dirtySince, writingSince time.Time
	writing                  chan error
	pages                    db.SaveTableParams
}

func (s *saver) touch() {
	if s.dirtySince.IsZero() && !s.sealed {
		s.dirtySince = time.Now()
	}
}

func (s *saver) saveDue() time.Time {
	if s.dirtySince.IsZero() || s.writing != nil {
		return time.Time{}
	}
	return s.dirtySince.Add(saveDelay)
}

func (s *saver) outrunsSaves() bool {
	return s.writing != nil && len(s.writing) == 0 && time.Since(s.writingSince) > maxUnsaved
}

// save ends every operation. It waits for the database only if it must.
func (t *Table) save() error {
	must := t.mustSave && !t.sealed
	t.mustSave = false
	if t.writing != nil && (must || len(t.writing) > 0) {
		err := <-t.writing
		if t.writing = nil; err != nil {
			return err
		}
	}
	switch due := t.saveDue(); {
	case must:
		if err := t.host.write(t.host.queries, t.snapshot()); err != nil {
			return err
		}
		if t.Match.Over() {
			t.host.retire(t)
		}
	case !due.IsZero() && !time.Now().Before(due):
		done := make(chan error, 1)
		t.writing, t.writingSince = done, t.dirtySince
		row := t.snapshot()
		go func() {
			done <- t.host.write(t.host.queries, row)
			t.wake()
		}()
	}
	return nil
}

// turnPage closes the record so far, for the next write.
func (t *Table) turnPage() {
	unsaved, written := t.round.TakePage()
	if !written {
		return
	}
	text := rawjson.Of(unsaved)
	t.Pages++
	t.ReplayBytes += len(text)
	t.pages.Rounds = append(t.pages.Rounds, t.Match.Series.CurrentRound)
	t.pages.Numbers = append(t.pages.Numbers, t.Pages)
	t.pages.Pages = append(t.pages.Pages, text)
}

// snapshot returns the next write, and counts it as made.
func (t *Table) snapshot() db.SaveTableParams {
	t.turnPage()
	row := t.pages
	saved := t.record
	saved.Match, saved.Played, saved.Progress = t.describe(), t.played(), t.round.Saved()
	row.ID, row.Node, row.HeldEpoch, row.Epoch, row.Over = t.Match.ID, t.host.node, t.heldEpoch, t.Match.OwnershipEpoch, t.Match.Over()
	row.Record, row.Listing = rawjson.Of(saved), rawjson.Of(arcade.ListedMatch{Match: saved.Match, GameID: t.GameID, GameTitle: t.GameTitle, Summary: t.Summary})
	row.Actors, row.Pools = []string{}, []string{}
	for _, s := range t.seats {
		if s.ActorID != "" {
			row.Actors = append(row.Actors, s.ActorID)
		}
	}
	if t.Pool != "" && t.Match.InPlay() && slices.ContainsFunc(t.seats, t.joinable) && (t.Match.Status == arcade.InLobby || t.Spec.Seats.LateJoin) {
		for _, kind := range t.Match.Lobby.AllowedControllers {
			row.Pools = append(row.Pools, t.Pool+kind)
		}
	}
	t.pages, t.dirtySince, t.heldEpoch, t.sealed = db.SaveTableParams{}, time.Time{}, row.Epoch, row.Over
	return row
}

func (h *Host) write(queries *db.Queries, row db.SaveTableParams) error {
	ctx, cancel := context.WithTimeout(always, saveTimeout)
	defer cancel()
	_, err := queries.SaveTable(ctx, row)
	if errors.Is(err, pgx.ErrNoRows) {
		return errFenced
	}
	return err
}

// restore makes a table of a saved record. Its sessions are gone, so taken
// seats are disconnected and let go of what they held. The epoch is that of the
// takeover, or 0 for a match that is over and is only to be read.
func (h *Host) restore(ctx context.Context, text []byte, epoch int) (*Table, error) {
	var saved record
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, err
	}
	pages, err := rawjson.Rows[rounds.Page](h.queries.JournalTail(ctx, saved.Match.ID, saved.Match.Series.CurrentRound))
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
