package host_test

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
)

func TestTokens(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		must(0, json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: public}}}))
	}))
	defer issuer.Close()
	v := open(t, func(c *config.File) {
		c.Arcade.LocalActors, c.Arcade.JWTIssuer, c.Arcade.JWKSURL, c.Arcade.JWTAudience = false, issuer.URL, issuer.URL, "rung"
	})
	ctx := t.Context()
	holding := func(token string) *client.Arcade {
		return client.NewArcade(v.URL+"/arcade", client.Options{Token: token})
	}
	unknown, denied := refused(t, 401, "AUTHENTICATION_REQUIRED"), refused(t, 403, "AUTHORIZATION_DENIED")
	unknown(v.as("ann").Me(ctx))

	ann := v.User(t, "ann").Arcade()
	key := must(ann.CreateKey(ctx, arcade.NewAccessKey{Name: "bot", Scopes: []string{arcade.ScopeProjectsRead}}))
	if must(holding(key.Token).Me(ctx)).ID != must(ann.Me(ctx)).ID || len(must(holding(key.Token).Projects(ctx))) != 1 || must(ann.Keys(ctx))[0].Token != "" {
		t.Error("a key does not stand for its account, or is shown twice")
	}
	denied(holding(key.Token).CreateProject(ctx, nil))
	denied(holding(key.Token).Keys(ctx))
	denied(ann.CreateKey(ctx, arcade.NewAccessKey{Name: "bot", Scopes: []string{arcade.ScopeKeys}}))
	must(v.DB.Pool.Exec(ctx, "UPDATE users SET suspended_at = now() WHERE handle = 'ann'"))
	unknown(holding(key.Token).Me(ctx))
	must(v.DB.Pool.Exec(ctx, "UPDATE users SET suspended_at = NULL"))
	must(0, ann.RevokeKey(ctx, key.ID))
	unknown(holding(key.Token).Me(ctx))

	issue := func(audience string, life time.Duration) *client.Arcade {
		claims := jwt.Claims{Issuer: issuer.URL, Subject: "agent-7", Audience: jwt.Audience{audience}, Expiry: jwt.NewNumericDate(time.Now().Add(life))}
		signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: private}, nil))
		return holding(must(jwt.Signed(signer).Claims(claims).Claims(map[string]any{"scope": "openid matches:play"}).Serialize()))
	}
	if me := must(issue("rung", time.Hour).Me(ctx)); me.ID != "jwt:agent-7" || len(me.Scopes) != 1 {
		t.Errorf("the JWT stands for %+v", me)
	}
	unknown(issue("another", time.Hour).Me(ctx))
	unknown(issue("rung", -time.Hour).Me(ctx))
}
