package web

import (
	"net/http"
	"time"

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

// Limit charges one request to a key's bucket, and returns a 429 if it is empty.
func (a *API) Limit(key string, r throttle.Rate) error {
	if wait, ok := a.buckets.Take(key, r); !ok {
		return refusal.TooMany.Until(time.Now().Add(wait), "rate_limited", "over %v", r)
	}
	return nil
}
