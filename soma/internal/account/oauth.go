package account

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	// flowCookie ties a callback to the browser that set out, on whichever server it lands.
	flowCookie      = "rung_sign_in"
	flowSeconds     = 10 * 60
	providerTimeout = 15 * time.Second
)

func (s *Service) listProviders(context.Context, *route.None) (client.AuthProviders, error) {
	list := client.AuthProviders{SignUp: s.config.SignUp == signUpOpen, Providers: []client.Provider{}}
	for _, name := range slices.Sorted(maps.Keys(s.providers)) {
		list.Providers = append(list.Providers, client.Provider{Name: name, Label: s.providers[name].Label, URL: "/v1/auth/" + name})
	}
	return list, nil
}

type redirect struct {
	Location string   `header:"Location"`
	Cookies  []string `header:"Set-Cookie"`
}

func keepFlow(ctx context.Context, p provider, flow url.Values, seconds int) string {
	return (&http.Cookie{
		Name: flowCookie, Value: flow.Encode(), Path: "/v1/auth/" + p.Name, MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(auth.From(ctx).BaseURL, "https:"),
	}).String()
}

// localPath matches a path on this server. Browsers read a backslash as a slash, and drop tabs.
var localPath = regexp.MustCompile(`^/[!-.0-\[\]-~][!-\[\]-~]*$`)

type startInput struct {
	Provider string `path:"provider" maxLength:"100"`
	Next     string `query:"next" maxLength:"500" doc:"The path at which the browser ends."`
}

func (s *Service) startFlow(ctx context.Context, in *startInput) (*redirect, error) {
	p, known := s.providers[in.Provider]
	if !known {
		return nil, refusal.Unknown("provider")
	}
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	caller := auth.From(ctx)
	talk, err := p.open(ctx, caller.BaseURL)
	if err != nil {
		return s.failFlow(ctx, p, err), nil
	}
	flow := url.Values{
		"state": {rand.Text()}, "nonce": {rand.Text()}, "verifier": {oauth2.GenerateVerifier()},
		"user": {caller.UserID.String()}, "next": {in.Next},
	}
	return &redirect{
		Location: talk.AuthCodeURL(flow.Get("state"), oauth2.S256ChallengeOption(flow.Get("verifier")), oidc.Nonce(flow.Get("nonce"))),
		Cookies:  []string{keepFlow(ctx, p, flow, flowSeconds)},
	}, nil
}

// failFlow sends the browser to the sign-in page, which words the code.
func (s *Service) failFlow(ctx context.Context, p provider, err error) *redirect {
	code := "provider_failed"
	if refused, ok := refusal.As(err); ok {
		code = refused.Code
	} else {
		s.api.Log.WarnContext(ctx, "a sign-in failed", "provider", p.Name, "error", err)
	}
	return &redirect{Location: "/signin?error=" + code, Cookies: []string{keepFlow(ctx, p, nil, -1)}}
}

type finishInput struct {
	Provider string `path:"provider" maxLength:"100"`
	Code     string `query:"code" maxLength:"4000"`
	State    string `query:"state" maxLength:"100"`
	Flow     string `cookie:"rung_sign_in" maxLength:"4000"`
}

func (s *Service) finishFlow(ctx context.Context, in *finishInput) (*redirect, error) {
	p, known := s.providers[in.Provider]
	if !known {
		return nil, refusal.Unknown("provider")
	}
	flow, _ := url.ParseQuery(in.Flow) // A damaged one has no state.
	who, err := identify(ctx, p, in, flow)
	if err != nil {
		return s.failFlow(ctx, p, err), nil
	}
	session, err := s.enter(ctx, func(t txn) (db.User, error) { return s.accountFor(ctx, t, p, who) })
	if err != nil {
		return s.failFlow(ctx, p, err), nil
	}
	next := flow.Get("next")
	if !localPath.MatchString(next) {
		next = "/"
	}
	return &redirect{Location: next, Cookies: []string{session.Cookie.String(), keepFlow(ctx, p, nil, -1)}}, nil
}

func identify(ctx context.Context, p provider, in *finishInput, flow url.Values) (identity, error) {
	caller := auth.From(ctx)
	switch {
	case in.State == "" || in.State != flow.Get("state") || flow.Get("user") != caller.UserID.String():
		return identity{}, refusal.Malformed.New("state_mismatch", "this browser did not start that sign-in")
	case in.Code == "":
		return identity{}, refusal.Forbidden.New("access_denied", "the provider did not agree")
	}
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	talk, err := p.open(ctx, caller.BaseURL)
	if err != nil {
		return identity{}, err
	}
	token, err := talk.Exchange(ctx, in.Code, oauth2.VerifierOption(flow.Get("verifier")))
	if err != nil {
		return identity{}, err
	}
	return talk.identify(ctx, token, flow.Get("nonce"))
}

// accountFor returns the account of an identity: the one that it is linked to,
// else the one that is signed in, else a new one. A like name never joins two.
func (s *Service) accountFor(ctx context.Context, t txn, p provider, who identity) (user db.User, err error) {
	caller := auth.From(ctx)
	linked, err := t.IdentityUser(ctx, p.Issuer, who.subject)
	role := roleCompetitor
	if slices.Contains(p.Admins, who.subject) {
		role = roleAdmin
	}
	switch {
	case err == nil && caller.Session && linked != caller.UserID:
		return user, refusal.Conflict.New("identity_taken", "another account signs in that way")
	case err == nil:
		return t.UserByID(ctx, linked)
	case !errors.Is(err, pgx.ErrNoRows):
	case caller.Session:
		user, err = t.UserByID(ctx, caller.UserID)
	case s.config.SignUp == signUpClosed && role != roleAdmin:
		err = errSignUpClosed()
	default:
		user, err = t.createNear(ctx, db.CreateUserParams{Handle: handleFrom(who.login, "user"), Role: role, DisplayName: who.name})
	}
	if err != nil {
		return user, err
	}
	if role == roleAdmin && user.ID != caller.UserID {
		if err := t.audit(ctx, "user.change", user.Handle, auditlog.Changed(nil, client.UserChange{Role: role})); err != nil {
			return user, err
		}
	}
	return user, t.LinkIdentity(ctx, p.Issuer, who.subject, p.Name, user.ID)
}
