package client

import (
	"context"
	"net/http"
	"time"
)

// SessionCookie names the cookie in which a browser keeps a [SignedIn] token.
const SessionCookie = "rung_session"

// A User is an account, as its holder and the admins see it.
type User struct {
	UserID      string    `json:"user_id"`
	Handle      string    `json:"handle"`
	DisplayName string    `json:"display_name"`
	Role        string    `json:"role" enum:"competitor,admin"`
	Providers   []string  `json:"providers" doc:"Its ways to sign in: password, and the providers that are linked."`
	Teams       []string  `json:"teams"`
	Administers []string  `json:"administers" doc:"The seasons of which it is an admin, as game/slug."`
	Suspended   bool      `json:"suspended"`
	CreatedAt   time.Time `json:"created_at"`
}

// A Profile is what anyone may see of a user or a team.
type Profile struct {
	Handle      string    `json:"handle"`
	DisplayName string    `json:"display_name"`
	Role        string    `json:"role" enum:"competitor,admin,team,baseline"`
	Members     []string  `json:"members,omitempty" doc:"Of a team."`
	CreatedAt   time.Time `json:"created_at"`
	Models      []Model   `json:"models"`
}

// Credentials are a handle and its password.
type Credentials struct {
	Handle   string `json:"handle" maxLength:"100"`
	Password string `json:"password" maxLength:"1000"`
}

// A NewUser asks for an account.
type NewUser struct {
	Credentials
	DisplayName string `json:"display_name,omitempty" maxLength:"100"`
}

// A Redemption uses the token of an invitation or a reset link to set a password.
type Redemption struct {
	Token    string `json:"token" maxLength:"200"`
	Password string `json:"password" maxLength:"1000"`
}

// A LinkToken is the token of an invitation or a reset link.
type LinkToken struct {
	Token string `json:"token" maxLength:"200"`
}

// A Link lets whoever holds it set an account's password, once.
type Link struct {
	Handle     string    `json:"handle"`
	Kind       string    `json:"kind" enum:"invitation,reset"`
	URL        string    `json:"url,omitempty" doc:"Shown only when it is made."`
	ExpiresAt  time.Time `json:"expires_at"`
	Season     string    `json:"season,omitempty" doc:"As game/slug, for an invitation from a class list. An existing account may accept such a link."`
	SeasonName string    `json:"season_name,omitempty"`
	ListedName string    `json:"listed_name,omitempty" doc:"Whom the list names."`
}

// SignedIn is a new session. Its token works as a Bearer token and as [SessionCookie].
type SignedIn struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
	User      User      `json:"user"`
}

// AuthProviders are the server's ways to sign in.
type AuthProviders struct {
	SignUp    bool       `json:"sign_up" doc:"Whether anyone may make an account."`
	Providers []Provider `json:"providers" doc:"Besides passwords."`
}

// A Provider is GitHub or an OpenID Connect issuer.
type Provider struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	URL   string `json:"url" doc:"Send the browser here; add ?next=/path to say where it ends. A signed-in user links the provider."`
}

// A ProfileChange changes the caller's own account.
type ProfileChange struct {
	DisplayName *string `json:"display_name,omitempty" maxLength:"100"`
}

// A PasswordChange sets the caller's password and ends their other sessions.
type PasswordChange struct {
	Current  string `json:"current,omitempty" maxLength:"1000" doc:"Needed if there is one."`
	Password string `json:"password" maxLength:"1000"`
}

// A Session is one sign-in.
type Session struct {
	SessionID  string    `json:"session_id"`
	UserAgent  string    `json:"user_agent"`
	Current    bool      `json:"current"`
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// A SessionList holds the caller's live sessions.
type SessionList struct {
	Sessions []Session `json:"sessions"`
}

// A NewToken asks for an API token.
type NewToken struct {
	Name   string   `json:"name" minLength:"1" maxLength:"100"`
	Scopes []string `json:"scopes" minItems:"1" maxItems:"3" enum:"read,submit,admin" doc:"Every token can read what its user can as a competitor. submit changes entries and teams; admin uses the user's powers as an admin."`
	Days   int      `json:"days,omitempty" minimum:"1" maximum:"366" doc:"Default 90."`
}

// A Token is an API token, or an access key to the Arcade. The server keeps only its hash.
type Token struct {
	TokenID    string     `json:"token_id"`
	Kind       string     `json:"kind" enum:"token,access_key" doc:"An access key works only in the Arcade, and has its scopes."`
	Name       string     `json:"name"`
	Scopes     []string   `json:"scopes"`
	Token      string     `json:"token,omitempty" doc:"Shown only when it is made."`
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
	ExpiresAt  time.Time  `json:"expires_at"`
}

// A TokenList holds the caller's live tokens.
type TokenList struct {
	Tokens []Token `json:"tokens"`
}

// A Team owns entries that any of its members may change.
type Team struct {
	Handle      string   `json:"handle"`
	DisplayName string   `json:"display_name"`
	Members     []string `json:"members"`
	Invited     []string `json:"invited" doc:"Asked to join, and yet to accept."`
	Fixed       bool     `json:"fixed,omitempty" doc:"A season's organiser made it, and only its admins can change it."`
}

// A NewTeam asks for a team with the caller in it.
type NewTeam struct {
	Handle      string `json:"handle,omitempty" maxLength:"100" doc:"Its address. Absent means that it is derived from the name."`
	DisplayName string `json:"display_name,omitempty" maxLength:"100"`
}

// A TeamList holds the teams that the caller is in or is invited to.
type TeamList struct {
	Teams []Team `json:"teams"`
}

// AuthProviders lists the ways to sign in.
func (c *Client) AuthProviders(ctx context.Context) (AuthProviders, error) {
	return get[AuthProviders](ctx, c, path("/auth-providers"))
}

// SignUp makes an account and signs it in.
func (c *Client) SignUp(ctx context.Context, user NewUser) (SignedIn, error) {
	return call[SignedIn](ctx, c, http.MethodPost, path("/users"), user)
}

// SignIn starts a session.
func (c *Client) SignIn(ctx context.Context, handle, password string) (SignedIn, error) {
	return call[SignedIn](ctx, c, http.MethodPost, path("/sessions"), Credentials{handle, password})
}

// SignOut revokes the session or token with which the client calls.
func (c *Client) SignOut(ctx context.Context) error {
	return c.send(ctx, http.MethodDelete, path("/session"), nil)
}

// InspectLink says whose invitation or reset link a token is, without using it up.
func (c *Client) InspectLink(ctx context.Context, token string) (Link, error) {
	return call[Link](ctx, c, http.MethodPost, path("/links/inspect"), LinkToken{token})
}

// RedeemLink sets a password with an invitation or a reset link, and signs in.
func (c *Client) RedeemLink(ctx context.Context, token, password string) (SignedIn, error) {
	return call[SignedIn](ctx, c, http.MethodPost, path("/links/redeem"), Redemption{token, password})
}

// AcceptLink gives the caller's own account the place in a season that an invitation holds.
func (c *Client) AcceptLink(ctx context.Context, token string) (Link, error) {
	return call[Link](ctx, c, http.MethodPost, path("/links/accept"), LinkToken{token})
}

// Me returns the caller's account.
func (c *Client) Me(ctx context.Context) (User, error) {
	return get[User](ctx, c, path("/me"))
}

// ChangeMe changes the caller's account.
func (c *Client) ChangeMe(ctx context.Context, change ProfileChange) (User, error) {
	return call[User](ctx, c, http.MethodPatch, path("/me"), change)
}

// ChangePassword sets the caller's password.
func (c *Client) ChangePassword(ctx context.Context, change PasswordChange) error {
	return c.send(ctx, http.MethodPut, path("/me/password"), change)
}

// DeleteMe deletes the caller's account. Its results stay, under no name.
func (c *Client) DeleteMe(ctx context.Context) error {
	return c.send(ctx, http.MethodDelete, path("/me"), nil)
}

// Profile returns the public page of a user or a team.
func (c *Client) Profile(ctx context.Context, handle string) (Profile, error) {
	return get[Profile](ctx, c, path("/profiles/%s", handle))
}

// Sessions lists the caller's sessions.
func (c *Client) Sessions(ctx context.Context) ([]Session, error) {
	list, err := get[SessionList](ctx, c, path("/sessions"))
	return list.Sessions, err
}

// RevokeSession ends one of the caller's sessions.
func (c *Client) RevokeSession(ctx context.Context, id string) error {
	return c.send(ctx, http.MethodDelete, path("/sessions/%s", id), nil)
}

// Tokens lists the caller's API tokens.
func (c *Client) Tokens(ctx context.Context) ([]Token, error) {
	list, err := get[TokenList](ctx, c, path("/tokens"))
	return list.Tokens, err
}

// CreateToken makes an API token. It takes a session, so that no token can outlive itself.
func (c *Client) CreateToken(ctx context.Context, token NewToken) (Token, error) {
	return call[Token](ctx, c, http.MethodPost, path("/tokens"), token)
}

// RevokeToken ends one of the caller's API tokens.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	return c.send(ctx, http.MethodDelete, path("/tokens/%s", id), nil)
}

// Teams lists the caller's teams and invitations to teams.
func (c *Client) Teams(ctx context.Context) ([]Team, error) {
	list, err := get[TeamList](ctx, c, path("/teams"))
	return list.Teams, err
}

// CreateTeam makes a team with the caller in it.
func (c *Client) CreateTeam(ctx context.Context, team NewTeam) (Team, error) {
	return call[Team](ctx, c, http.MethodPost, path("/teams"), team)
}

// AddMember invites a user to the caller's team. Given the caller's own handle,
// it accepts an invitation. An admin adds at once.
func (c *Client) AddMember(ctx context.Context, team, handle string) (Team, error) {
	return call[Team](ctx, c, http.MethodPut, path("/teams/%s/members/%s", team, handle), nil)
}

// RemoveMember leaves a team or takes back an invitation. An admin may remove anyone.
func (c *Client) RemoveMember(ctx context.Context, team, handle string) error {
	return c.send(ctx, http.MethodDelete, path("/teams/%s/members/%s", team, handle), nil)
}
