package client

import (
	"context"
	"net/http"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
)

// A Model is a named entry of one owner in one game, of whichever kind.
type Model struct {
	ModelID   string    `json:"model_id"`
	Name      string    `json:"name"`
	Owner     string    `json:"owner"`
	OwnerName string    `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Game      string    `json:"game"`
	Baseline  bool      `json:"baseline"`
	Retired   bool      `json:"retired"`
	Mine      bool      `json:"mine"`
	CreatedAt time.Time `json:"created_at"`
	Versions  []Version `json:"versions" doc:"Those that the caller may see, newest first; at most 200."`
}

// A ModelList holds models.
type ModelList struct {
	Models []Model `json:"models"`
}

// A NewModel names an entry before its first version.
type NewModel struct {
	Name  string `json:"name" minLength:"1" maxLength:"64"`
	Owner string `json:"owner,omitempty" maxLength:"100" doc:"A team of the caller's. Absent means the caller."`
}

// A ModelChange renames or retires a model. A retired model stops playing. One that
// is brought back plays again in each season that still takes entries from the caller.
type ModelChange struct {
	Name    *string `json:"name,omitempty" minLength:"1" maxLength:"64"`
	Retired *bool   `json:"retired,omitempty"`
}

// A Version is one submission of a model to a season.
type Version struct {
	VersionID     string   `json:"version_id"`
	ModelID       string   `json:"model_id"`
	Model         string   `json:"model"`
	Owner         string   `json:"owner"`
	OwnerName     string   `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Game          string   `json:"game"`
	Season        string   `json:"season"`
	Version       int      `json:"version"`
	Kind          string   `json:"kind"`
	Status        string   `json:"status" enum:"testing,verified,active,disabled,superseded,rejected,withdrawn,disqualified"`
	Phase         string   `json:"phase" doc:"queued, awaiting_runtime, verifying, awaiting_trial, on_the_ladder, or else the status."`
	WaitsFor      string   `json:"waits_for,omitempty" doc:"In the phase awaiting_runtime, what goes on and how far it has come."`
	RejectReason  string   `json:"reject_reason,omitempty" doc:"The code of the verdict."`
	RejectDetail  string   `json:"reject_detail,omitempty"`
	Class         string   `json:"class,omitempty"`
	ClassMaxBytes int64    `json:"class_max_bytes,omitempty"`
	SizeBytes     int64    `json:"size_bytes"`
	ParamCount    int64    `json:"param_count,omitempty"`
	Work          int64    `json:"work,omitempty" doc:"The most that a reference case cost: work for a model, else fuel."`
	WeightsHash   string   `json:"weights_hash,omitempty"`
	ManifestHash  string   `json:"manifest_hash,omitempty"`
	ProgramHash   string   `json:"program_hash,omitempty"`
	FilesHash     string   `json:"files_hash,omitempty" doc:"Covers the kind and every file. Set when the other digests do not."`
	Successor     string   `json:"successor,omitempty"`
	Trial         *Trial   `json:"trial,omitempty" doc:"The latest."`
	Ratings       []Rating `json:"ratings" doc:"One, on the open ladder, once it has been active; none while the standings are hidden, nor after the close unless it is in a final table."`
	Baseline      bool     `json:"baseline"`
	Final         bool     `json:"final" doc:"Chosen by its owner as the one that counts."`
	Mine          bool     `json:"mine"`
	Downloadable  bool     `json:"downloadable" doc:"Whether the caller may fetch its files."`
	// FilesDeleted says that the version was rejected, and its files are no longer kept.
	FilesDeleted bool       `json:"files_deleted,omitempty" doc:"The version was rejected, and its files are no longer kept."`
	Note         string     `json:"note,omitempty"`
	SubmittedAt  time.Time  `json:"submitted_at"`
	LastPlayedAt *time.Time `json:"last_played_at"`
}

// Decided reports whether the version is through admission and trial, either way.
func (v Version) Decided() bool { return !lifecycle.VersionStatus(v.Status).Waiting() }

// A Trial is the unrated match that a new version must get through.
type Trial struct {
	MatchID string `json:"match_id"`
	Status  string `json:"status"`
	Fault   string `json:"fault,omitempty" doc:"For its owner: its last strike or, with none, its first action that was not played as written."`
}

// A Rating is a version's strength, exactly as its season's table shows it.
type Rating struct {
	Ladder      string  `json:"ladder"`
	Rating      float64 `json:"rating" doc:"mu - 3 sigma or, after the close, the figure of the final table. In a game of one seat, the mean score."`
	Rank        int     `json:"rank,omitempty" doc:"In the final table."`
	Mu          float64 `json:"mu"`
	Sigma       float64 `json:"sigma"`
	Provisional bool    `json:"provisional"`
	Matches     int64   `json:"matches"`
}

// A VersionList is a page of versions, newest first.
type VersionList struct {
	Versions   []Version `json:"versions"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

// A SubmissionTarget says where a submission goes.
type SubmissionTarget struct {
	Season string `query:"season" json:"season,omitempty" maxLength:"100" doc:"Needed when several seasons are open to the caller."`
	Model  string `query:"model" json:"model,omitempty" maxLength:"64" doc:"The model's name or id. A new name makes a new model."`
	Owner  string `query:"owner" json:"owner,omitempty" maxLength:"100" doc:"A team of the caller's. Absent means the caller's team in the season, else the caller."`
}

// A Submission enters files in a season.
type Submission struct {
	Game string
	SubmissionTarget
	Note  string
	Files Files
}

// A Reentry enters the files of an earlier version again.
type Reentry struct {
	VersionID string `json:"version_id" maxLength:"100"`
	Season    string `json:"season,omitempty" maxLength:"100"`
	Note      string `json:"note,omitempty" maxLength:"1000"`
}

// An Eligibility says whether a submission would be taken now.
type Eligibility struct {
	Accepted bool       `json:"accepted"`
	Season   string     `json:"season,omitempty"`
	Owner    string     `json:"owner,omitempty"`
	Deadline *time.Time `json:"deadline,omitempty" doc:"The caller's own, with any extension."`
	Code     string     `json:"code,omitempty" doc:"Why not."`
	Detail   string     `json:"detail,omitempty"`
	RetryAt  *time.Time `json:"retry_at,omitempty"`

	Disqualified bool `json:"disqualified,omitempty" doc:"The caller or their team is disqualified, whichever reason the code gives."`
}

// A Reason says why an admin did something, for the audit log and for those affected.
type Reason struct {
	Reason string `json:"reason" minLength:"1" maxLength:"1000"`
}

// A Record counts results: against one rival, on one board, or in all.
type Record struct {
	Matches int64 `json:"matches"`
	Wins    int64 `json:"wins"`
	Draws   int64 `json:"draws"`
	Losses  int64 `json:"losses"`
}

// A Rival is another model, with the record against it. A win is a better rank.
type Rival struct {
	ModelID   string `json:"model_id"`
	Model     string `json:"model"`
	Owner     string `json:"owner"`
	OwnerName string `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	Record
}

// A RivalList holds a model's most frequent rivals.
type RivalList struct {
	Season string  `json:"season"`
	Rivals []Rival `json:"rivals"`
}

// A BoardRecord is a record on one board. A win is first place alone, a draw first place shared.
type BoardRecord struct {
	Map string `json:"map"`
	Record
}

// A SeasonRecord is how a model has done in a season, over its latest 5,000 matches.
type SeasonRecord struct {
	Season string `json:"season"`
	Hidden bool   `json:"hidden,omitempty" doc:"The standings are hidden, so only the matches that the caller played in are counted."`
	Record
	Maps []BoardRecord `json:"maps"`
}

// A SeasonQuery picks a season by its slug.
type SeasonQuery struct {
	Season string `query:"season" maxLength:"100" doc:"Default: the newest that the model entered."`
}

// Model returns a model with its versions.
func (c *Client) Model(ctx context.Context, id string) (Model, error) {
	return get[Model](ctx, c, path("/models/%s", id))
}

// MyModels lists the models of the caller and the caller's teams.
func (c *Client) MyModels(ctx context.Context) ([]Model, error) {
	list, err := get[ModelList](ctx, c, path("/models"))
	return list.Models, err
}

// CreateModel names an entry. [Client.Submit] does so too.
func (c *Client) CreateModel(ctx context.Context, game string, model NewModel) (Model, error) {
	return call[Model](ctx, c, http.MethodPost, path("/games/%s/models", game), model)
}

// ChangeModel renames or retires a model.
func (c *Client) ChangeModel(ctx context.Context, id string, change ModelChange) (Model, error) {
	return call[Model](ctx, c, http.MethodPatch, path("/models/%s", id), change)
}

// ModelRecord returns a model's record in a season, in all and by board.
func (c *Client) ModelRecord(ctx context.Context, id, season string) (SeasonRecord, error) {
	return get[SeasonRecord](ctx, c, path("/models/%s/season", id)+query(SeasonQuery{season}))
}

// Rivals returns a model's record against each other model in a season.
func (c *Client) Rivals(ctx context.Context, id, season string) ([]Rival, error) {
	list, err := get[RivalList](ctx, c, path("/models/%s/rivals", id)+query(SeasonQuery{season}))
	return list.Rivals, err
}

// Version returns a version: a public one, or any of the caller's own.
func (c *Client) Version(ctx context.Context, id string) (Version, error) {
	return get[Version](ctx, c, path("/versions/%s", id))
}

// MyVersions lists the versions of the caller and the caller's teams, in any state.
func (c *Client) MyVersions(ctx context.Context, page Page) (VersionList, error) {
	return get[VersionList](ctx, c, path("/me/candidates")+query(page))
}

// SeasonVersions lists every version of a season, for its admins.
func (c *Client) SeasonVersions(ctx context.Context, id SeasonID, page Page) (VersionList, error) {
	return get[VersionList](ctx, c, id.path("/versions")+query(page))
}

// Eligibility asks whether a submission would be taken, before any upload.
func (c *Client) Eligibility(ctx context.Context, game string, target SubmissionTarget) (Eligibility, error) {
	return get[Eligibility](ctx, c, path("/games/%s/submission", game)+query(target))
}

// Submit uploads an entry. A rejection that comes at once is an [Error] with
// status 422 and admission's code. Otherwise [Client.AwaitVersion] follows it.
func (c *Client) Submit(ctx context.Context, s Submission) (Version, error) {
	fields := map[string]string{"game": s.Game, "season": s.Season, "model": s.Model, "owner": s.Owner, "note": s.Note}
	return call[Version](ctx, c, http.MethodPost, path("/submissions"), multipartPayload(fields, s.Files))
}

// Reenter submits an earlier version's files again.
func (c *Client) Reenter(ctx context.Context, reentry Reentry) (Version, error) {
	return call[Version](ctx, c, http.MethodPost, path("/submissions/reenter"), reentry)
}

// AwaitVersion returns a version once it is [Version.Decided], and shows each
// state on the way to seen, which may be nil.
func (c *Client) AwaitVersion(ctx context.Context, id string, seen func(Version)) (Version, error) {
	return follow(ctx, func() (Version, error) { return c.Version(ctx, id) }, Version.Decided, seen)
}

// Withdraw takes one of the caller's versions out of its season.
func (c *Client) Withdraw(ctx context.Context, id string) (Version, error) {
	return call[Version](ctx, c, http.MethodPost, path("/versions/%s/withdraw", id), nil)
}

// ChooseFinal makes a version the one that counts for its owner.
func (c *Client) ChooseFinal(ctx context.Context, id string) (Version, error) {
	return call[Version](ctx, c, http.MethodPost, path("/versions/%s/final", id), nil)
}

// UnchooseFinal undoes [Client.ChooseFinal], so that the owner's newest version in play counts.
func (c *Client) UnchooseFinal(ctx context.Context, id string) (Version, error) {
	return call[Version](ctx, c, http.MethodDelete, path("/versions/%s/final", id), nil)
}

// Disqualify removes a version and voids its matches.
func (c *Client) Disqualify(ctx context.Context, id, reason string) (Version, error) {
	return call[Version](ctx, c, http.MethodPost, path("/versions/%s/disqualify", id), Reason{reason})
}
