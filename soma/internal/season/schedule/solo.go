package schedule

import (
	"context"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

// pairSolo books, for each version, what it has not yet played of the round's
// common set: the same seeds on every board in play.
func pairSolo(ctx context.Context, t *season.Tx, q backlog, boards []db.BoardsInPlayRow) ([]queue.Booking, error) {
	field, err := neediest(ctx, t, q)
	if err != nil {
		return nil, err
	}
	d := demand{backlog: q, rules: t.Rules()}
	perBoard := t.Rules().Pairing.SoloSeeds
	var bookings []queue.Booking
	for _, r := range field {
		inFlight := q.inFlight[r.VersionID]
		room := min(q.room-len(bookings), d.seatsFor(r)-inFlight, perBoard*len(boards)-r.RoundMatches-inFlight)
		if room <= 0 {
			continue
		}
		done, err := soloDone(ctx, t, q, r.VersionID)
		if err != nil {
			return nil, err
		}
		for i := 0; i < perBoard*len(boards) && room > 0; i++ {
			board := boards[i%len(boards)].ID
			seeds := queue.SharedSeeds(t, "solo", t.Round, board, i/len(boards))
			if !done[db.SoloMatchesRow{BoardID: board, Seed: int64(seeds.Match)}] {
				bookings = append(bookings, queue.Booking{Board: board, Versions: []uuid.UUID{r.VersionID}, Seeds: seeds})
				q.take(r.OwnerID)
				room--
			}
		}
	}
	return bookings, nil
}

func soloDone(ctx context.Context, t *season.Tx, q backlog, version uuid.UUID) (map[db.SoloMatchesRow]bool, error) {
	rated, err := t.DB.SoloMatches(ctx, version, t.Round)
	done := lo.Associate(rated, func(m db.SoloMatchesRow) (db.SoloMatchesRow, bool) { return m, true })
	for _, m := range q.matches {
		if m.Kind == lifecycle.LadderMatch && m.Versions[0] == version {
			done[db.SoloMatchesRow{BoardID: m.BoardID, Seed: m.Seed}] = true
		}
	}
	return done, err
}

// RestartSolo begins the round anew, on fresh seeds.
func RestartSolo(ctx context.Context, t *season.Tx) error {
	running, _, err := season.Rounds(ctx, t.DB, t.ID)
	if err != nil {
		return err
	}
	plan := db.InsertRoundParams{SeasonID: t.ID, Kind: lifecycle.PlainRound, Games: t.Rules().Pairing.SoloSeeds, StartsAt: t.Now}
	if running != nil {
		plan.Kind, plan.Games = running.Kind, running.Games
	}
	round, err := t.DB.InsertRound(ctx, plan)
	if err != nil {
		return err
	}
	return startRound(ctx, t, round)
}
