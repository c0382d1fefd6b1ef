package season

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
)

// pairSolo books, for each version, what it has not yet played of the round's
// common set: the same seeds on every board in play.
func (t *Tx) pairSolo(ctx context.Context, q queue, boards []db.BoardsInPlayRow) ([]booking, error) {
	field, err := t.neediest(ctx, q)
	if err != nil {
		return nil, err
	}
	d := newDemand(t.Spec, nil, q)
	perBoard := t.rules().Pairing.SoloSeeds
	var bookings []booking
	for _, r := range field {
		inFlight := q.inFlight[r.VersionID]
		room := min(q.room-len(bookings), d.seatsFor(r)-inFlight, perBoard*len(boards)-r.RoundMatches-inFlight)
		if room <= 0 {
			continue
		}
		done, err := t.soloDone(ctx, q, r.VersionID)
		if err != nil {
			return nil, err
		}
		for i := 0; i < perBoard*len(boards) && room > 0; i++ {
			board := boards[i%len(boards)].ID
			seeds := t.sharedSeeds("solo", t.Round, board, i/len(boards))
			if !done[db.SoloMatchesRow{BoardID: board, Seed: int64(seeds.match)}] {
				bookings = append(bookings, booking{board: board, versions: []uuid.UUID{r.VersionID}, seeds: seeds})
				q.take(r.OwnerID)
				room--
			}
		}
	}
	return bookings, nil
}

func (t *Tx) soloDone(ctx context.Context, q queue, version uuid.UUID) (map[db.SoloMatchesRow]bool, error) {
	rated, err := t.db.SoloMatches(ctx, version, t.Round)
	done := map[db.SoloMatchesRow]bool{}
	for _, m := range rated {
		done[m] = true
	}
	for _, m := range q.matches {
		if m.Kind == lifecycle.LadderMatch && m.Versions[0] == version {
			done[db.SoloMatchesRow{BoardID: m.BoardID, Seed: m.Seed}] = true
		}
	}
	return done, err
}

// restartSolo begins the round anew, on fresh seeds.
func (t *Tx) restartSolo(ctx context.Context) error {
	running, _, err := t.rounds(ctx)
	if err != nil {
		return err
	}
	plan := db.InsertRoundParams{SeasonID: t.ID, Kind: lifecycle.PlainRound, Games: t.rules().Pairing.SoloSeeds, StartsAt: t.Now}
	if running != nil {
		plan.Kind, plan.Games = running.Kind, running.Games
	}
	round, err := t.db.InsertRound(ctx, plan)
	if err != nil {
		return err
	}
	return t.startRound(ctx, round)
}
