package queue

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// Which matches a cancellation reaches.
var (
	Unclaimed = []lifecycle.MatchStatus{lifecycle.MatchPlanned, lifecycle.MatchPending}
	Unrated   = []lifecycle.MatchStatus{lifecycle.MatchPlanned, lifecycle.MatchPending, lifecycle.MatchRunning, lifecycle.MatchFinished}
	EveryKind = []lifecycle.MatchKind{lifecycle.LadderMatch, lifecycle.TrialMatch, lifecycle.GauntletMatch}
	OnLadder  = []lifecycle.MatchKind{lifecycle.LadderMatch}
	LiveKinds = []lifecycle.MatchKind{lifecycle.LadderMatch, lifecycle.TrialMatch} // a gauntlet plays whom and where it began with
)

// A Cancellation calls off a season's matches of some statuses and kinds.
type Cancellation struct {
	Reason   string
	Statuses []lifecycle.MatchStatus
	Kinds    []lifecycle.MatchKind
	// BoardID and VersionID, if set, narrow it to that board's or that version's matches.
	BoardID, VersionID *uuid.UUID
}

// Cancel calls matches off. A worker that holds one finds its claim gone.
func Cancel(ctx context.Context, t *season.Tx, c Cancellation) error {
	return t.DB.CancelMatches(ctx, db.CancelMatchesParams{
		SeasonID: t.ID, Reason: c.Reason, Statuses: lifecycle.Texts(c.Statuses), Kinds: lifecycle.Texts(c.Kinds),
		BoardID: c.BoardID, VersionID: c.VersionID,
	})
}

// RedrawFinals drops the matches that running finals have only planned. They are then
// drawn anew, so that a board or a version that has just come into play gets its share.
func RedrawFinals(ctx context.Context, t *season.Tx) error {
	if round, err := t.RunningFinals(ctx); err != nil || round == nil {
		return err
	}
	return Cancel(ctx, t, Cancellation{Reason: "FINALS_REDRAWN", Statuses: []lifecycle.MatchStatus{lifecycle.MatchPlanned}, Kinds: OnLadder})
}
