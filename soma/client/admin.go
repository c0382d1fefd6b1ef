package client

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Logins names users by their handles.
type Logins struct {
	Logins []string `json:"logins" maxItems:"10000"`
}

// A UserList is a page of accounts, by handle.
type UserList struct {
	Users      []User `json:"users"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// A UserQuery filters accounts.
type UserQuery struct {
	Search string `query:"q" maxLength:"100" doc:"Part of a handle or a name."`
	Page
}

// An Invitee asks for an account that its holder takes over by a link.
type Invitee struct {
	Handle      string `json:"handle" maxLength:"100"`
	DisplayName string `json:"display_name,omitempty" maxLength:"100"`
}

// A UserChange is an admin's change to an account.
type UserChange struct {
	Role      string `json:"role,omitempty" enum:"competitor,admin"`
	Suspended *bool  `json:"suspended,omitempty" doc:"A suspended account cannot sign in, and its sessions and tokens stop working."`
}

// An AuditLine records one administrative action.
type AuditLine struct {
	At      time.Time            `json:"at"`
	Actor   string               `json:"actor" doc:"A handle; empty for the server itself."`
	Action  string               `json:"action"`
	Season  string               `json:"season,omitempty" doc:"As game/slug."`
	Subject string               `json:"subject"`
	Detail  json.RawMessage      `json:"detail" doc:"Under changes, it lists each field that was altered, with from and to."`
	Names   map[string]AuditName `json:"names,omitempty" doc:"What the ids in the subject and the detail stand for."`
}

// An AuditName is what an id in an [AuditLine] stands for.
type AuditName struct {
	Kind string `json:"kind" enum:"user,model,version,match,worker"`
	Name string `json:"name"`
}

// An AuditLog is a page of audit lines, newest first.
type AuditLog struct {
	Lines      []AuditLine `json:"lines"`
	NextCursor string      `json:"next_cursor,omitempty"`
}

// A Worker is a process that plays matches.
type Worker struct {
	WorkerID    string    `json:"worker_id"`
	Name        string    `json:"name"`
	Slots       int       `json:"slots"`
	Playing     int64     `json:"playing"`
	Live        bool      `json:"live"`
	Sidelined   bool      `json:"sidelined" doc:"It is given no matches."`
	Reason      string    `json:"reason,omitempty" doc:"Why it was sidelined."`
	Quarantined []string  `json:"quarantined" doc:"Engines that it refuses to load."`
	StartedAt   time.Time `json:"started_at"`
	SeenAt      time.Time `json:"seen_at"`
}

// A WorkerList holds the workers seen lately.
type WorkerList struct {
	Workers []Worker `json:"workers"`
}

// A WorkerChange sidelines a worker or lets it play again.
type WorkerChange struct {
	Sidelined bool `json:"sidelined"`
}

// A Status says how the ladder is doing, and why anything waits.
type Status struct {
	Pending        int64     `json:"pending" doc:"Matches that wait for a worker."`
	Playing        int64     `json:"playing"`
	Unrated        int64     `json:"unrated" doc:"Finished, and not yet counted."`
	Admissions     int64     `json:"admissions" doc:"Versions in admission."`
	OldestPendingS float64   `json:"oldest_pending_s"`
	RatingLagS     float64   `json:"rating_lag_s" doc:"The age of the oldest uncounted result."`
	MatchesPerHour int64     `json:"matches_per_hour" doc:"At the pace of the last five minutes."`
	Workers        int64     `json:"workers"`
	Slots          int64     `json:"slots"`
	Problems       []Problem `json:"problems" doc:"In the seasons that the caller may see."`
}

// A Problem is a cause for which something waits or failed.
type Problem struct {
	Code    string `json:"code"`
	Detail  string `json:"detail"`
	Season  string `json:"season,omitempty" doc:"As game/slug."`
	MatchID string `json:"match_id,omitempty"`
}

// Health is the answer of /healthz.
type Health struct {
	Status      string       `json:"status" enum:"ok,degraded,down"`
	Detail      string       `json:"detail,omitempty"`
	Quarantined []Quarantine `json:"quarantined"`
}

// A Quarantine is a cartridge that a node will not load.
type Quarantine struct {
	Game         string `json:"game"`
	EngineDigest string `json:"engine_digest"`
	Reason       string `json:"reason"`
}

// Storage is what an account keeps on the server, and how much it may keep.
type Storage struct {
	// UsedBytes is the sum of EntryBytes, StudioBytes and LiveBytes.
	UsedBytes int64 `json:"used_bytes"`
	// QuotaBytes is the most that UsedBytes may grow to.
	QuotaBytes int64 `json:"quota_bytes"`
	// OwnQuota says that an admin has set the quota for this account alone.
	OwnQuota bool `json:"own_quota" doc:"An admin has set the quota for this account alone."`
	// EntryBytes counts the entries and baselines that the account sent, also for its teams.
	EntryBytes int64 `json:"entry_bytes" doc:"The entries and baselines that the account sent, also for its teams."`
	// StudioBytes counts its projects' revisions, notes and releases, and its test runs.
	StudioBytes int64 `json:"studio_bytes" doc:"Its projects' revisions, notes and releases, and its test runs."`
	// LiveBytes counts the records of the live matches that it opened.
	LiveBytes int64 `json:"live_bytes" doc:"The records of the live matches that it opened."`
}

// A QuotaChange sets a storage quota.
type QuotaChange struct {
	// Handle names an account. Empty means every account that has no quota of its own.
	Handle string `json:"handle,omitempty" maxLength:"100" doc:"Without it, every account that has no quota of its own."`
	// Bytes is the new quota. Nil goes back to the default.
	Bytes *int64 `json:"bytes,omitempty" minimum:"0" maximum:"1125899906842624" doc:"Without it, the default again."`
}

// Status returns the state of the queue.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return get[Status](ctx, c, path("/status"))
}

// Health returns the state of the server that answers.
func (c *Client) Health(ctx context.Context) (Health, error) {
	return get[Health](ctx, c, "/healthz")
}

// SeasonAdmins lists the handles of a season's own admins.
func (c *Client) SeasonAdmins(ctx context.Context, id SeasonID) ([]string, error) {
	list, err := get[Logins](ctx, c, id.path("/admins"))
	return list.Logins, err
}

// AddSeasonAdmins lets users administer one season.
func (c *Client) AddSeasonAdmins(ctx context.Context, id SeasonID, handles []string) error {
	return c.send(ctx, http.MethodPost, id.path("/admins"), Logins{handles})
}

// RemoveSeasonAdmins takes that right away.
func (c *Client) RemoveSeasonAdmins(ctx context.Context, id SeasonID, handles []string) error {
	return c.send(ctx, http.MethodDelete, id.path("/admins"), Logins{handles})
}

// Users lists accounts.
func (c *Client) Users(ctx context.Context, q UserQuery) (UserList, error) {
	return get[UserList](ctx, c, path("/admin/users")+query(q))
}

// User returns an account by its id or handle.
func (c *Client) User(ctx context.Context, user string) (User, error) {
	return get[User](ctx, c, path("/admin/users/%s", user))
}

// InviteUser makes an account and returns the link with which its holder sets a password.
func (c *Client) InviteUser(ctx context.Context, invitee Invitee) (Link, error) {
	return call[Link](ctx, c, http.MethodPost, path("/admin/users"), invitee)
}

// ChangeUser changes an account's role or suspends it.
func (c *Client) ChangeUser(ctx context.Context, user string, change UserChange) (User, error) {
	return call[User](ctx, c, http.MethodPatch, path("/admin/users/%s", user), change)
}

// DeleteUser deletes an account. Its results stay, under no name.
func (c *Client) DeleteUser(ctx context.Context, user string) error {
	return c.send(ctx, http.MethodDelete, path("/admin/users/%s", user), nil)
}

// ResetLink makes a link with which a user sets a new password. Earlier links stop working.
// A season's admin may do so for an account that their list made, while it has nothing outside their seasons.
func (c *Client) ResetLink(ctx context.Context, user string) (Link, error) {
	return call[Link](ctx, c, http.MethodPost, path("/admin/users/%s/reset", user), nil)
}

// AuditLog returns the administrative actions on the whole server.
func (c *Client) AuditLog(ctx context.Context, page Page) (AuditLog, error) {
	return get[AuditLog](ctx, c, path("/admin/audit")+query(page))
}

// SeasonAuditLog returns the administrative actions on one season.
func (c *Client) SeasonAuditLog(ctx context.Context, id SeasonID, page Page) (AuditLog, error) {
	return get[AuditLog](ctx, c, id.path("/audit")+query(page))
}

// Queue lists the matches that have not ended, oldest first.
func (c *Client) Queue(ctx context.Context, page Page) (MatchList, error) {
	return get[MatchList](ctx, c, path("/admin/queue")+query(page))
}

// Workers lists the workers.
func (c *Client) Workers(ctx context.Context) ([]Worker, error) {
	list, err := get[WorkerList](ctx, c, path("/admin/workers"))
	return list.Workers, err
}

// SidelineWorker stops giving a worker matches, or lets it play again.
func (c *Client) SidelineWorker(ctx context.Context, id string, sidelined bool) error {
	return c.send(ctx, http.MethodPatch, path("/admin/workers/%s", id), WorkerChange{sidelined})
}

// MyStorage returns the caller's use of storage.
func (c *Client) MyStorage(ctx context.Context) (Storage, error) {
	return get[Storage](ctx, c, path("/me/storage"))
}

// Storage returns an account's use of storage, for an admin. With no handle it
// has only the quota of the accounts that have none of their own.
func (c *Client) Storage(ctx context.Context, handle string) (Storage, error) {
	return get[Storage](ctx, c, path("/admin/storage")+query(struct {
		Handle string `query:"handle"`
	}{handle}))
}

// SetQuota changes a storage quota. Lowering it deletes nothing.
func (c *Client) SetQuota(ctx context.Context, change QuotaChange) (Storage, error) {
	return call[Storage](ctx, c, http.MethodPut, path("/admin/storage"), change)
}
