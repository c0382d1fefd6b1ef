package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// admit finds out who calls, and whether they may call now.
func (a *API) admit(r *http.Request) (context.Context, error) {
	visit := auth.Caller{Addr: a.proxies.Client(r), BaseURL: a.base(r), UserAgent: r.UserAgent()}
	secret, from := credential(r)
	// A browser adds a cookie by itself, but never a Bearer token.
	if from != auth.InHeader && a.origins.Check(asWrite(r)) != nil {
		if a.APIOf(r).Origins == nil {
			return nil, refusal.Forbidden.New("cross_origin", "a page of another origin may not write here")
		}
		from = auth.Nowhere
	}
	caller, err := a.authenticate(auth.As(r.Context(), visit), secret, from)
	if err != nil {
		return nil, err
	}
	return auth.As(r.Context(), caller), a.charge(caller, r.Method)
}

// base returns the server's URL as the client knows it.
func (a *API) base(r *http.Request) string {
	if a.publicURL != "" {
		return a.publicURL
	}
	if r.TLS != nil || a.proxies.Sent(r) && r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// asWrite makes the opening of a socket, which is a GET, count as a write.
func asWrite(r *http.Request) *http.Request {
	if r.Header.Get("Upgrade") == "" {
		return r
	}
	write := *r
	write.Method = http.MethodPost
	return &write
}

func (a *API) charge(c auth.Caller, method string) error {
	switch {
	case c.Admin:
		return nil
	case !c.SignedIn():
		return a.Limit("address "+c.Network(), a.Rates.Anonymous)
	case method == http.MethodGet || method == http.MethodHead:
		return a.Limit("read "+c.UserID.String(), a.Rates.Reads)
	}
	return a.Limit("write "+c.UserID.String(), a.Rates.Writes)
}

// HashSecret returns what the database keeps of a session, a token or a link.
// The secrets are random, so a fast hash is enough.
func HashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// credential returns the secret that a request carries, and where.
func credential(r *http.Request) (string, auth.Source) {
	// Other schemes belong to a proxy in front, which may ask for its own password.
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret), auth.InHeader
	}
	if cookie, err := r.Cookie(client.SessionCookie); err == nil && cookie.Value != "" {
		return cookie.Value, auth.InCookie
	}
	return "", auth.Nowhere
}

// Authenticate returns the caller of ctx as the holder of a session or a token,
// for a form that sends it in a field. With a bad secret they are anonymous.
func (a *API) Authenticate(ctx context.Context, secret string) (auth.Caller, error) {
	return a.authenticate(ctx, secret, auth.InHeader)
}

func (a *API) authenticate(ctx context.Context, secret string, from auth.Source) (auth.Caller, error) {
	visit := auth.From(ctx)
	c := auth.Caller{Addr: visit.Addr, BaseURL: visit.BaseURL, UserAgent: visit.UserAgent}
	if from == auth.Nowhere {
		return c, nil
	}
	queries := db.New(a.DB)
	row, err := queries.Authenticate(ctx, HashSecret(secret))
	if errors.Is(err, pgx.ErrNoRows) {
		c.Refused = from
		return c, nil
	}
	if err != nil {
		return c, err
	}
	switch {
	case row.Kind != "access_key":
		signIn(&c, row)
	case from == auth.InHeader:
		c.CredentialID, c.Key = row.CredentialID, &auth.Key{Actor: row.Actor, Scopes: row.Scopes}
		fallthrough
	default:
		c.Refused = from // To the ladder, an access key is no credential.
	}
	if row.Stale {
		err = queries.TouchCredential(ctx, row.CredentialID)
	}
	return c, err
}

// signIn gives a caller the powers of a session or a token.
func signIn(c *auth.Caller, row db.AuthenticateRow) {
	c.UserID, c.Handle, c.Teams, c.Participates = row.UserID, row.Handle, row.Teams, row.Participates
	c.CredentialID, c.Session, c.Scopes = row.CredentialID, row.Kind == "session", row.Scopes
	if c.Session {
		c.Scopes = []string{auth.ScopeRead, auth.ScopeSubmit, auth.ScopeAdmin}
	}
	if slices.Contains(c.Scopes, auth.ScopeAdmin) {
		c.Admin, c.Administers = row.Admin, row.Administers
	}
}

// SessionCookie returns the cookie that keeps a browser signed in. With an
// empty token it signs the browser out.
func SessionCookie(ctx context.Context, token string, expires time.Time) *http.Cookie {
	cookie := &http.Cookie{
		Name: client.SessionCookie, Value: token, Path: "/", Expires: expires,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(auth.From(ctx).BaseURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

// Audit adds a line to the audit log in the transaction of the write that it
// records. The actor is the caller in ctx, or else the server. An action reads
// like "board.enable". Season may be [uuid.Nil], and detail nil.
func Audit(ctx context.Context, tx pgx.Tx, action string, season uuid.UUID, target string, detail any) error {
	return auditlog.Write(ctx, tx, auth.From(ctx).UserID, action, season, target, detail)
}
