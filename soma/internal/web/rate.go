package web

import (
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// A Rate allows Burst requests at once, and PerSecond from then on. The zero Rate is no limit.
type Rate struct {
	PerSecond float64
	Burst     int
}

// Rates are kept by each process for itself. Those who are signed in count by
// account, so that a class behind one address does not share a limit.
type Rates struct {
	Anonymous     Rate // for each address
	Reads, Writes Rate // for each user
}

// maxBuckets bounds memory. The least recently seen client starts afresh.
const maxBuckets = 100_000

type limits struct {
	rates   Rates
	buckets *lru.Cache[string, *rate.Limiter]
}

func newLimits(rates Rates) *limits {
	buckets, _ := lru.New[string, *rate.Limiter](maxBuckets) // It fails only for a size below 1.
	return &limits{rates, buckets}
}

func (l *limits) charge(c Caller, method string) error {
	switch {
	case c.Admin:
		return nil
	case !c.SignedIn():
		return l.take("address "+c.Network(), l.rates.Anonymous)
	case method == http.MethodGet || method == http.MethodHead:
		return l.take("read "+c.UserID.String(), l.rates.Reads)
	}
	return l.take("write "+c.UserID.String(), l.rates.Writes)
}

func (l *limits) take(key string, r Rate) error {
	if r.PerSecond == 0 {
		return nil
	}
	bucket, found := l.buckets.Get(key)
	if !found {
		bucket = rate.NewLimiter(rate.Limit(r.PerSecond), r.Burst)
		if first, raced, _ := l.buckets.PeekOrAdd(key, bucket); raced {
			bucket = first
		}
	}
	if bucket.Allow() {
		return nil
	}
	wait := time.Duration((1 - bucket.Tokens()) / r.PerSecond * float64(time.Second))
	return RefuseUntil(time.Now().Add(wait), http.StatusTooManyRequests, "rate_limited",
		"over %g requests a second, after a burst of %d", r.PerSecond, r.Burst)
}

// Limit charges one request to a bucket of the handler's own, and returns a 429 if it is empty.
func (a *API) Limit(key string, r Rate) error { return a.limits.take(key, r) }
