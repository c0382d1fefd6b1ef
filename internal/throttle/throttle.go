// Package throttle tells an HTTP server's clients apart and limits their rates.
package throttle

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/realclientip/realclientip-go"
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

const forwardedFor = "X-Forwarded-For"

// Proxies may say, in X-Forwarded-For, whose request they pass on. The zero value trusts none.
type Proxies struct {
	networks []net.IPNet
	strategy realclientip.RightmostTrustedRangeStrategy
}

// ParseProxies reads a trusted_proxies setting: addresses and networks.
func ParseProxies(texts []string) (p Proxies, err error) {
	for _, text := range texts {
		network, err := realclientip.AddressesAndRangesToIPNets(strings.TrimSpace(text))
		if err != nil {
			return p, fmt.Errorf("trusted_proxies: %q is neither an address nor a network such as 10.0.0.0/8", text)
		}
		p.networks = append(p.networks, network...)
	}
	p.strategy, err = realclientip.NewRightmostTrustedRangeStrategy(forwardedFor, p.networks)
	return p, err
}

// Sent reports whether a request's connection is from one of the proxies.
func (p Proxies) Sent(r *http.Request) bool {
	peer := parseAddr(r.RemoteAddr).AsSlice()
	return slices.ContainsFunc(p.networks, func(network net.IPNet) bool { return network.Contains(peer) })
}

// Client returns the address that a request began at.
func (p Proxies) Client(r *http.Request) netip.Addr {
	addr := parseAddr(r.RemoteAddr)
	if !p.Sent(r) {
		return addr
	}
	if outside := p.strategy.ClientIP(r.Header, r.RemoteAddr); outside != "" {
		return parseAddr(outside)
	}
	// Every hop that can be read is inside the trusted networks, as a campus's own users
	// are. The library has no answer then, and they must not all count as the proxy.
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values(forwardedFor), ","), ",")) {
		from := parseAddr(strings.TrimSpace(hop))
		if !from.IsValid() || from.IsUnspecified() {
			break
		}
		addr = from
	}
	return addr
}

// parseAddr reads an address with or without a port. It is invalid if text is neither.
func parseAddr(text string) netip.Addr {
	parsed, _ := realclientip.ParseIPAddr(text)
	addr, _ := netip.AddrFromSlice(parsed.IP)
	return addr.Unmap()
}

// Network names a client for limits: its IPv4 address, or its IPv6 /64, all of
// which one household holds.
func Network(addr netip.Addr) string {
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}
