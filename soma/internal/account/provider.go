package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// A Provider is GitHub or an OpenID Connect issuer.
type Provider struct {
	Name, Label string
	GitHub      bool
	// Issuer is the OpenID issuer, or the address of GitHub's site.
	Issuer                 string
	ClientID, ClientSecret string
	// Admins are the subjects whose accounts start as admins.
	Admins []string
}

// GitHubURL is the issuer of a GitHub provider that names no other.
const GitHubURL = "https://github.com"

// An identity is whom a provider vouches for. Only the subject is stable.
type identity struct{ subject, login, name string }

// A conversation is one sign-in's dealings with a provider.
type conversation struct {
	oauth2.Config
	identify func(ctx context.Context, token *oauth2.Token, nonce string) (identity, error)
}

// open asks an OpenID issuer for its endpoints each time, so a server starts
// while its issuer is down, and follows a change of keys.
func (p Provider) open(ctx context.Context, baseURL string) (*conversation, error) {
	c := &conversation{Config: oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: baseURL + "/v1/auth/" + p.Name + "/callback",
	}}
	if p.GitHub {
		site := strings.TrimRight(p.Issuer, "/")
		c.Endpoint = oauth2.Endpoint{
			AuthURL: site + "/login/oauth/authorize", TokenURL: site + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
		}
		api := site + "/api/v3"
		if site == GitHubURL {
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
