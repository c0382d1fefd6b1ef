package client

import (
	"context"
	"net/http"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
)

// A Leaderboard is a page of a season's table.
type Leaderboard struct {
	Season     string     `json:"season"`
	SeasonName string     `json:"season_name"`
	Ladder     string     `json:"ladder"`
	Closed     bool       `json:"closed"`
	Hidden     bool       `json:"hidden" doc:"The season shows no table before its close."`
	Basis      string     `json:"basis" enum:"rating,fit,score" doc:"What orders the table: mu - 3 sigma, the fit of a closed season, or the mean score in a game of one seat."`
	ByFinals   bool       `json:"by_finals,omitempty" doc:"The closed season's table counts only the matches of its finals."`
	Round      *Round     `json:"round,omitempty" doc:"The one that runs."`
	Finals     *Round     `json:"finals,omitempty" doc:"The finals after which the season closed."`
	NextRound  *Round     `json:"next_round,omitempty" doc:"One that is announced."`
	Total      int64      `json:"total"`
	NextCursor *string    `json:"next_cursor" doc:"Null on the last page."`
	Entries    []Standing `json:"entries"`
}

// A Standing is one row of a table.
type Standing struct {
	Rank         int       `json:"rank"`
	RankLow      int       `json:"rank_low,omitempty" doc:"The best rank of the 95% interval on the open ladder, once the standings are fitted."`
	RankHigh     int       `json:"rank_high,omitempty"`
	VersionID    string    `json:"version_id"`
	ModelID      string    `json:"model_id"`
	Model        string    `json:"model"`
	Owner        string    `json:"owner"`
	OwnerName    string    `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Version      int       `json:"version"`
	Kind         string    `json:"kind"`
	Class        string    `json:"class"`
	SizeBytes    int64     `json:"size_bytes"`
	Rating       float64   `json:"rating" doc:"The figure that the table's basis names."`
	Mu           float64   `json:"mu" doc:"The estimate of skill. In a fitted table it is the rating."`
	Sigma        float64   `json:"sigma"`
	Provisional  bool      `json:"provisional" doc:"The rating may yet move far. Never so after the close."`
	Matches      int64     `json:"matches"`
	RoundMatches int64     `json:"round_matches" doc:"Those of the last round, which may be the finals."`
	Baseline     bool      `json:"baseline"`
	Trend        float64   `json:"trend" doc:"The last change of mu - 3 sigma."`
	History      []float64 `json:"history" doc:"Its last 12 values, oldest first."`
}

// A LeaderboardQuery picks a table.
type LeaderboardQuery struct {
	Season string `query:"season" maxLength:"100" doc:"Default: the game's current season."`
	Ladder string `query:"ladder" enum:"open,nano,micro,mini,small,large" default:"open"`
	Page
}

// A SeriesQuery picks the lines of a rating chart.
type SeriesQuery struct {
	Season  string    `query:"season" maxLength:"100"`
	Ladder  string    `query:"ladder" enum:"open,nano,micro,mini,small,large" default:"open"`
	Version string    `query:"version" maxLength:"100" doc:"One version's id. Default: the ten best."`
	Since   time.Time `query:"since"`
	Points  int       `query:"points" minimum:"2" maximum:"200" default:"60"`
}

// A Chart holds ratings over time.
type Chart struct {
	Season string   `json:"season"`
	Series []Series `json:"series"`
}

// A Series is one version's line.
type Series struct {
	VersionID string  `json:"version_id"`
	ModelID   string  `json:"model_id"`
	Model     string  `json:"model"`
	Owner     string  `json:"owner"`
	OwnerName string  `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Version   int     `json:"version"`
	Points    []Point `json:"points"`
}

// A Point is a rating at a moment.
type Point struct {
	At     time.Time `json:"at"`
	Rating float64   `json:"rating"`
	Mu     float64   `json:"mu"`
	Sigma  float64   `json:"sigma"`
}

// A Podium holds the places frozen at a season's close: three on each ladder, one for each owner.
type Podium struct {
	Places []Place `json:"places"`
}

// A Place is one step of a podium.
type Place struct {
	Ladder    string `json:"ladder"`
	Place     int    `json:"place"`
	VersionID string `json:"version_id"`
	ModelID   string `json:"model_id"`
	Model     string `json:"model"`
	Owner     string `json:"owner"`
	OwnerName string `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Version   int    `json:"version"`
}

// A GauntletPlan asks for every owner's entry to play the same baselines on the
// same boards and seeds.
type GauntletPlan struct {
	Baselines []string `json:"baselines,omitempty" maxItems:"100" doc:"Default: those in play."`
	Maps      []string `json:"maps,omitempty" maxItems:"1000" doc:"Default: those in play, hidden ones too."`
	Seeds     int      `json:"seeds" minimum:"1" maximum:"1000" doc:"For each board and baseline."`
}

// A Gauntlet is such a run. It has rows once it is done, and they never change.
type Gauntlet struct {
	Number    int           `json:"number"`
	State     string        `json:"state" enum:"running,done"`
	Matches   int64         `json:"matches"`
	Ended     int64         `json:"ended"`
	CreatedAt time.Time     `json:"created_at"`
	Rows      []GauntletRow `json:"rows,omitempty"`
	Outdated  []string      `json:"outdated,omitempty" doc:"Participants who have no row, or for whom another version counts now. A new gauntlet marks them."`
}

// A GauntletRow is one participant's result. One who submitted nothing has no version.
type GauntletRow struct {
	ParticipantID string `json:"participant_id"`
	Handle        string `json:"handle"`
	Name          string `json:"name,omitempty" doc:"The person's name on the season's list, or else their account's."`
	Team          string `json:"team,omitempty"`
	TeamName      string `json:"team_name,omitempty"`
	VersionID     string `json:"version_id,omitempty"`
	Model         string `json:"model,omitempty"`
	Version       int    `json:"version,omitempty"`
	Record
	Unplayed  int64   `json:"unplayed" doc:"Matches that the platform failed to play, or that were cancelled or voided. None is a loss."`
	Points    float64 `json:"points" doc:"The share of matches won, with draws as half."`
	MeanScore float64 `json:"mean_score"`
	Strikes   int64   `json:"strikes"`
	Status    string  `json:"status" enum:"played,no_entry,disqualified" doc:"A disqualified row has no points and no mean score, whatever its tallies."`
	Reason    string  `json:"reason,omitempty" doc:"Each disqualification of this participant or their versions, also where another version was marked."`
}

// The statuses of a [GauntletRow].
const (
	MarkPlayed       = "played"
	MarkNoEntry      = "no_entry"
	MarkDisqualified = "disqualified"
)

// A GauntletList holds a season's gauntlets, without their rows.
type GauntletList struct {
	Gauntlets []Gauntlet `json:"gauntlets"`
}

// Leaderboard returns a page of a table.
func (c *Client) Leaderboard(ctx context.Context, game string, q LeaderboardQuery) (Leaderboard, error) {
	return get[Leaderboard](ctx, c, path("/games/%s/leaderboard", game)+query(q))
}

// Chart returns ratings over time.
func (c *Client) Chart(ctx context.Context, game string, q SeriesQuery) (Chart, error) {
	return get[Chart](ctx, c, path("/games/%s/leaderboard/series", game)+query(q))
}

// Podium returns a closed season's places, and none before the close.
func (c *Client) Podium(ctx context.Context, id SeasonID) ([]Place, error) {
	podium, err := get[Podium](ctx, c, id.path("/podium"))
	return podium.Places, err
}

// Standings returns a whole table.
func (c *Client) Standings(ctx context.Context, id SeasonID, ladder string) (Leaderboard, error) {
	return get[Leaderboard](ctx, c, id.path("/standings")+query(LeaderboardQuery{Ladder: ladder}))
}

// StandingsCSV returns a whole table for a spreadsheet.
func (c *Client) StandingsCSV(ctx context.Context, id SeasonID, ladder string) ([]byte, error) {
	return c.download(ctx, id.path("/standings.csv")+query(LeaderboardQuery{Ladder: ladder}))
}

// StartGauntlet queues a gauntlet's matches.
func (c *Client) StartGauntlet(ctx context.Context, id SeasonID, plan GauntletPlan) (Gauntlet, error) {
	return call[Gauntlet](ctx, c, http.MethodPost, id.path("/gauntlets"), plan)
}

// Gauntlets lists a season's gauntlets.
func (c *Client) Gauntlets(ctx context.Context, id SeasonID) ([]Gauntlet, error) {
	list, err := get[GauntletList](ctx, c, id.path("/gauntlets"))
	return list.Gauntlets, err
}

// Gauntlet returns a gauntlet with its rows.
func (c *Client) Gauntlet(ctx context.Context, id SeasonID, number int) (Gauntlet, error) {
	return get[Gauntlet](ctx, c, id.path("/gauntlets/%v", number))
}

// AwaitGauntlet returns a gauntlet once it is done, and shows each state on the
// way to seen, which may be nil.
func (c *Client) AwaitGauntlet(ctx context.Context, id SeasonID, number int, seen func(Gauntlet)) (Gauntlet, error) {
	return follow(ctx,
		func() (Gauntlet, error) { return c.Gauntlet(ctx, id, number) },
		func(g Gauntlet) bool { return g.State == string(lifecycle.GauntletDone) }, seen)
}

// GauntletCSV returns a gauntlet's rows for a spreadsheet.
func (c *Client) GauntletCSV(ctx context.Context, id SeasonID, number int) ([]byte, error) {
	return c.download(ctx, id.path("/gauntlets/%v/results.csv", number))
}
