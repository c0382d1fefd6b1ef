package host_test

import (
	"crypto/sha256"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func (v venue) holding(token string) *client.Client {
	return client.New(v.URL, client.Options{Token: token})
}

// A keyring is an account's session, an API token, and an access key which that token made.
type keyring struct {
	handle  string
	session *client.Client
	token   client.Token
	key     arcade.AccessKey
}

func (v venue) keyring(handle string) keyring {
	k, ctx := keyring{handle: handle, session: v.User(v.t, handle)}, v.t.Context()
	k.token = must(k.session.CreateToken(ctx, client.NewToken{Name: "laptop", Scopes: []string{"read", "submit"}, Days: 10}))
	k.key = must(v.holding(k.token.Token).Arcade().CreateKey(ctx, arcade.NewAccessKey{Name: "my agent", Scopes: []string{arcade.ScopePlay}}))
	return k
}

// hello sends a socket's first frame, and returns the answer.
func hello(t *testing.T, ticket arcade.Ticket) (string, error) {
	conn, _, err := websocket.Dial(t.Context(), ticket.RealtimeURL, nil) //nolint:bodyclose // Dial closes it.
	defer must(conn, err).CloseNow()
	frame := `{"v":"v0alpha1","type":"hello","seq":1,"sentAt":"2030-01-01T00:00:00Z","payload":{"ticket":"` + ticket.Ticket + `"}}`
	must(0, conn.Write(t.Context(), websocket.MessageText, []byte(frame)))
	_, answer, err := conn.Read(t.Context())
	return string(answer), err
}

func TestAKeyAndAllThatItOpenedEndTogether(t *testing.T) {
	t.Parallel()
	v, ctx := open(t, nil, "reversi"), t.Context()
	rules := v.rules("gam_cartridge_reversi")
	for name, end := range map[string]func(k keyring) error{
		"revoked":  func(k keyring) error { return k.session.Arcade().RevokeKey(ctx, k.key.ID) },
		"unlisted": func(k keyring) error { return k.session.RevokeToken(ctx, must(k.session.Tokens(ctx))[1].TokenID) },
		"orphaned": func(k keyring) error { return k.session.RevokeToken(ctx, k.token.TokenID) },
		"logout":   func(k keyring) error { return v.holding(k.token.Token).SignOut(ctx) },
		"password": func(k keyring) error {
			return k.session.ChangePassword(ctx, client.PasswordChange{Current: somatest.Password, Password: "another password"})
		},
		"reset": func(k keyring) error {
			link := must(url.Parse(must(v.Admin.ResetLink(ctx, k.handle)).URL))
			_, err := v.Anonymous.RedeemLink(ctx, link.Query().Get("token"), "another password")
			return err
		},
		"suspended": func(k keyring) error {
			_, err := v.Admin.ChangeUser(ctx, k.handle, client.UserChange{Suspended: new(true)})
			return err
		},
		"deleted": func(k keyring) error { return v.Admin.DeleteUser(ctx, k.handle) },
		"expired": func(k keyring) error {
			_, err := v.DB.Pool.Exec(ctx, "UPDATE credentials SET expires_at = now() WHERE key_id = $1", k.key.ID)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := venue{v.Ladder, t}
			k := v.keyring("is-" + name)
			agent := v.holding(k.key.Token).Arcade()
			match := must(agent.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
			control := arcade.NewSession{Mode: "control", ControllerID: "c", SeatID: must(agent.Join(ctx, match.ID, arcade.Claim{ControllerID: "c"})).SeatID}
			playing, watching := must(agent.Connect(ctx, match.ID, control)), must(agent.Connect(ctx, match.ID, arcade.NewSession{Mode: "spectate"}))
			defer watching.Close()
			spare := must(agent.Ticket(ctx, match.ID, control))
			if answer := must(hello(t, must(agent.Ticket(ctx, match.ID, control)))); !strings.Contains(answer, "welcome") {
				t.Fatalf("a good ticket got %s", answer)
			}

			must(0, end(k))
			refused(t, 401, "AUTHENTICATION_REQUIRED")(agent.Me(ctx))
			if name != "revoked" { // That one shows that an open socket ends with nobody knocking.
				if answer, err := hello(t, spare); err == nil {
					t.Errorf("its ticket got %s", answer)
				}
			}
			if got := next[arcade.FrameError](t, playing, "error"); got.Code != "CONTROL_REVOKED" {
				t.Errorf("its socket got %+v", got)
			}
			_, err := playing.Next(ctx)
			if closed, _ := errors.AsType[websocket.CloseError](err); closed.Reason != "authentication_required" || playing.Resume(ctx) == nil {
				t.Errorf("its socket ended with %v, or was resumed", err)
			}
			if seat := must(v.as("").Match(ctx, match.ID)).Seats[0]; seat.Status != arcade.SeatDisconnected {
				t.Errorf("its seat is %s", seat.Status)
			}
			must(0, watching.Send(ctx, "ping", 1))
			next[int](t, watching, "pong")
		})
	}
}

func TestAKeyIsListedWithTheAccountsTokens(t *testing.T) {
	t.Parallel()
	v, ctx := open(t, nil), t.Context()
	k, eve := v.keyring("ann"), v.User(t, "eve")
	must(v.holding(k.key.Token).Arcade().Me(ctx))
	listed := must(k.session.Tokens(ctx))
	if len(listed) != 2 || listed[1].Kind != "access_key" || listed[1].Name != "my agent" || listed[1].LastUsedAt == nil {
		t.Fatalf("the tokens are %+v", listed)
	}
	if !k.key.ExpiresAt.Equal(k.token.ExpiresAt) {
		t.Errorf("the key lasts until %v, and its token until %v", k.key.ExpiresAt, k.token.ExpiresAt)
	}
	if _, err := v.holding(k.key.Token).Me(ctx); err == nil {
		t.Error("a key works outside the Arcade")
	}
	if eve.RevokeToken(ctx, listed[1].TokenID) == nil || eve.Arcade().RevokeKey(ctx, k.key.ID) == nil {
		t.Error("a stranger revoked it")
	}

	session := must(v.Anonymous.SignIn(ctx, "ann", somatest.Password))
	request := must(http.NewRequestWithContext(ctx, "GET", v.URL+"/me/tokens", nil))
	request.AddCookie(&http.Cookie{Name: client.SessionCookie, Value: session.Token})
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if page := string(must(io.ReadAll(response.Body))); !strings.Contains(page, "my agent") || !strings.Contains(page, listed[1].TokenID+"/revoke") {
		t.Errorf("the page is %s", page)
	}

	// As an API token does, a key outlasts the session that made it.
	own := must(v.holding(session.Token).Arcade().CreateKey(ctx, arcade.NewAccessKey{Name: "own", Scopes: []string{arcade.ScopePlay}}))
	must(0, v.holding(session.Token).SignOut(ctx))
	must(v.holding(own.Token).Arcade().Me(ctx))
}

func TestKeysThatSchema5StoredKeepWorking(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), storetest.Empty(t)
	schema := must(goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(db.Pool), os.DirFS(testenv.Root(t, "internal", "store", "migrations"))))
	must(schema.UpTo(ctx, 5))
	must(0, schema.Close())
	var ada, gone string
	must(0, db.Pool.QueryRow(ctx, "INSERT INTO users (handle) VALUES ('ada') RETURNING id::text").Scan(&ada))
	must(db.Pool.Exec(ctx, "INSERT INTO credentials (hash, user_id, kind, expires_at) VALUES ($1, $2, 'session', now() + interval '1 day')",
		hashOf("her session"), ada))
	must(0, db.Pool.QueryRow(ctx, "INSERT INTO users (handle, deleted_at) VALUES ('gone', now()) RETURNING id::text").Scan(&gone))
	for name, actor := range map[string]string{"ada": ada, "gone": gone, "local": "local:bob", "jwt": "jwt:7"} {
		must(db.Pool.Exec(ctx, `INSERT INTO arcade_access_keys (id, actor_id, token_hash, name, scopes, expires_at)
			VALUES ('key_' || $1, $2, $3, $1, '{matches:play}', now() + interval '1 day')`, name, actor, hashOf("arc_"+name)))
	}

	v := venue{arcadetest.Start(t, somatest.Options{NoWorker: true, DB: db, Configure: func(c *config.File) { c.Arcade.LocalActors = true }}), t}
	whose := func(token string) (arcade.Actor, error) { return v.holding(token).Arcade().Me(ctx) }
	if me := must(whose("arc_ada")); me.ID != ada || len(me.Scopes) != 1 || must(whose("arc_local")).ID != "local:bob" {
		t.Errorf("Ada's key stands for %+v", me)
	}
	unknown := refused(t, 401, "AUTHENTICATION_REQUIRED")
	unknown(whose("arc_gone"))
	unknown(whose("arc_jwt")) // This host has no issuer.
	must(0, v.as("bob").RevokeKey(ctx, "key_local"))
	unknown(whose("arc_local"))
	must(v.holding(must(v.as("bob").CreateKey(ctx, arcade.NewAccessKey{Name: "new", Scopes: []string{arcade.ScopePlay}})).Token).Arcade().Me(ctx))

	session := v.holding("her session")
	if keys := must(session.Arcade().Keys(ctx)); len(keys) != 1 || keys[0].ID != "key_ada" {
		t.Errorf("her keys are %+v", keys)
	}
	must(0, session.ChangePassword(ctx, client.PasswordChange{Password: "a new password"}))
	unknown(whose("arc_ada"))
}

// hashOf is what every release has stored of a secret.
func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
