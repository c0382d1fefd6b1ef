package soma_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A course is a private season in which the competitor "c" has an entry that has played.
type course struct {
	*somatest.Ladder
	season  client.SeasonID
	version client.Version
	match   client.Match
	// tokens are sessions, by the letters of testdata/access.txt.
	tokens map[string]string
}

func (c *course) as(who string) *client.Client {
	return client.New(c.URL, client.Options{Token: c.tokens[who]})
}

func (c *course) signIn(t *testing.T, who string) string {
	return must(c.Anonymous.SignIn(t.Context(), who, somatest.Password)).Token
}

func startCourse(t *testing.T) *course {
	ctx := t.Context()
	issuer := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(issuer.Close)
	c := &course{tokens: map[string]string{}, Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}, Configure: func(c *config.File) {
		c.Providers = map[string]config.Provider{"github": {Issuer: issuer.URL, ClientID: "rung", ClientSecret: "secret"}}
	}})}
	c.season = c.Season(t, "cycles", map[string]any{
		"name": "Hushed", "visibility": "private",
		"rules": map[string]any{"execution": map[string]any{"enabled": true, "max_turns": 5}},
	}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}})
	for _, who := range strings.Split("xcosa", "") {
		c.User(t, who)
		c.tokens[who] = c.signIn(t, who)
	}
	must(c.Admin.ChangeUser(ctx, "a", client.UserChange{Role: "admin"}))
	must(c.Admin.AddParticipants(ctx, c.season, []string{"c", "o"}))
	must(0, c.Admin.AddSeasonAdmins(ctx, c.season, []string{"s"}))
	c.version = must(c.as("c").Submit(ctx, client.Submission{
		Game: "cycles", SubmissionTarget: client.SubmissionTarget{Model: "hushed-bot"}, Files: somatest.Files(t, "cycles", "roamer"),
	}))
	c.version = must(c.as("c").AwaitVersion(ctx, c.version.VersionID, nil))
	c.match = c.AwaitMatches(t, c.season, 2)[0]
	return c
}

// blanks returns what to put in place of the parameters in the table.
func (c *course) blanks(t *testing.T) *strings.Replacer {
	ctx, owner := t.Context(), c.as("c")
	link := must(url.Parse(must(c.Admin.InviteUser(ctx, client.Invitee{Handle: "linked"})).URL))
	must(owner.CreateTeam(ctx, client.NewTeam{Handle: "pair"}))
	c.signIn(t, "c")
	seat := "0"
	if !must(owner.Match(ctx, c.match.MatchID)).Players[0].Mine {
		seat = "1"
	}
	must(c.DB.Pool.Exec(ctx, "INSERT INTO match_logs (match_id, seat, body) VALUES ($1, $2, 'hushed words')", c.match.MatchID, seat))
	return strings.NewReplacer(
		"models/{id}", "models/"+c.version.ModelID, "versions/{id}", "versions/"+c.version.VersionID, "matches/{id}", "matches/"+c.match.MatchID,
		"users/{id}", "users/linked", "workers/{id}", "workers/"+must(c.Admin.Workers(ctx))[0].WorkerID,
		"tokens/{id}", "tokens/"+must(owner.CreateToken(ctx, client.NewToken{Name: "old", Scopes: []string{"read"}})).TokenID,
		"sessions/{id}", "sessions/"+must(owner.Sessions(ctx))[0].SessionID, "keys/{id}", "keys/"+must(owner.TrustKeys(ctx))[0].KeyID,
		"runtimes/{digest}", "runtimes/"+fetch.QuickJS.Digest,
		"{game}", "cycles", "{slug}", c.season.Slug, "{map_id}", "duel-2p", "{baseline}", "hugger", "{number}", "1", "{seat}", seat,
		"{digest}/files/{name}", c.match.EngineDigest+"/files/cartridge.json", "{digest}", c.match.EngineDigest, "{name}", "model.onnx", "{version}", c.version.VersionID,
		"{digests}", "weights_hash="+c.version.WeightsHash+"&manifest_hash="+c.version.ManifestHash,
		"{provider}", "github", "{username}", "c", "{team}", "pair", "{handle}", "newcomer",
		"{link}", link.Query().Get("token"), "{password}", somatest.Password)
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	t.Parallel()
	c := startCourse(t)
	blanks := c.blanks(t)
	untried := describedRoutes(t, c.URL)

	for line := range strings.Lines(string(must(os.ReadFile("testdata/access.txt")))) {
		words := append(strings.SplitN(strings.TrimSpace(line), " ", 4), "", "", "")
		if words[0] == "" || words[0] == "#" {
			continue
		}
		allowed, method, path := words[0], words[1], regexp.MustCompile(`^S`).ReplaceAllString(words[2], "/v1/games/{game}/seasons/{slug}")
		route, _, _ := strings.Cut(method+" "+path, "?")
		if !untried[route] {
			t.Errorf("%s is not in the API's description", route)
		}
		delete(untried, route)
		// Those to be refused go first, so that they meet the thing before it is changed.
		for _, wantIn := range []bool{false, true} {
			for _, who := range strings.Split("nxcosa", "") {
				if strings.Contains(allowed, who) == wantIn {
					c.try(t, who, wantIn, method, blanks.Replace(path), blanks.Replace(words[3]))
				}
			}
		}
	}
	for route := range untried {
		t.Errorf("%s is missing from testdata/access.txt", route)
	}
}

func (c *course) try(t *testing.T, who string, wantIn bool, method, path, body string) {
	t.Helper()
	token := c.tokens[who]
	if path == "/v1/session" && who != "n" {
		token = c.signIn(t, who)
	}
	got := request(t, method, c.URL+path, token, body)
	code, answer := got.status, got.body
	refused := code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusNotFound
	if refused == wantIn || code >= 500 {
		t.Errorf("%s %s as %s: %d %.150s", method, path, who, code, answer)
	}
	if outsider := who == "n" || who == "x"; outsider && strings.Contains(strings.ToLower(answer), "hushed") {
		t.Errorf("%s %s shows the private season to %s: %.300s", method, path, who, answer)
	}
}

// describedRoutes lists the ladder's routes in /openapi.json. The arcade's have callers of their own.
func describedRoutes(t *testing.T, server string) map[string]bool {
	var api struct{ Paths map[string]map[string]any }
	document := request(t, "GET", server+"/openapi.json", "", "").body
	must(0, json.Unmarshal([]byte(document), &api))
	routes := map[string]bool{}
	for path, methods := range api.Paths {
		for method := range methods {
			if !strings.Contains(path, "arcade") {
				routes[strings.ToUpper(method)+" "+path] = true
			}
		}
	}
	return routes
}
