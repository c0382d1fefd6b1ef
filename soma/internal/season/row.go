package season

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

// A Season is a season's row with its settings decoded.
type Season struct {
	db.Season
	Spec ladder.Season
}

// Decode takes the answer of a query for one season, and passes its error on.
func Decode(row db.Season, err error) (Season, error) {
	if err != nil {
		return Season{}, err
	}
	spec, err := DecodeSpec(row.SpecJSON, nil)
	return Season{row, spec}, err
}

// DecodeAll is [Decode] for a query of several seasons.
func DecodeAll(rows []db.Season, err error) ([]Season, error) {
	if err != nil {
		return nil, err
	}
	seasons := make([]Season, len(rows))
	for i, row := range rows {
		if seasons[i], err = Decode(row, nil); err != nil {
			return nil, err
		}
	}
	return seasons, nil
}

// DecodeSpec is [Decode] for stored settings alone.
func DecodeSpec(stored []byte, err error) (spec ladder.Season, _ error) {
	if err != nil {
		return spec, err
	}
	if err := json.Unmarshal(stored, &spec); err != nil {
		return spec, fmt.Errorf("reading a season's stored settings: %w", err)
	}
	return spec, nil
}

// OpenLadder is the table of all classes together.
const OpenLadder = "open"

// State says how far a season has come at a time.
func State(s Season, now time.Time) lifecycle.SeasonState {
	switch {
	case s.ClosedAt != nil:
		return lifecycle.SeasonClosed
	case s.CloseRequestedAt != nil:
		return lifecycle.SeasonSettling
	case now.Before(s.Spec.SubmissionsOpenAt):
		return lifecycle.SeasonScheduled
	case now.Before(s.Spec.SubmissionsCloseAt):
		return lifecycle.SeasonOpen
	}
	return lifecycle.SeasonSettling
}

// HasPlace reports whether a version plays, waits to, or is chosen to.
func HasPlace(v db.Version) bool { return v.Status.Entered() || v.Chosen }

// Each takes the answer of a query, and calls do with each row until one fails.
func Each[Row any](rows []Row, err error, do func(Row) error) error {
	for i := 0; i < len(rows) && err == nil; i++ {
		err = do(rows[i])
	}
	return err
}

// Rounds returns the round that runs in a season, if any, and those to come, soonest first.
func Rounds(ctx context.Context, q *db.Queries, season uuid.UUID) (running *db.Round, scheduled []db.Round, err error) {
	open, err := q.OpenRounds(ctx, season)
	for _, round := range open {
		if round.StartedAt != nil {
			running = &round
		} else {
			scheduled = append(scheduled, round)
		}
	}
	return running, scheduled, err
}
