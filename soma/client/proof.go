package client

import (
	"context"
	"time"
)

// A LogLine is one thing that moved a season's ratings.
type LogLine struct {
	Seq      int64     `json:"seq" doc:"Its place, from 1, with no gaps."`
	Kind     string    `json:"kind" enum:"enter,match,round,void"`
	At       time.Time `json:"at"`
	MatchID  string    `json:"match_id,omitempty" doc:"Of a match or a void."`
	Versions []string  `json:"versions" doc:"By seat in a match; those in play in a round; on entering, the newcomer and any predecessor."`
	Ranks    []int     `json:"ranks,omitempty"`
	Scores   []int64   `json:"scores,omitempty"`
	Numbers  []float64 `json:"numbers,omitempty" doc:"A round's mu_shrink and sigma_floor."`
}

// A SeasonLog is a page of a season's log.
type SeasonLog struct {
	Lines []LogLine `json:"lines"`
}

// A Snapshot is every rating of a season as it stood at one place of its log.
type Snapshot struct {
	Seq     int64           `json:"seq"`
	Matches int64           `json:"matches" doc:"Those that count."`
	Closed  bool            `json:"closed"`
	Ratings []VersionRating `json:"ratings"`
}

// A VersionRating is one line of a [Snapshot].
type VersionRating struct {
	VersionID string  `json:"version_id"`
	Ranked    bool    `json:"ranked" doc:"Whether it is in play."`
	Rating    float64 `json:"rating"`
	Mu        float64 `json:"mu"`
	Sigma     float64 `json:"sigma"`
	Matches   int64   `json:"matches"`
}

// SeasonLog returns some lines that follow a place in a season's log, and none at its end.
func (c *Client) SeasonLog(ctx context.Context, id SeasonID, after int64) ([]LogLine, error) {
	page, err := get[SeasonLog](ctx, c, id.path("/log?after=%v", after))
	return page.Lines, err
}

// Snapshot returns every rating of a season.
func (c *Client) Snapshot(ctx context.Context, id SeasonID) (Snapshot, error) {
	return get[Snapshot](ctx, c, id.path("/ratings"))
}
