package rating

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
)

const podiumPlaces = 3

// FreezeStandings writes each final table with its podium.
func FreezeStandings(ctx context.Context, t *season.Tx) error {
	active, err := t.VersionsIn(ctx, lifecycle.Active)
	if err != nil {
		return err
	}
	versions := map[uuid.UUID]db.Version{}
	var ids []uuid.UUID
	for _, v := range active {
		ids, versions[v.ID] = append(ids, v.ID), v
	}
	places, byFinals, err := finalPlaces(ctx, t, ids)
	if err != nil {
		return err
	}

	tables := map[string]*table{}
	var rows []db.InsertStandingsParams
	for _, place := range places {
		v := versions[place.Version]
		for _, name := range []string{season.OpenLadder, v.Class} {
			if tables[name] == nil {
				tables[name] = &table{held: map[uuid.UUID]int{}}
			}
			if rank, podium := tables[name].add(v, t.RowsPerOwner(), place.Played); rank > 0 {
				rows = append(rows, db.InsertStandingsParams{
					SeasonID: t.ID, Ladder: name, VersionID: v.ID, Rank: rank, Podium: podium, ByFinals: byFinals,
					RankLow: place.RankLow, RankHigh: place.RankHigh, Strength: place.Strength, Deviation: place.Deviation,
				})
			}
		}
	}
	if err := t.DB.DeleteStandings(ctx, t.ID); err != nil {
		return err
	}
	_, err = t.DB.InsertStandings(ctx, rows)
	return err
}

// finalPlaces orders versions by the matches that decide the season: its finals', or else all.
func finalPlaces(ctx context.Context, t *season.Tx, versions []uuid.UUID) (places []ladder.Place, byFinals bool, err error) {
	// The fit of a long season may outlast what a transaction may otherwise idle.
	if err := t.DB.AllowLongPause(ctx); err != nil {
		return nil, false, err
	}
	deciding, err := t.DB.DecidingFinals(ctx, t.ID)
	if err != nil {
		return nil, false, err
	}
	book, err := foldLog(ctx, t, t.LogSeq+1)
	if err != nil {
		return nil, false, err
	}
	places, byFinals = book.Final(versions, len(deciding) > 0)
	return places, byFinals, nil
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
