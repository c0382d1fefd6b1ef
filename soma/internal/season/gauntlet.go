package season

import (
	"context"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// maxGauntletMatches bounds what one request plans.
const maxGauntletMatches = 200_000

// planGauntlet plans, for the version that counts for each owner, the same
// matches: each board against each baseline on each seed, in the same seat.
func (t *Tx) planGauntlet(ctx context.Context, plan client.GauntletPlan) (db.Gauntlet, error) {
	boards, err := t.gauntletBoards(ctx, plan.Maps)
	if err != nil {
		return db.Gauntlet{}, err
	}
	baselines, err := t.gauntletBaselines(ctx, plan.Baselines)
	if err != nil {
		return db.Gauntlet{}, err
	}
	entrants, err := t.db.Entrants(ctx, t.ID)
	if err != nil {
		return db.Gauntlet{}, err
	}
	id := newID()
	var results []db.InsertGauntletResultsParams
	versions := map[uuid.UUID]bool{} // The members of a team share one.
	for _, e := range entrants {
		result := db.InsertGauntletResultsParams{GauntletID: id, UserID: e.UserID, OwnerID: e.OwnerID, ParticipantID: e.ParticipantID}
		if e.VersionID != uuid.Nil {
			result.VersionID, versions[e.VersionID] = &e.VersionID, true
		}
		results = append(results, result)
	}
	total := len(versions) * len(boards) * len(baselines) * plan.Seeds
	if total > maxGauntletMatches {
		return db.Gauntlet{}, refusal.Invalid.New("too_many_matches", "that is %d matches; a gauntlet has at most %d", total, maxGauntletMatches)
	}
	gauntlet, err := t.db.InsertGauntlet(ctx, id, t.ID, int64(total))
	if err != nil {
		return gauntlet, err
	}
	if _, err := t.db.InsertGauntletResults(ctx, results); err != nil {
		return gauntlet, err
	}
	for version := range versions {
		if _, err := t.book(ctx, lifecycle.GauntletMatch, &id, t.course(id, version, boards, baselines, plan.Seeds)); err != nil {
			return gauntlet, err
		}
	}
	return gauntlet, t.audit(ctx, "gauntlet.start", strconv.Itoa(gauntlet.Number), plan)
}

// course is one version's matches. Its seat moves on with the seed, and the
// baseline takes all the others.
func (t *Tx) course(gauntlet, version uuid.UUID, boards []db.BoardsRow, baselines []uuid.UUID, seeds int) (bookings []booking) {
	for _, board := range boards {
		for _, baseline := range baselines {
			for k := range seeds {
				b := booking{board: board.ID, seeds: t.sharedSeeds("gauntlet", gauntlet, board.ID, k), candidate: k % board.Players}
				b.versions = slices.Repeat([]uuid.UUID{baseline}, board.Players)
				b.versions[b.candidate] = version
				bookings = append(bookings, b)
			}
		}
	}
	return bookings
}

func (t *Tx) gauntletBoards(ctx context.Context, names []string) ([]db.BoardsRow, error) {
	boards, err := t.db.Boards(ctx, false, t.ID)
	if err != nil {
		return nil, err
	}
	boards = slices.DeleteFunc(boards, func(b db.BoardsRow) bool {
		return b.Status != lifecycle.Accepted || len(names) == 0 && !b.Enabled || len(names) > 0 && !slices.Contains(names, b.MapID)
	})
	for _, name := range names {
		if !slices.ContainsFunc(boards, func(b db.BoardsRow) bool { return b.MapID == name }) {
			return nil, refusal.Invalid.New("unknown_map", "the season has no accepted board %.200q", name)
		}
	}
	if len(boards) == 0 {
		return nil, refusal.Conflict.New("no_maps", "the season has no board in play")
	}
	return boards, nil
}

func (t *Tx) gauntletBaselines(ctx context.Context, names []string) ([]uuid.UUID, error) {
	if t.Solo {
		return []uuid.UUID{uuid.Nil}, nil // The entry takes the only seat.
	}
	var ids []uuid.UUID
	for _, name := range names {
		v, _, err := t.baseline(ctx, name)
		if err != nil {
			return nil, err
		}
		if v.PromotedAt == nil {
			return nil, refusal.Invalid.New("unknown_baseline", "the season has no admitted baseline %.100q", name)
		}
		if !slices.Contains(ids, v.ID) {
			ids = append(ids, v.ID)
		}
	}
	if len(ids) > 0 {
		return ids, nil
	}
	active, err := t.db.ActiveBaselines(ctx, t.ID)
	for _, baseline := range active {
		ids = append(ids, baseline.ID)
	}
	if err == nil && len(ids) == 0 {
		err = refusal.Conflict.New("no_baselines", "the season has no baseline in play")
	}
	return ids, err
}

// freezeGauntlets writes the tallies of those whose last match has ended. Nothing changes them afterwards.
func (t *Tx) freezeGauntlets(ctx context.Context) error {
	done, err := t.db.FreezeGauntlets(ctx, t.ID)
	for i := 0; i < len(done) && err == nil; i++ {
		err = t.db.TallyGauntlet(ctx, done[i])
	}
	return err
}
