package client

import (
	"context"
	"encoding/json"
	"time"
)

// A Match is one game between versions.
type Match struct {
	MatchID         string     `json:"match_id"`
	Game            string     `json:"game"`
	Season          string     `json:"season"`
	Status          string     `json:"status" enum:"planned,pending,running,finished,rated,voided,cancelled,failed"`
	Map             string     `json:"map"`
	Seed            *uint64    `json:"seed,omitempty" doc:"Told to nobody before the match has ended."`
	EngineDigest    string     `json:"engine_digest"`
	IsTrial         bool       `json:"is_trial"`
	Reason          string     `json:"reason,omitempty" doc:"How the game ended."`
	Turns           int        `json:"turns"`
	ResultDigest    string     `json:"result_digest,omitempty" doc:"As in its envelope."`
	Players         []Player   `json:"players"`
	ReplayURL       string     `json:"replay_url,omitempty" doc:"A path on this server. Absent before the end and after retention."`
	WithdrawnReason string     `json:"withdrawn_reason,omitempty" doc:"Why it was cancelled or voided."`
	FaultReason     string     `json:"fault_reason,omitempty" doc:"Why it failed."`
	CreatedAt       time.Time  `json:"created_at"`
	FinishedAt      *time.Time `json:"finished_at"`
}

// A Player is one seat of a match.
type Player struct {
	Seat         int      `json:"seat"`
	VersionID    string   `json:"version_id"`
	ModelID      string   `json:"model_id"`
	Model        string   `json:"model"`
	Owner        string   `json:"owner"`
	OwnerName    string   `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Version      int      `json:"version"`
	Kind         string   `json:"kind"`
	Class        string   `json:"class"`
	Baseline     bool     `json:"baseline"`
	Mine         bool     `json:"mine"`
	Rank         int      `json:"rank,omitempty" doc:"Its place, from 1 to the number of seats, after forfeits. Equal places tie."`
	Score        int64    `json:"score"`
	Strikes      int      `json:"strikes"`
	Forfeited    bool     `json:"forfeited"`
	RatingChange *float64 `json:"rating_change,omitempty"`
	HasLog       bool     `json:"has_log,omitempty" doc:"Whether the caller can fetch this seat's log."`
}

// A MatchList is a page of matches.
type MatchList struct {
	Matches    []Match `json:"matches"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// A MatchQuery filters matches. Every field may be left out.
type MatchQuery struct {
	Game       string    `query:"game" maxLength:"100"`
	Season     string    `query:"season" maxLength:"100" doc:"A slug."`
	Model      string    `query:"model" maxLength:"100" doc:"A model's id."`
	Version    string    `query:"version" maxLength:"100" doc:"A version's id."`
	Owner      string    `query:"owner" maxLength:"100" doc:"A handle."`
	Vs         string    `query:"vs" maxLength:"100" doc:"The id of a model that also played."`
	Outcome    string    `query:"outcome" enum:"win,draw,loss" doc:"For the model, version or owner: first alone, first shared, or neither."`
	Map        string    `query:"map" maxLength:"200"`
	Class      string    `query:"class" enum:"nano,micro,mini,small,large" doc:"Some seat is of this class."`
	Kind       string    `query:"kind" maxLength:"100" doc:"Some seat is of this kind of entry."`
	Ladder     string    `query:"ladder" enum:"open,nano,micro,mini,small,large" doc:"Every seat is of this class."`
	Trial      string    `query:"trial" enum:"true,false" doc:"Only trials, or none. Trials count in no rating or record."`
	PlayersMin int       `query:"players_min" minimum:"1" maximum:"1000"`
	PlayersMax int       `query:"players_max" minimum:"1" maximum:"1000"`
	Since      time.Time `query:"since"`
	Top        int       `query:"top" minimum:"1" maximum:"200" doc:"Some seat is among this many best of its season."`
	Sort       string    `query:"sort" enum:"newest,closest,upset,longest" default:"newest" doc:"Any order but newest ranks the latest 1,000 matches that pass the filters."`
	Page
}

// Frames are the cartridge's frames for a range of turns, both ends included.
type Frames struct {
	From   int               `json:"from"`
	To     int               `json:"to"`
	Frames []json.RawMessage `json:"frames"`
}

// FramesPerPage is the length of the ranges that a server holds ready: turns
// 0 to 99, 100 to 199 and so on. Any other range is cut from those.
const FramesPerPage = 100

// Matches lists ended matches. A page under a narrow filter may be short, even
// empty, and still have a NextCursor.
func (c *Client) Matches(ctx context.Context, q MatchQuery) (MatchList, error) {
	return get[MatchList](ctx, c, path("/matches")+query(q))
}

// MyMatches lists the matches of the caller's versions in any state, trials too.
func (c *Client) MyMatches(ctx context.Context, page Page) (MatchList, error) {
	return get[MatchList](ctx, c, path("/me/matches")+query(page))
}

// Match returns a match: a public one, or any of the caller's own.
func (c *Client) Match(ctx context.Context, id string) (Match, error) {
	return get[Match](ctx, c, path("/matches/%s", id))
}

// RelatedMatches lists recent matches of the same versions.
func (c *Client) RelatedMatches(ctx context.Context, id string) ([]Match, error) {
	list, err := get[MatchList](ctx, c, path("/matches/%s/related", id))
	return list.Matches, err
}

// Replay downloads a match's envelope.
func (c *Client) Replay(ctx context.Context, id string) ([]byte, error) {
	return c.download(ctx, path("/matches/%s/replay", id))
}

// Frames returns a match's frames. A to beyond the last turn means the last.
func (c *Client) Frames(ctx context.Context, id string, from, to int) (Frames, error) {
	return get[Frames](ctx, c, path("/matches/%s/frames?from=%v&to=%v", id, from, to))
}

// Log returns what the caller's own entry printed in a match.
func (c *Client) Log(ctx context.Context, id string, seat int) ([]byte, error) {
	return c.download(ctx, path("/matches/%s/seats/%v/log", id, seat))
}
