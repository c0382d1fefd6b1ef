package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/web/db"
)

// The scopes of an API token. Every token reads what its user may as a
// competitor, and a session has all three.
const (
	ScopeRead   = "read"
	ScopeSubmit = "submit"
	ScopeAdmin  = "admin"
)

// A Caller is whoever made a request. The zero Caller is anonymous.
//
// Its powers are those of the credential: with a token that lacks the admin
// scope, an admin is a competitor like any other.
type Caller struct {
	UserID uuid.UUID
	Handle string
	// Admin may do anything, in any season.
	Admin bool
	// Teams are those that the caller has joined.
	Teams []uuid.UUID
	// Administers and Participates hold ids of seasons.
	Administers, Participates []uuid.UUID
	Scopes                    []string
	// CredentialID is the session or token in use, and Session says which.
	CredentialID uuid.UUID
	Session      bool

	// Addr is the client's address, seen through any trusted proxies.
	Addr netip.Addr
	// BaseURL is where users reach the server, such as "https://ladder.example".
	BaseURL string
	// UserAgent is the request's header.
	UserAgent string

	// refused is where a credential came that is not, or no longer, good.
	refused source
}

type source int

const (
	nowhere source = iota
	inCookie
	inHeader
)

type callerKey struct{}

// From returns the caller of the request that ctx belongs to.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// As returns a context in which [From] gives caller.
func As(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// SignedIn reports whether the caller is anyone.
func (c Caller) SignedIn() bool { return c.UserID != uuid.Nil }

// Owners returns the caller's id and those of their teams; none if anonymous.
func (c Caller) Owners() []uuid.UUID {
	if !c.SignedIn() {
		return []uuid.UUID{}
	}
	return append([]uuid.UUID{c.UserID}, c.Teams...)
}

// Owns reports whether owner is the caller or one of their teams.
func (c Caller) Owns(owner uuid.UUID) bool { return slices.Contains(c.Owners(), owner) }

// AdminOf reports whether the caller administers a season, or the whole server.
func (c Caller) AdminOf(season uuid.UUID) bool {
	return c.Admin || slices.Contains(c.Administers, season)
}

// Sees reports whether a season with the given visibility exists for the caller.
func (c Caller) Sees(season uuid.UUID, visibility string) bool {
	return visibility == "public" || c.AdminOf(season) || slices.Contains(c.Participates, season)
}

// Seasons returns the seasons that the caller sees even if private. An admin sees all.
func (c Caller) Seasons() []uuid.UUID {
	return append(append([]uuid.UUID{}, c.Administers...), c.Participates...)
}

// HashSecret returns what the database keeps of a session, a token or a link.
// The secrets are random, so a fast hash is enough.
func HashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// credential returns the secret that a request carries, and where.
func credential(r *http.Request) (string, source) {
	// Other schemes belong to a proxy in front, which may ask for its own password.
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret), inHeader
	}
	if cookie, err := r.Cookie(client.SessionCookie); err == nil && cookie.Value != "" {
		return cookie.Value, inCookie
	}
	return "", nowhere
}

// Authenticate returns the caller of ctx as the holder of a session or a token,
// for a socket that sends it in a message. With a bad secret they are anonymous.
func (a *API) Authenticate(ctx context.Context, secret string) (Caller, error) {
	return a.authenticate(ctx, secret, inHeader)
}

func (a *API) authenticate(ctx context.Context, secret string, from source) (Caller, error) {
	visit := From(ctx)
	c := Caller{Addr: visit.Addr, BaseURL: visit.BaseURL, UserAgent: visit.UserAgent}
	if from == nowhere {
		return c, nil
	}
	queries := db.New(a.DB)
	row, err := queries.Authenticate(ctx, HashSecret(secret))
	if errors.Is(err, pgx.ErrNoRows) {
		c.refused = from
		return c, nil
	}
	if err != nil {
		return c, err
	}
	c.UserID, c.Handle, c.Teams, c.Participates = row.UserID, row.Handle, row.Teams, row.Participates
	c.CredentialID, c.Session, c.Scopes = row.CredentialID, row.Kind == "session", row.Scopes
	if c.Session {
		c.Scopes = []string{ScopeRead, ScopeSubmit, ScopeAdmin}
	}
	if slices.Contains(c.Scopes, ScopeAdmin) {
		c.Admin, c.Administers = row.Role == "admin", row.Administers
	}
	if row.Stale {
		err = queries.TouchCredential(ctx, row.CredentialID)
	}
	return c, err
}

// SessionCookie returns the cookie that keeps a browser signed in. With an
// empty token it signs the browser out.
func SessionCookie(ctx context.Context, token string, expires time.Time) *http.Cookie {
	cookie := &http.Cookie{
		Name: client.SessionCookie, Value: token, Path: "/", Expires: expires,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(From(ctx).BaseURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
