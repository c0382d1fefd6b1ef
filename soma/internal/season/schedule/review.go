// Package schedule decides who meets whom and when: on the open ladder, in rounds,
// finals and gauntlets. It also closes a season.
package schedule

import (
	"context"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// Review does what falls due with time: it ends gauntlets, seats chosen versions, starts rounds and draws ahead.
func Review(ctx context.Context, t *season.Tx) error {
	if err := freezeGauntlets(ctx, t); err != nil || t.ClosedAt != nil {
		return err
	}
	if season.State(t.Season, t.Now) == lifecycle.SeasonSettling {
		if err := roster.SeatChosen(ctx, t, false); err != nil {
			return err
		}
	}
	if err := turnRounds(ctx, t); err != nil {
		return err
	}
	round, err := t.RunningFinals(ctx)
	switch {
	case err != nil:
		return err
	case round != nil:
		return tendFinals(ctx, t, round)
	}
	return playLateBoard(ctx, t)
}
