package client

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/ladder"
)

// A SeasonID names a season.
type SeasonID struct {
	Game string `path:"game" maxLength:"100"`
	Slug string `path:"slug" maxLength:"100"`
}

func (id SeasonID) String() string { return id.Game + "/" + id.Slug }

func (id SeasonID) path(format string, args ...any) string {
	return path("/games/%s/seasons/%s"+format, append([]any{id.Game, id.Slug}, args...)...)
}

// A Season is its settings and its state.
type Season struct {
	ladder.Season
	Game             string            `json:"game"`
	Slug             string            `json:"slug"`
	State            string            `json:"state" enum:"scheduled,open,settling,closed"`
	Revision         string            `json:"revision" doc:"Names the present settings. It changes whenever they do."`
	Entered          bool              `json:"entered" doc:"Whether a competitor has entered, which fixes the rules that decide results."`
	Featured         bool              `json:"featured"`
	Solo             bool              `json:"solo" doc:"Its boards have one seat, so it is ranked by mean score."`
	EngineDigest     string            `json:"engine_digest"`
	Runtimes         map[string]string `json:"runtimes" doc:"The digest of the build that each kind of script runs on."`
	CloseRequestedAt *time.Time        `json:"close_requested_at"`
	ClosedAt         *time.Time        `json:"closed_at"`
	Entries          int64             `json:"entries" doc:"Models with a version in the season."`
	ActiveVersions   int64             `json:"active_versions"`
	EnteredVersions  int64             `json:"entered_versions"`
	InFlightVersions int64             `json:"in_flight_versions" doc:"In admission or trial."`
	MatchesPlayed    int64             `json:"matches_played"`
	Maps             int64             `json:"maps" doc:"Boards in play."`
	Administered     bool              `json:"administered" doc:"Whether the caller may administer it."`
	Participating    bool              `json:"participating" doc:"Whether its list of participants holds the caller."`
}

// ID returns the name by which other calls know the season.
func (s Season) ID() SeasonID { return SeasonID{s.Game, s.Slug} }

// A SeasonList holds the seasons that the caller may see, newest first.
type SeasonList struct {
	Seasons []Season `json:"seasons"`
}

// A Round is a reset of the ratings' certainty, with matches owed to every version.
type Round struct {
	Number int `json:"number"`
	RoundPlan
	State    string    `json:"state" enum:"scheduled,running,ended,cancelled"`
	Progress *Progress `json:"progress,omitempty" doc:"Of finals that have begun."`
}

// A RoundPlan asks for a round, or for the finals.
type RoundPlan struct {
	Kind        string     `json:"kind" enum:"round,finals"`
	Games       int        `json:"games" minimum:"1" maximum:"100000"`
	StartsAt    *time.Time `json:"starts_at,omitempty" doc:"Absent means at once."`
	SigmaFloor  float64    `json:"sigma_floor,omitempty" minimum:"0" maximum:"1000000"`
	MuShrink    float64    `json:"mu_shrink,omitempty" minimum:"0" maximum:"1"`
	WarnMinutes int        `json:"warn_minutes,omitempty" minimum:"0" maximum:"1440"`
}

// A RoundList holds a season's rounds in order.
type RoundList struct {
	Rounds []Round `json:"rounds"`
}

// A RoundChange cancels a round that has not started.
type RoundChange struct {
	Cancel bool `json:"cancel"`
}

// An Extension moves the deadline, for one owner or for all.
type Extension struct {
	Until time.Time `json:"until"`
	Owner string    `json:"owner,omitempty" maxLength:"100" doc:"A handle. Absent means everyone."`
}

// An EnginePatch moves a running season to another engine.
type EnginePatch struct {
	EngineDigest string `json:"engine_digest" maxLength:"100"`
	Void         bool   `json:"void,omitempty" doc:"Also void the matches that other engines played."`
	Reason       string `json:"reason" minLength:"1" maxLength:"1000"`
}

// A Voiding takes matches out of the ratings: those listed, or all on one board.
type Voiding struct {
	Matches []string `json:"matches,omitempty" maxItems:"10000"`
	Map     string   `json:"map,omitempty" maxLength:"200"`
	Reason  string   `json:"reason" minLength:"1" maxLength:"1000"`
}

// Voided counts the matches that a request voided.
type Voided struct {
	Voided int64 `json:"voided"`
}

// Playing counts a season's matches that workers hold.
type Playing struct {
	Playing int64 `json:"playing"`
}

// An Estimate is what it costs to give every entry some matches.
type Estimate struct {
	Entries        int     `json:"entries"`
	Games          int     `json:"games" doc:"Matches for each entry."`
	Matches        int64   `json:"matches"`
	CoreHoursMax   float64 `json:"core_hours_max" doc:"If every match runs to its last turn and every seat spends its whole budget."`
	CoreHours      float64 `json:"core_hours,omitempty" doc:"At the pace of the game's recent matches on this ladder."`
	MatchesSampled int     `json:"matches_sampled"`
}

// An EstimateQuery says how large a round is.
type EstimateQuery struct {
	Entries int `query:"entries" minimum:"1" maximum:"1000000" doc:"Default: the season's participants or active versions, whichever are more."`
	Games   int `query:"games" minimum:"1" maximum:"100000" doc:"Default: rules.rounds.games."`
}

// A SettingsOrigin says where new settings come from, so that they undo no change that their author has not seen.
type SettingsOrigin struct {
	Revision string `query:"revision" maxLength:"100" doc:"The season's revision when its settings were read. If it has another by now, the answer is settings_changed."`
	File     bool   `query:"file" doc:"The settings are those of the season's file. Without a revision, they are refused if they would undo a change made since the file was last applied."`
}

// Progress is how far the finals have come.
type Progress struct {
	Played   int64 `json:"played" doc:"Matches that have been counted."`
	Matches  int64 `json:"matches" doc:"Matches in all. It is an estimate until the last is drawn, and changes if a finalist leaves."`
	CutShort bool  `json:"cut_short" doc:"An admin closed the season before the rest were played."`
}

// A Confirmation says that an act which cannot be undone is meant.
type Confirmation struct {
	Confirm bool `json:"confirm,omitempty" doc:"Without it nothing changes, and the refusal says what would be lost."`
}

// Seasons lists a game's seasons.
func (c *Client) Seasons(ctx context.Context, game string) ([]Season, error) {
	list, err := get[SeasonList](ctx, c, path("/games/%s/seasons", game))
	return list.Seasons, err
}

// Season returns one season.
func (c *Client) Season(ctx context.Context, id SeasonID) (Season, error) {
	return get[Season](ctx, c, id.path(""))
}

// CreateSeason opens a season on the game's active engine. Settings is a
// [ladder.Season], or a map of the keys that differ from the default.
func (c *Client) CreateSeason(ctx context.Context, game string, settings any) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, path("/games/%s/seasons", game), settings)
}

// ChangeSeason lays some keys over a season's settings, as [ladder.Season.With] does.
func (c *Client) ChangeSeason(ctx context.Context, id SeasonID, changes map[string]any) (Season, error) {
	return call[Season](ctx, c, http.MethodPatch, id.path(""), changes)
}

// ReplaceSeason gives a season these settings and no others.
func (c *Client) ReplaceSeason(ctx context.Context, id SeasonID, settings ladder.Season) (Season, error) {
	return call[Season](ctx, c, http.MethodPut, id.path(""), settings)
}

// CloseSeason stops entries, and asks for the season to be closed and its podium frozen.
// Finals that have begun are played to their end first, and a solo season plays its own.
func (c *Client) CloseSeason(ctx context.Context, id SeasonID) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/close"), nil)
}

// FeatureSeason makes it the season that its game shows first.
func (c *Client) FeatureSeason(ctx context.Context, id SeasonID) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/featured"), nil)
}

// Extend moves the deadline: later, or earlier while that is still to come.
func (c *Client) Extend(ctx context.Context, id SeasonID, extension Extension) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/extensions"), extension)
}

// PatchEngine moves the season to another engine.
func (c *Client) PatchEngine(ctx context.Context, id SeasonID, patch EnginePatch) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/engine"), patch)
}

// Void takes matches out of the ratings, which are then folded again.
func (c *Client) Void(ctx context.Context, id SeasonID, voiding Voiding) (Voided, error) {
	return call[Voided](ctx, c, http.MethodPost, id.path("/voids"), voiding)
}

// Playing counts the season's matches that are being played.
func (c *Client) Playing(ctx context.Context, id SeasonID) (int64, error) {
	count, err := get[Playing](ctx, c, id.path("/playing"))
	return count.Playing, err
}

// Estimate prices a round.
func (c *Client) Estimate(ctx context.Context, id SeasonID, q EstimateQuery) (Estimate, error) {
	return get[Estimate](ctx, c, id.path("/estimate")+query(q))
}

// Rounds lists a season's rounds.
func (c *Client) Rounds(ctx context.Context, id SeasonID) ([]Round, error) {
	list, err := get[RoundList](ctx, c, id.path("/rounds"))
	return list.Rounds, err
}

// ScheduleRound plans a round or the finals.
func (c *Client) ScheduleRound(ctx context.Context, id SeasonID, plan RoundPlan) (Round, error) {
	return call[Round](ctx, c, http.MethodPost, id.path("/rounds"), plan)
}

// CancelRound cancels a round that has not started.
func (c *Client) CancelRound(ctx context.Context, id SeasonID, number int) (Round, error) {
	return call[Round](ctx, c, http.MethodPatch, id.path("/rounds/%v", number), RoundChange{Cancel: true})
}

// SaveSeason is [Client.ReplaceSeason], but fails with "settings_changed" in place of undoing someone's change.
func (c *Client) SaveSeason(ctx context.Context, id SeasonID, settings ladder.Season, origin SettingsOrigin) (Season, error) {
	return call[Season](ctx, c, http.MethodPut, id.path("")+query(origin), settings)
}

// DeleteSeason removes a season that no competitor has entered.
func (c *Client) DeleteSeason(ctx context.Context, id SeasonID) error {
	return c.send(ctx, http.MethodDelete, id.path(""), nil)
}

// CutFinalsShort closes a season at once, on the matches that its finals have played.
// Unless confirmed, it is refused with the code not_confirmed.
func (c *Client) CutFinalsShort(ctx context.Context, id SeasonID, confirmed bool) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/finals/cut-short"), Confirmation{confirmed})
}

// FinalsBegun reports whether a season's finals have started, which brings out its hidden boards.
func (c *Client) FinalsBegun(ctx context.Context, id SeasonID) (bool, error) {
	rounds, err := c.Rounds(ctx, id)
	return slices.ContainsFunc(rounds, func(r Round) bool {
		state := lifecycle.RoundState(r.State)
		return lifecycle.RoundKind(r.Kind) == lifecycle.Finals && (state == lifecycle.RoundRunning || state == lifecycle.RoundEnded)
	}), err
}

// An Allowance says what a turn buys an entry of one kind.
type Allowance terms.Purchase

// An AllowanceList has one for each kind that a season takes. A weight class with max_work may give less.
type AllowanceList struct {
	Allowances []Allowance `json:"allowances"`
}

// Allowances says what a turn buys in a season.
func (c *Client) Allowances(ctx context.Context, id SeasonID) ([]Allowance, error) {
	list, err := get[AllowanceList](ctx, c, id.path("/allowances"))
	return list.Allowances, err
}
