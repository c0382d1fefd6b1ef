// Package throttle tells an HTTP server's clients apart and limits their rates.
package throttle

import (
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// A Rate allows Burst requests at once, and PerSecond from then on. The zero Rate is no limit.
type Rate struct {
	PerSecond float64 `toml:"per_second"`
	Burst     int     `toml:"burst"`
}

func (r Rate) String() string {
	return fmt.Sprintf("%g requests a second, after a burst of %d", r.PerSecond, r.Burst)
}

// maxBuckets bounds memory. The least recently seen client starts afresh.
const maxBuckets = 100_000

// Buckets count requests by key, within one process.
type Buckets struct {
	byKey *lru.Cache[string, *rate.Limiter]
}

func NewBuckets() Buckets {
	byKey, _ := lru.New[string, *rate.Limiter](maxBuckets) // It fails only for a size below 1.
	return Buckets{byKey}
}

// Take charges one request to a key. If there is no room, it says how soon there will be.
func (b Buckets) Take(key string, r Rate) (wait time.Duration, ok bool) {
	if r.PerSecond == 0 {
		return 0, true
	}
	bucket, found := b.byKey.Get(key)
	if !found {
		bucket = rate.NewLimiter(rate.Limit(r.PerSecond), r.Burst)
		if first, raced, _ := b.byKey.PeekOrAdd(key, bucket); raced {
			bucket = first
		}
	}
	if bucket.Allow() {
		return 0, true
	}
	return time.Duration((1 - bucket.Tokens()) / r.PerSecond * float64(time.Second)), false
}
