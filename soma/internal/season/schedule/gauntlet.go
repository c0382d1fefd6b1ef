package schedule

import (
	"context"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// StartGauntlet plans a gauntlet while its season plays on. The matches are
// written without the season's lock, and nobody sees them before the commit.
// The lock is taken only for that, to make sure that the plan still holds.
func StartGauntlet(ctx context.Context, s *season.Service, actor, id uuid.UUID, plan client.GauntletPlan) (gauntlet db.Gauntlet, err error) {
	if err := roster.FollowList(ctx, s, actor, id); err != nil {
		return gauntlet, err
	}
	err = s.Draft(ctx, actor, id, func(t *season.Tx) error {
		disqualified, err := t.DB.CountDisqualified(ctx, id)
		if err != nil {
			return err
		}
		if gauntlet, err = planGauntlet(ctx, t, plan); err != nil {
			return err
		}
		return confirmPlan(ctx, t, disqualified)
	})
	return gauntlet, err
}

// confirmPlan takes the season's lock, and refuses a plan that was overtaken by
// one of the two remedies that cancel a gauntlet's matches.
func confirmPlan(ctx context.Context, t *season.Tx, disqualifiedBefore int64) error {
	locked, err := t.DB.LockSeason(ctx, t.ID)
	if err != nil {
		return err
	}
	disqualified, err := t.DB.CountDisqualified(ctx, t.ID)
	if err == nil && (disqualified != disqualifiedBefore || locked.Season.EngineDigest != t.EngineDigest) {
		return refusal.Conflict.New("season_changed", "the engine was changed or an entry was disqualified while the gauntlet was planned; start it again")
	}
	return err
}

// maxGauntletMatches bounds what one request plans.
const maxGauntletMatches = 200_000

// planGauntlet plans, for the version that counts for each owner, the same
// matches: each board against each baseline on each seed, in the same seat.
func planGauntlet(ctx context.Context, t *season.Tx, plan client.GauntletPlan) (db.Gauntlet, error) {
	boards, err := gauntletBoards(ctx, t, plan.Maps)
	if err != nil {
		return db.Gauntlet{}, err
	}
	baselines, err := gauntletBaselines(ctx, t, plan.Baselines)
	if err != nil {
		return db.Gauntlet{}, err
	}
	entrants, err := t.DB.Entrants(ctx, t.ID)
	if err != nil {
		return db.Gauntlet{}, err
	}
	id := season.NewID()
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
	gauntlet, err := t.DB.InsertGauntlet(ctx, id, t.ID, int64(total))
	if err != nil {
		return gauntlet, err
	}
	if _, err := t.DB.InsertGauntletResults(ctx, results); err != nil {
		return gauntlet, err
	}
	for version := range versions {
		if _, err := queue.Book(ctx, t, lifecycle.GauntletMatch, &id, courseOf(t, id, version, boards, baselines, plan.Seeds)); err != nil {
			return gauntlet, err
		}
	}
	return gauntlet, t.Audit(ctx, "gauntlet.start", strconv.Itoa(gauntlet.Number), plan)
}

// courseOf is one version's matches. Its seat moves on with the seed, and the
// baseline takes all the others.
func courseOf(t *season.Tx, gauntlet, version uuid.UUID, boards []db.BoardsRow, baselines []uuid.UUID, seeds int) (bookings []queue.Booking) {
	for _, board := range boards {
		for _, baseline := range baselines {
			for k := range seeds {
				b := queue.Booking{Board: board.ID, Seeds: queue.SharedSeeds(t, "gauntlet", gauntlet, board.ID, k), Candidate: k % board.Players}
				b.Versions = slices.Repeat([]uuid.UUID{baseline}, board.Players)
				b.Versions[b.Candidate] = version
				bookings = append(bookings, b)
			}
		}
	}
	return bookings
}

func gauntletBoards(ctx context.Context, t *season.Tx, names []string) ([]db.BoardsRow, error) {
	boards, err := t.DB.Boards(ctx, false, t.ID)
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

func gauntletBaselines(ctx context.Context, t *season.Tx, names []string) ([]uuid.UUID, error) {
	if t.Solo {
		return []uuid.UUID{uuid.Nil}, nil // The entry takes the only seat.
	}
	var ids []uuid.UUID
	for _, name := range names {
		v, _, err := admission.FindBaseline(ctx, t, name)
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
	active, err := t.DB.ActiveBaselines(ctx, t.ID)
	for _, baseline := range active {
		ids = append(ids, baseline.ID)
	}
	if err == nil && len(ids) == 0 {
		err = refusal.Conflict.New("no_baselines", "the season has no baseline in play")
	}
	return ids, err
}

// freezeGauntlets writes the tallies of those whose last match has ended. Nothing changes them afterwards.
func freezeGauntlets(ctx context.Context, t *season.Tx) error {
	done, err := t.DB.FreezeGauntlets(ctx, t.ID)
	return season.Each(done, err, func(id uuid.UUID) error { return t.DB.TallyGauntlet(ctx, id) })
}
