package soma_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t *testing.T, err error, code string) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Code != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

func failure[T any](_ T, err error) error { return err }

// startEmpty starts a server with no game and no worker.
func startEmpty(t *testing.T, configure func(*config.File)) *somatest.Ladder {
	return somatest.Start(t, somatest.Options{NoWorker: true, Configure: configure})
}

func signUp(t *testing.T, l *somatest.Ladder, handle string) client.SignedIn {
	return must(l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: handle, Password: somatest.Password}}))
}

func holding(l *somatest.Ladder, token string) *client.Client {
	return client.New(l.URL, client.Options{Token: token})
}

func tokenIn(link string) string { return must(url.Parse(link)).Query().Get("token") }

func TestPasswords(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), startEmpty(t, nil)
	ada := l.User(t, "Ada")
	for handle, code := range map[string]string{
		"ADA": "handle_taken", "admin": "handle_reserved", "Baseline-x": "handle_reserved", "аda": "handle_invalid", "=1": "handle_invalid", "": "handle_invalid",
	} {
		refused(t, failure(l.Anonymous.SignUp(ctx, client.NewUser{Credentials: client.Credentials{Handle: handle, Password: somatest.Password}})), code)
	}
	refused(t, failure(l.Anonymous.SignIn(ctx, "nobody", somatest.Password)), "wrong_password")
	refused(t, failure(l.Anonymous.SignIn(ctx, "admin", "")), "wrong_password")
	refused(t, failure(l.Anonymous.SignIn(ctx, "a\x00", "")), "invalid_request")

	other := holding(l, must(l.Anonymous.SignIn(ctx, " ada ", somatest.Password)).Token)
	refused(t, ada.ChangePassword(ctx, client.PasswordChange{Current: "wrong", Password: "caf\u00e9 au lait"}), "wrong_password")
	must(0, ada.ChangePassword(ctx, client.PasswordChange{Current: somatest.Password, Password: "caf\u00e9 au lait"}))
	refused(t, failure(other.Me(ctx)), "session_revoked")
	must(l.Anonymous.SignIn(ctx, "ada", "cafe\u0301 au lait"))

	var hash string
	must(0, l.DB.Pool.QueryRow(ctx, "SELECT password_hash FROM users WHERE handle = 'Ada'").Scan(&hash))
	equal(t, "the stored form", strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$"), true)
}

func TestTokensKeepToTheirScopesAndExpire(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), startEmpty(t, nil)
	ada := l.User(t, "ada")
	refused(t, failure(ada.CreateToken(ctx, client.NewToken{Name: "x", Scopes: []string{"admin"}})), "forbidden")
	must(l.Admin.ChangeUser(ctx, "ada", client.UserChange{Role: "admin"}))
	made := must(ada.CreateToken(ctx, client.NewToken{Name: "reader", Scopes: []string{"read"}}))
	reader := holding(l, made.Token)
	admin := holding(l, must(ada.CreateToken(ctx, client.NewToken{Name: "all", Scopes: []string{"admin"}})).Token)

	must(reader.Me(ctx))
	refused(t, failure(reader.CreateTeam(ctx, client.NewTeam{Handle: "crew"})), "scope_required")
	refused(t, failure(reader.Users(ctx, client.UserQuery{})), "scope_required")
	refused(t, failure(admin.CreateToken(ctx, client.NewToken{Name: "x", Scopes: []string{"read"}})), "session_required")
	must(admin.ChangeUser(ctx, "ada", client.UserChange{Role: "competitor"}))
	refused(t, failure(admin.Users(ctx, client.UserQuery{})), "forbidden")
	refused(t, failure(l.Admin.ChangeUser(ctx, "admin", client.UserChange{Suspended: new(true)})), "last_admin")

	must(l.Admin.ChangeUser(ctx, "ada", client.UserChange{Suspended: new(true)}))
	refused(t, failure(reader.Me(ctx)), "session_revoked")
	refused(t, failure(l.Anonymous.SignIn(ctx, "ada", somatest.Password)), "suspended")
	must(l.Admin.ChangeUser(ctx, "ada", client.UserChange{Suspended: new(false)}))
	must(reader.Me(ctx))

	aged := must(l.DB.Pool.Exec(ctx, "UPDATE credentials SET expires_at = now() WHERE hash = sha256($1)", []byte(made.Token)))
	equal(t, "tokens stored as their hash", aged.RowsAffected(), 1)
	refused(t, failure(reader.Me(ctx)), "session_revoked")
}

func TestAResetLinkWorksOnceAndEndsEverythingElse(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), startEmpty(t, nil)
	ada := l.User(t, "ada")
	script := holding(l, must(ada.CreateToken(ctx, client.NewToken{Name: "ci", Scopes: []string{"read"}})).Token)
	older, link := tokenIn(must(l.Admin.ResetLink(ctx, "ada")).URL), tokenIn(must(l.Admin.ResetLink(ctx, "ada")).URL)

	refused(t, failure(l.Anonymous.RedeemLink(ctx, older, "a new password")), "unknown_link")
	refused(t, failure(holding(l, link).Me(ctx)), "session_revoked")
	refused(t, failure(l.Anonymous.RedeemLink(ctx, link, "short")), "password_too_short")
	equal(t, "who is signed in", must(l.Anonymous.RedeemLink(ctx, link, "a new password")).User.Handle, "ada")
	refused(t, failure(l.Anonymous.RedeemLink(ctx, link, "a third password")), "unknown_link")
	refused(t, failure(ada.Me(ctx)), "session_revoked")
	refused(t, failure(script.Me(ctx)), "session_revoked")
	must(l.Anonymous.SignIn(ctx, "ada", "a new password"))

	page := must(l.Admin.AuditLog(ctx, client.Page{Limit: 1}))
	next := must(l.Admin.AuditLog(ctx, client.Page{Limit: 2, Cursor: page.NextCursor}))
	equal(t, "the audit log", []string{page.Lines[0].Actor, page.Lines[0].Subject, next.Lines[0].Action, next.Lines[1].Action},
		[]string{"admin", "ada", "user.reset", "token.create"})
}

func TestTeams(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), startEmpty(t, nil)
	ada, bob := l.User(t, "ada"), l.User(t, "bob")
	must(ada.CreateTeam(ctx, client.NewTeam{Handle: "crew"}))
	refused(t, failure(bob.AddMember(ctx, "crew", "bob")), "forbidden")
	equal(t, "the invited", must(ada.AddMember(ctx, "crew", "bob")).Invited, []string{"bob"})
	equal(t, "teams before accepting", must(bob.Me(ctx)).Teams, []string{})
	equal(t, "the members", must(bob.AddMember(ctx, "crew", "bob")).Members, []string{"ada", "bob"})
	refused(t, bob.RemoveMember(ctx, "crew", "ada"), "forbidden")
	must(0, bob.RemoveMember(ctx, "crew", "bob"))
	equal(t, "the profile", must(l.Anonymous.Profile(ctx, "CREW")).Members, []string{"ada"})
}

func TestOtherOriginsCannotWriteWithACookie(t *testing.T) {
	t.Parallel()
	l := startEmpty(t, nil)
	token := signUp(t, l, "ada").Token
	cookie := client.SessionCookie + "=" + token
	for _, c := range []struct {
		bearer, header, value string
		want                  int
	}{
		{"", "Sec-Fetch-Site", "same-origin", 200}, {"", "Origin", l.URL, 200},
		{"", "Sec-Fetch-Site", "cross-site", 403}, {"", "Sec-Fetch-Site", "same-site", 403},
		{"", "Origin", "https://elsewhere.invalid", 403}, {"", "Origin", "null", 403},
		{token, "Sec-Fetch-Site", "cross-site", 200},
	} {
		equal(t, c.header+": "+c.value, request(t, "PATCH", l.URL+"/v1/me", c.bearer, "{}", "Cookie", cookie, c.header, c.value).status, c.want)
	}
	equal(t, "signing a visitor in from elsewhere", request(t, "POST", l.URL+"/v1/sessions", "", "{}", "Sec-Fetch-Site", "cross-site").status, 403)
}

func TestRateLimitsBehindAProxy(t *testing.T) {
	t.Parallel()
	for proxy, want := range map[string][]int{"127.0.0.1": {200, 429, 429, 200, 200, 429}, "192.0.2.0/24": {200, 429, 429, 429, 429, 429}} {
		l := startEmpty(t, func(c *config.File) {
			c.TrustedProxies, c.Rates = []string{proxy}, config.Rates{Anonymous: config.Rate{PerSecond: 0.001, Burst: 1}}
		})
		var got []int
		for _, from := range []string{"198.51.100.1", "198.51.100.1", "203.0.113.9, 198.51.100.1", "198.51.100.2", "2001:db8::1", "2001:db8::2"} {
			answer := request(t, "GET", l.URL+"/v1/games", "", "", "X-Forwarded-For", from)
			got = append(got, answer.status)
			equal(t, "whether it says when to retry", answer.header.Get("Retry-After") != "", answer.status == 429)
		}
		equal(t, "with "+proxy+" trusted", got, want)
		must(l.Admin.Games(t.Context()))
	}
}

func TestGuessesRunOutForTheGuesserAlone(t *testing.T) {
	t.Parallel()
	l := startEmpty(t, func(c *config.File) { c.TrustedProxies = []string{"127.0.0.1"} })
	signUp(t, l, "ada")
	try := func(from, password string) int {
		return request(t, "POST", l.URL+"/v1/sessions", "", fmt.Sprintf(`{"handle": "ada", "password": %q}`, password), "X-Forwarded-For", from).status
	}
	for range 10 {
		equal(t, "a wrong password", try("198.51.100.1", "wrong"), 401)
	}
	equal(t, "the eleventh try", try("198.51.100.1", somatest.Password), 429)
	equal(t, "the holder, from elsewhere", try("198.51.100.2", somatest.Password), 201)
}

func TestBadRequestsGetTheOneErrorShape(t *testing.T) {
	t.Parallel()
	l := startEmpty(t, nil)
	for _, c := range []struct{ method, path, body, want string }{
		{"GET", "/v1/nothing", "", `404 {"error":"not_found"`},
		{"PUT", "/v1/games", "", `405 {"error":"method_not_allowed"`},
		{"GET", "/v1/profiles/%ff", "", `422 {"error":"invalid_request"`},
		{"DELETE", "/v1/tokens/7", "", `404 {"error":"unknown_token"`},
		{"PATCH", "/v1/me", `{"display_nam": "x"}`, `422 {"error":"invalid_request","detail":"body.display_nam: unexpected property"`},
		{"PATCH", "/v1/me", `{`, `400 {"error":"invalid_request"`},
		{"PATCH", "/v1/me", strings.Repeat(" ", 1<<20+1), `413 {"error":"too_large"`},
		{"PATCH", "/v1/me", "\ufeff{}", `200 {"user_id"`},
	} {
		answer := request(t, c.method, l.URL+c.path, l.AdminToken, c.body)
		if got := fmt.Sprint(answer.status, " ", answer.body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s: got %s, want %s", c.method, c.path, got, c.want)
		}
	}
	metrics := request(t, "GET", l.URL+"/metrics", "", "").body
	equal(t, "the count by route", strings.Contains(metrics, `rung_http_request_duration_seconds_count{code="404",route="DELETE /v1/tokens/{id}"} 1`), true)
}
