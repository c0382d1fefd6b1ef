package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

// An Arcade calls a host of the Common Arcade protocol, which need not be Rung.
// A refusal is an [*arcade.Problem].
type Arcade struct {
	base string
	opts Options
}

// NewArcade returns a client of the host at base, such as "http://127.0.0.1:8080/arcade".
func NewArcade(base string, opts Options) *Arcade {
	c := New(base, opts)
	return &Arcade{c.base, c.opts}
}

// Arcade returns a client of this server's Arcade host, as the same caller.
func (c *Client) Arcade() *Arcade { return &Arcade{c.base + "/arcade", c.opts} }

// Do calls any route, and decodes its answer into result unless that is nil. Headers are names and values in turn.
func (a *Arcade) Do(ctx context.Context, method, path string, body, result any, headers ...string) error {
	content, err := encode(body)
	if err != nil {
		return err
	}
	got, err := a.opts.exchange(ctx, method, a.base+path, payload{"application/json", content.data}, headers...)
	if err != nil {
		return err
	}
	var problem arcade.Problem
	switch refused := got.code >= http.StatusMultipleChoices; {
	case refused && json.Unmarshal(got.data, &problem) == nil && problem.Code != "":
		return &problem
	case refused || result != nil && json.Unmarshal(got.data, result) != nil:
		return fmt.Errorf("%s does not answer as an Arcade host: %s", a.base, got.status)
	}
	return nil
}

func ask[T any](ctx context.Context, a *Arcade, method, path string, body any, headers ...string) (result T, err error) {
	err = a.Do(ctx, method, path, body, &result, headers...)
	return result, err
}

// list returns the member of that name in an answer.
func list[T any](ctx context.Context, a *Arcade, path, member string) (items []T, err error) {
	answer, err := ask[map[string]json.RawMessage](ctx, a, "GET", path, nil)
	if err == nil {
		err = json.Unmarshal(answer[member], &items)
	}
	return items, err
}

// once gives the header that makes a request safe to repeat. Without a key, it draws one.
func once(key string) []string {
	if key == "" {
		key = rand.Text()
	}
	return []string{"Idempotency-Key", key}
}

func ifMatch(revision int) []string { return []string{"If-Match", strconv.Itoa(revision)} }

// Discover returns the host's discovery document.
func (a *Arcade) Discover(ctx context.Context) (arcade.Discovery, error) {
	return ask[arcade.Discovery](ctx, a, "GET", "/.well-known/arcade.json", nil)
}

// Status says what the host can do.
func (a *Arcade) Status(ctx context.Context) (arcade.Status, error) {
	return ask[arcade.Status](ctx, a, "GET", "/v1/status", nil)
}

// Me says who the token stands for.
func (a *Arcade) Me(ctx context.Context) (arcade.Actor, error) {
	return ask[arcade.Actor](ctx, a, "GET", "/v1/me", nil)
}

// Keys lists the caller's access keys.
func (a *Arcade) Keys(ctx context.Context) ([]arcade.AccessKey, error) {
	return list[arcade.AccessKey](ctx, a, "/v1/access-keys", "keys")
}

// CreateKey makes an access key. Only this answer holds its token.
func (a *Arcade) CreateKey(ctx context.Context, key arcade.NewAccessKey) (arcade.AccessKey, error) {
	return ask[arcade.AccessKey](ctx, a, "POST", "/v1/access-keys", key)
}

// RevokeKey ends an access key.
func (a *Arcade) RevokeKey(ctx context.Context, id string) error {
	return a.Do(ctx, "DELETE", path("/access-keys/%s", id), nil, new(any))
}

// Games lists the catalog. [arcade.Manifest.Mentions] searches it.
func (a *Arcade) Games(ctx context.Context) ([]arcade.Manifest, error) {
	return list[arcade.Manifest](ctx, a, "/v1/games", "games")
}

// Game returns a game's latest manifest.
func (a *Arcade) Game(ctx context.Context, id string) (arcade.Manifest, error) {
	return ask[arcade.Manifest](ctx, a, "GET", path("/games/%s", id), nil)
}

// Releases lists a game's releases, the newest first.
func (a *Arcade) Releases(ctx context.Context, gameID string) ([]arcade.Release, error) {
	return list[arcade.Release](ctx, a, path("/games/%s/releases", gameID), "releases")
}

// Manifest returns a release's manifest with the host's signature.
func (a *Arcade) Manifest(ctx context.Context, releaseID string) (arcade.SignedManifest, error) {
	return ask[arcade.SignedManifest](ctx, a, "GET", path("/releases/%s/manifest", releaseID), nil)
}

// Opponents lists the bots that can play a release.
func (a *Arcade) Opponents(ctx context.Context, releaseID string) ([]arcade.Opponent, error) {
	return list[arcade.Opponent](ctx, a, path("/releases/%s/opponents", releaseID), "opponents")
}

// Projects lists those that the caller owns or works on.
func (a *Arcade) Projects(ctx context.Context) ([]arcade.Project, error) {
	return list[arcade.Project](ctx, a, "/v1/projects", "projects")
}

// CreateProject starts a project from a document, as an [arcade.Document] or
// its JSON, or with nil from a small game.
func (a *Arcade) CreateProject(ctx context.Context, document any) (arcade.Project, error) {
	return ask[arcade.Project](ctx, a, "POST", "/v1/projects", struct {
		Document any `json:"document,omitempty"`
	}{document})
}

// Project returns a project's latest revision.
func (a *Arcade) Project(ctx context.Context, id string) (arcade.Project, error) {
	return ask[arcade.Project](ctx, a, "GET", path("/projects/%s", id), nil)
}

// UpdateProject saves the revision after that one, unless someone else has.
func (a *Arcade) UpdateProject(ctx context.Context, id string, revision int, document any) (arcade.Project, error) {
	return ask[arcade.Project](ctx, a, "PUT", path("/projects/%s", id), document, ifMatch(revision)...)
}

// Revisions lists a project's revisions, the newest first.
func (a *Arcade) Revisions(ctx context.Context, id string) ([]arcade.Project, error) {
	return list[arcade.Project](ctx, a, path("/projects/%s/revisions", id), "revisions")
}

// TestProject runs the runtime test.
func (a *Arcade) TestProject(ctx context.Context, id string, test arcade.NewRuntimeTest) (arcade.RuntimeTest, error) {
	if test.Steps == 0 {
		test.Steps = 60 // Without steps, a grid game would start a test run instead.
	}
	return ask[arcade.RuntimeTest](ctx, a, "POST", path("/projects/%s/runs", id), test)
}

// Publish releases a revision.
func (a *Arcade) Publish(ctx context.Context, id string, revision int) (arcade.StudioRelease, error) {
	return ask[arcade.StudioRelease](ctx, a, "POST", path("/projects/%s/publish", id), nil, ifMatch(revision)...)
}

// Unpublish hides a project's game.
func (a *Arcade) Unpublish(ctx context.Context, id string, revision int) (arcade.Publication, error) {
	return ask[arcade.Publication](ctx, a, "POST", path("/projects/%s/unpublish", id), nil, ifMatch(revision)...)
}

// Fork starts a project from a release.
func (a *Arcade) Fork(ctx context.Context, releaseID string) (arcade.Project, error) {
	return ask[arcade.Project](ctx, a, "POST", path("/studio/releases/%s/fork", releaseID), nil)
}

// CreateTestRun plays a release with simple movers. The key may be empty.
func (a *Arcade) CreateTestRun(ctx context.Context, run arcade.NewTestRun, idempotencyKey string) (arcade.TestRun, error) {
	return ask[arcade.TestRun](ctx, a, "POST", "/v1/test-runs", run, once(idempotencyKey)...)
}

// TestRun returns a test run.
func (a *Arcade) TestRun(ctx context.Context, id string) (arcade.TestRun, error) {
	return ask[arcade.TestRun](ctx, a, "GET", path("/test-runs/%s", id), nil)
}

// StepTestRun plays one more step.
func (a *Arcade) StepTestRun(ctx context.Context, id string) (arcade.TestRun, error) {
	return ask[arcade.TestRun](ctx, a, "POST", path("/test-runs/%s/step", id), nil)
}

// Diagnostics returns a test run's log. The filter may have category, seatId, level, type and afterSequence.
func (a *Arcade) Diagnostics(ctx context.Context, id string, filter url.Values) ([]arcade.Diagnostic, error) {
	return list[arcade.Diagnostic](ctx, a, strings.TrimSuffix(path("/test-runs/%s/diagnostics", id)+"?"+filter.Encode(), "?"), "records")
}

// CreatePlaytest starts the record of a playtest in a browser.
func (a *Arcade) CreatePlaytest(ctx context.Context, projectID string, playtest arcade.NewPlaytest) (arcade.Playtest, error) {
	return ask[arcade.Playtest](ctx, a, "POST", path("/projects/%s/browser-runs", projectID), playtest)
}

// Playtest returns that record.
func (a *Arcade) Playtest(ctx context.Context, id string) (arcade.Playtest, error) {
	return ask[arcade.Playtest](ctx, a, "GET", path("/studio/browser-runs/%s", id), nil)
}

// Decide adds a decision to it.
func (a *Arcade) Decide(ctx context.Context, id string, dilemma arcade.Dilemma) (arcade.Decided, error) {
	return ask[arcade.Decided](ctx, a, "POST", path("/studio/browser-runs/%s/decide", id), dilemma)
}
