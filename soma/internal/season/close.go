package season

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/ledger"
	"github.com/rung-ladder/rung/soma/internal/db"
)

const (
	// lastOrders lets an upload that began in time announce itself in the database.
	lastOrders = 2 * time.Second
	// admissionGrace is how long a hard deadline waits for entries that came in time.
	admissionGrace = 24 * time.Hour
	podiumPlaces   = 3
)

// RequestClose has the clock close the season, whatever its policy.
func (t *Tx) RequestClose(ctx context.Context) error {
	if t.CloseRequestedAt != nil || t.ClosedAt != nil {
		return nil
	}
	t.CloseRequestedAt = &t.Now
	return t.audit(ctx, "season.request_close", t.Slug, nil)
}

// windowOver reports whether the last deadline, extensions included, has passed,
// and no upload that may have met it is still on its way to the season.
func (t *Tx) windowOver(ctx context.Context) (over bool, deadline time.Time, err error) {
	if State(t.Season, t.Now) != "settling" {
		return false, deadline, nil
	}
	deadline, err = t.db.LastDeadline(ctx, t.ID)
	if err != nil || !t.Now.After(deadline.Add(lastOrders)) {
		return false, deadline, err
	}
	underWay, err := t.db.UploadUnderWay(ctx, deadline.Add(lastOrders))
	return !underWay, deadline, err
}

// closeIfDue applies the closing policy. Content says that pairing has nothing left to do.
func (t *Tx) closeIfDue(ctx context.Context, content bool) error {
	if t.CloseRequestedAt != nil {
		return t.close(ctx)
	}
	over, deadline, err := t.windowOver(ctx)
	if err != nil || !over {
		return err
	}
	running, scheduled, err := t.rounds(ctx)
	if err != nil || slices.ContainsFunc(scheduled, isFinals) {
		return err
	}
	state, err := t.db.Unsettled(ctx, t.ID)
	if err != nil {
		return err
	}
	closure := t.rules().Closure
	due := content && !state.Admitting && !state.Playing
	switch {
	case running != nil && isFinals(*running), closure.Policy == "settle":
	case closure.Policy == "deadline":
		late := t.Now.Sub(deadline.AddDate(0, 0, closure.SettleGraceDays))
		due = due || late >= 0 && (!state.Admitting || late > admissionGrace)
	default:
		due = false
	}
	if !due {
		return nil
	}
	return t.close(ctx)
}

func (t *Tx) close(ctx context.Context) error {
	const reason = "SEASON_CLOSED"
	if err := t.cancel(ctx, db.CancelMatchesParams{Reason: reason, Statuses: unrated, Kinds: liveKinds}); err != nil {
		return err
	}
	if err := t.db.DropSeasonChecks(ctx, &t.ID); err != nil {
		return err
	}
	undecided, err := t.db.VersionsIn(ctx, t.ID, []string{"testing", "verified"})
	if err != nil {
		return err
	}
	for _, v := range undecided {
		if err := t.reject(ctx, v, reason, "the season closed before it was judged"); err != nil {
			return err
		}
	}
	if err := t.seatChosen(ctx, true); err != nil {
		return err
	}
	if _, err := t.db.CancelRounds(ctx, t.ID, 0); err != nil {
		return err
	}
	if err := t.db.EndRound(ctx, t.ID); err != nil {
		return err
	}
	if err := t.db.RevealBoards(ctx, t.ID); err != nil {
		return err
	}
	t.ClosedAt = &t.Now
	if err := t.freezeStandings(ctx); err != nil {
		return err
	}
	return t.audit(ctx, "season.close", t.Slug, nil)
}

// freezeStandings fits the whole history, and writes each table with its podium.
func (t *Tx) freezeStandings(ctx context.Context) error {
	// The fit of a long season may outlast what a transaction may otherwise idle.
	if err := t.db.AllowLongPause(ctx); err != nil {
		return err
	}
	var history ledger.History
	book, err := t.foldLog(ctx, func(book *ledger.Ledger, row db.SeasonLog, _ []ledger.Event) {
		if line := lineOf(row); book.Counts(line) {
			history.Add(line)
		}
	}, func() error { return nil })
	if err != nil {
		return err
	}
	active, err := t.db.VersionsIn(ctx, t.ID, []string{"active"})
	if err != nil {
		return err
	}
	versions := map[uuid.UUID]db.Version{}
	var ids []uuid.UUID
	for _, v := range active {
		ids, versions[v.ID] = append(ids, v.ID), v
	}

	tables := map[string]*table{}
	var rows []db.InsertStandingsParams
	for _, place := range book.Final(&history, ids) {
		v := versions[place.Version]
		for _, name := range []string{OpenLadder, v.Class} {
			if tables[name] == nil {
				tables[name] = &table{held: map[uuid.UUID]int{}}
			}
			if rank, podium := tables[name].add(v, t.rowsPerOwner(), book.Accounts[v.ID].Matches > 0); rank > 0 {
				rows = append(rows, db.InsertStandingsParams{
					SeasonID: t.ID, Ladder: name, VersionID: v.ID, Rank: rank, Podium: podium,
					RankLow: place.RankLow, RankHigh: place.RankHigh, Strength: place.Strength,
				})
			}
		}
	}
	if err := t.db.DeleteStandings(ctx, t.ID); err != nil {
		return err
	}
	_, err = t.db.InsertStandings(ctx, rows)
	return err
}

// A table hands out ranks and podium places to versions as they come, best first.
type table struct {
	held         map[uuid.UUID]int // rows by owner
	rows, places int
}

// add returns 0 for a version that gets no row, or no place.
func (t *table) add(v db.Version, rowsPerOwner int, played bool) (rank, podium int) {
	if t.held[v.OwnerID]++; t.held[v.OwnerID] > rowsPerOwner {
		return 0, 0
	}
	t.rows++
	if v.Baseline || !played || t.held[v.OwnerID] > 1 || t.places == podiumPlaces {
		return t.rows, 0
	}
	t.places++
	return t.rows, t.places
}
