package web

import (
	"net/http"
)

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
