package account_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
)

var issuerKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

// A fakeProvider is both a GitHub and an OpenID issuer on loopback. It vouches for whoever it is told to.
type fakeProvider struct {
	*httptest.Server
	mu      sync.Mutex
	subject int
	login   string
	claims  map[string]any // replace those of the ID token
	asked   url.Values
}

func (p *fakeProvider) vouch(subject int, login string, claims map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subject, p.login, p.claims = subject, login, claims
}

func (p *fakeProvider) settings(kind string) config.Provider {
	return config.Provider{Kind: kind, Issuer: p.URL, ClientID: "rung", ClientSecret: "secret", Admins: []string{"99"}}
}

func newFakeProvider(t *testing.T) *fakeProvider {
	p, mux := &fakeProvider{}, http.NewServeMux()
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: issuerKey().Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	mux.Handle("/", discovery)
	authorize := func(w http.ResponseWriter, r *http.Request) {
		p.asked = r.URL.Query()
		http.Redirect(w, r, p.asked.Get("redirect_uri")+"?code=good&state="+p.asked.Get("state"), http.StatusFound)
	}
	mux.HandleFunc("/auth", authorize)
	mux.HandleFunc("/login/oauth/authorize", authorize)
	mux.HandleFunc("/token", p.token)
	mux.HandleFunc("/login/oauth/access_token", p.token)
	mux.HandleFunc("/api/v3/user", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer access" {
			_ = json.NewEncoder(w).Encode(map[string]any{"id": p.subject, "login": p.login, "name": nil})
		}
	})
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	discovery.SetIssuer(p.URL)
	return p
}

func (p *fakeProvider) token(w http.ResponseWriter, r *http.Request) {
	_, secret, _ := r.BasicAuth()
	if secret+r.FormValue("client_secret") != "secret" || r.FormValue("code") != "good" ||
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != p.asked.Get("code_challenge") {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	claims := map[string]any{
		"iss": p.URL, "aud": "rung", "sub": fmt.Sprint(p.subject), "exp": time.Now().Add(time.Hour).Unix(),
		"nonce": p.asked.Get("nonce"), "preferred_username": p.login,
	}
	for name, value := range p.claims {
		claims[name] = value
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{
		"access_token": "access", "token_type": "bearer",
		"id_token": oidctest.SignIDToken(issuerKey(), "k", oidc.RS256, string(must(json.Marshal(claims)))),
	})
}

// browse follows a sign-in as a browser with that session would, and returns where it ends and its session.
func browse(t *testing.T, server, path, session string) (ends string, signedIn *client.Client) {
	t.Helper()
	jar, site := must(cookiejar.New(nil)), must(url.Parse(server))
	jar.SetCookies(site, []*http.Cookie{{Name: client.SessionCookie, Value: session}})
	browser := &http.Client{Jar: jar, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if strings.HasSuffix(via[len(via)-1].URL.Path, "/callback") {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	resp, err := browser.Get(server + path)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	return resp.Header.Get("Location"), client.New(server, client.Options{HTTP: browser})
}

func TestSignInThroughAProvider(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"github", "oidc"} {
		t.Run(kind, func(t *testing.T) {
			ctx, p := t.Context(), newFakeProvider(t)
			l := startEmpty(t, func(c *config.File) { c.Providers = map[string]config.Provider{"id": p.settings(kind)} })
			signIn := func(subject int, login, session string) client.User {
				p.vouch(subject, login, nil)
				ends, browser := browse(t, l.URL, "/v1/auth/id?next=/games", session)
				equal(t, "where it ends", ends, "/games")
				return must(browser.Me(ctx))
			}
			byPassword := signUp(t, l, "ada")

			first := signIn(1, "Ada", "")
			equal(t, "the handle of a namesake", first.Handle, "Ada-2")
			equal(t, "the account after a change of login", signIn(1, "renamed", "").UserID, first.UserID)
			equal(t, "the handle for a reserved login", signIn(2, "admin", "").Handle, "user")
			equal(t, "the role of a listed subject", signIn(99, "boss", "").Role, "admin")
			equal(t, "the ways in after linking", signIn(3, "other", byPassword.Token).Providers, []string{"id", "password"})
			equal(t, "the linked account", signIn(3, "other", "").Handle, "ada")

			p.vouch(1, "Ada", nil)
			ends, _ := browse(t, l.URL, "/v1/auth/id", byPassword.Token)
			equal(t, "linking another's identity", ends, "/signin?error=identity_taken")
			ends, _ = browse(t, l.URL, "/v1/auth/id/callback?code=good&state=mine", "")
			equal(t, "a callback that this browser did not start", ends, "/signin?error=state_mismatch")
			for _, next := range []string{"//elsewhere.invalid", `/\elsewhere.invalid`, "https://elsewhere.invalid", "/\t/elsewhere.invalid"} {
				ends, _ = browse(t, l.URL, "/v1/auth/id?next="+url.QueryEscape(next), "")
				equal(t, "where "+next+" ends", ends, "/")
			}
		})
	}
}

func TestProviderRefusals(t *testing.T) {
	t.Parallel()
	p := newFakeProvider(t)
	l := startEmpty(t, func(c *config.File) {
		c.SignUp, c.Providers = "closed", map[string]config.Provider{"id": p.settings("oidc")}
	})
	for claim, value := range map[string]any{"aud": "another", "iss": "https://elsewhere.invalid", "exp": 1, "nonce": "old"} {
		p.vouch(99, "boss", map[string]any{claim: value})
		ends, _ := browse(t, l.URL, "/v1/auth/id", "")
		equal(t, "a token with a wrong "+claim, ends, "/signin?error=provider_failed")
	}
	p.vouch(1, "stranger", nil)
	ends, _ := browse(t, l.URL, "/v1/auth/id", "")
	equal(t, "a stranger at a closed server", ends, "/signin?error=sign_up_closed")
	_, err := l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: "ada", Password: "a long password"}})
	refused(t, err, "sign_up_closed")
}
