package web

import (
	"context"
	"net/http"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/throttle"
)

// Rates are kept by each process for itself. Those who are signed in count by
// account, so that a class behind one address does not share a limit.
type Rates struct {
	Anonymous     throttle.Rate // for each address
	Reads, Writes throttle.Rate // for each user
}

// admit finds out who calls, and whether they may call now.
func (a *API) admit(r *http.Request) (context.Context, error) {
	visit := auth.Caller{Addr: a.config.TrustedProxies.Client(r), BaseURL: a.base(r), UserAgent: r.UserAgent()}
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
	if u := a.config.PublicURL; u != nil {
		return u.Scheme + "://" + u.Host
	}
	if r.TLS != nil || a.config.TrustedProxies.Sent(r) && r.Header.Get("X-Forwarded-Proto") == "https" {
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
	rates := a.config.Rates
	switch {
	case c.Admin:
		return nil
	case !c.SignedIn():
		return a.Limit("address "+c.Network(), rates.Anonymous)
	case method == http.MethodGet || method == http.MethodHead:
		return a.Limit("read "+c.UserID.String(), rates.Reads)
	}
	return a.Limit("write "+c.UserID.String(), rates.Writes)
}
