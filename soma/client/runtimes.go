package client

import (
	"context"
	"net/http"
	"time"
)

// A Runtime is one build of the interpreter that a kind of script runs on.
type Runtime struct {
	Kind       string    `json:"kind" doc:"The kind of entry that it runs."`
	Digest     string    `json:"digest" doc:"Of its file, which /v1/pinned/{digest} serves."`
	Label      string    `json:"label"`
	Uploaded   bool      `json:"uploaded" doc:"An admin sent it. Otherwise it came with a release of Rung."`
	Status     string    `json:"status" enum:"checking,accepted,refused"`
	Detail     string    `json:"detail,omitempty" doc:"Why it was refused, or why it is unavailable and what to do."`
	State      string    `json:"state" enum:"idle,fetching,compiling,ready,unavailable" doc:"How far the furthest worker has come with it."`
	CompilingS int       `json:"compiling_s,omitempty" doc:"How long that has taken so far."`
	Active     bool      `json:"active" doc:"Whether new seasons take it."`
	Removable  bool      `json:"removable" doc:"It was uploaded, and no season has used it or would take it."`
	SizeBytes  int64     `json:"size_bytes" doc:"Zero until the server has the file."`
	AddedAt    time.Time `json:"added_at"`
}

// A RuntimeList holds builds by kind, newest first.
type RuntimeList struct {
	Runtimes []Runtime `json:"runtimes"`
}

// A NewRuntime says what an uploaded build is.
type NewRuntime struct {
	Kind  string `query:"kind" required:"true" enum:"python,javascript"`
	Label string `query:"label" maxLength:"100" doc:"What people know it by, such as its file's name."`
}

// A RuntimePatch moves a running season's scripts of one kind to another build.
type RuntimePatch struct {
	Digest string `json:"digest" maxLength:"100"`
	Reason string `json:"reason,omitempty" maxLength:"1000"`
}

// Runtimes lists the accepted builds, and for an admin the others too.
func (c *Client) Runtimes(ctx context.Context) ([]Runtime, error) {
	list, err := get[RuntimeList](ctx, c, path("/runtimes"))
	return list.Runtimes, err
}

// UploadRuntime sends a build: a wheel for Python, or a .wasm of QuickJS. A refusal is an
// [Error] with status 422. The result may still be [Checking]: see [Client.AwaitRuntime].
func (c *Client) UploadRuntime(ctx context.Context, about NewRuntime, build []byte) (Runtime, error) {
	return call[Runtime](ctx, c, http.MethodPost, path("/runtimes")+query(about), payload{"application/octet-stream", build})
}

// AwaitRuntime returns a build once it is accepted or refused. Seen, unless it is nil, is told of each look.
func (c *Client) AwaitRuntime(ctx context.Context, digest string, seen func(Runtime)) (Runtime, error) {
	return follow(ctx,
		func() (Runtime, error) { return get[Runtime](ctx, c, path("/runtimes/%s", digest)) },
		func(build Runtime) bool { return build.Status != Checking }, seen)
}

// ActivateRuntime makes a build the one that new seasons take for its kind.
func (c *Client) ActivateRuntime(ctx context.Context, digest string) (Runtime, error) {
	return call[Runtime](ctx, c, http.MethodPost, path("/runtimes/%s/activate", digest), nil)
}

// RemoveRuntime deletes an uploaded build that no season has used.
func (c *Client) RemoveRuntime(ctx context.Context, digest string) error {
	return c.send(ctx, http.MethodDelete, path("/runtimes/%s", digest), nil)
}

// PatchRuntime moves a season's scripts to another build. Their matches that are not yet counted are cancelled.
func (c *Client) PatchRuntime(ctx context.Context, id SeasonID, patch RuntimePatch) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/runtime"), patch)
}
