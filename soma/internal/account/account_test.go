package account_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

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
