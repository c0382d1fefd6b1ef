package throttle

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/realclientip/realclientip-go"
)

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
