package client

import (
	"context"
	"net/http"
)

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
