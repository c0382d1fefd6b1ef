package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/rung-ladder/rung/internal/config"
)

// A provider is GitHub or an OpenID Connect issuer, with the defaults of its settings filled in.
type provider struct {
	config.Provider
	Name   string
	GitHub bool
}

// gitHubURL is the issuer of a GitHub provider that names no other.
const gitHubURL = "https://github.com"

var providerName = regexp.MustCompile(`^[a-z0-9-]{1,40}$`)

func providerOf(name string, settings config.Provider) (provider, error) {
	kind := strings.ToLower(settings.Kind)
	p := provider{settings, name, kind == "github" || kind == "" && name == "github"}
	if p.GitHub {
		p.Label, p.Issuer = cmp.Or(p.Label, "GitHub"), cmp.Or(p.Issuer, gitHubURL)
	}
	p.Label = cmp.Or(p.Label, name)
	issuer, err := url.Parse(p.Issuer)
	switch {
	case !providerName.MatchString(name) || name == "password":
		return p, errors.New(`a name has lower-case letters, digits and hyphens, and is not "password"`)
	case !p.GitHub && kind != "" && kind != "oidc":
		return p, fmt.Errorf("kind %q is not github or oidc", p.Kind)
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && issuer.Scheme != "http":
		return p, fmt.Errorf("issuer %q should look like https://id.example", p.Issuer)
	case p.ClientID == "":
		return p, errors.New("client_id is missing")
	case p.ClientSecret == "" && p.ClientSecretEnv != "":
		return p, fmt.Errorf("the environment variable %s is not set", p.ClientSecretEnv)
	case p.ClientSecret == "":
		return p, errors.New("client_secret is missing")
	}
	return p, nil
}

// An identity is whom a provider vouches for. Only the subject is stable.
type identity struct{ subject, login, name string }

// A conversation is one sign-in's dealings with a provider.
type conversation struct {
	oauth2.Config
	identify func(ctx context.Context, token *oauth2.Token, nonce string) (identity, error)
}

// open asks an OpenID issuer for its endpoints each time, so a server starts
// while its issuer is down, and follows a change of keys.
func (p provider) open(ctx context.Context, baseURL string) (*conversation, error) {
	c := &conversation{Config: oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: baseURL + "/v1/auth/" + p.Name + "/callback",
	}}
	if p.GitHub {
		site := strings.TrimRight(p.Issuer, "/")
		c.Endpoint = oauth2.Endpoint{
			AuthURL: site + "/login/oauth/authorize", TokenURL: site + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
		}
		api := site + "/api/v3"
		if site == gitHubURL {
			api = "https://api.github.com"
		}
		c.identify = func(ctx context.Context, token *oauth2.Token, _ string) (identity, error) {
			return gitHubUser(ctx, c.Client(ctx, token), api)
		}
		return c, nil
	}
	issuer, err := oidc.NewProvider(ctx, p.Issuer)
	if err != nil {
		return nil, err
	}
	c.Endpoint, c.Scopes = issuer.Endpoint(), []string{oidc.ScopeOpenID, "profile"}
	c.identify = func(ctx context.Context, token *oauth2.Token, nonce string) (identity, error) {
		return openIDUser(ctx, issuer.VerifierContext(ctx, &oidc.Config{ClientID: p.ClientID}), token, nonce)
	}
	return c, nil
}

func gitHubUser(ctx context.Context, signedIn *http.Client, api string) (identity, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, api+"/user", nil)
	if err != nil {
		return identity{}, err
	}
	resp, err := signedIn.Do(req)
	if err != nil {
		return identity{}, err
	}
	defer resp.Body.Close()
	var user struct {
		ID          int64
		Login, Name string
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&user); err != nil || user.ID == 0 {
		return identity{}, fmt.Errorf("%s answered %s, with no user", req.URL, resp.Status)
	}
	return identity{strconv.FormatInt(user.ID, 10), user.Login, user.Name}, nil
}

func openIDUser(ctx context.Context, verifier *oidc.IDTokenVerifier, token *oauth2.Token, nonce string) (identity, error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := verifier.Verify(ctx, raw)
	if err != nil {
		return identity{}, err
	}
	if id.Nonce != nonce || id.Subject == "" {
		return identity{}, errors.New("the ID token is not for this sign-in")
	}
	var claims struct {
		Username string `json:"preferred_username"`
		Name     string `json:"name"`
	}
	err = id.Claims(&claims)
	login, _, _ := strings.Cut(cmp.Or(claims.Username, claims.Name), "@") // Some issuers put the mail address here.
	return identity{id.Subject, login, claims.Name}, err
}
