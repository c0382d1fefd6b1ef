package throttle

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies may say, in X-Forwarded-For, whose request they pass on.
type Proxies []netip.Prefix

// ParseProxies reads a trusted_proxies setting: addresses and networks.
func ParseProxies(texts []string) (Proxies, error) {
	var proxies Proxies
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if addr, err := netip.ParseAddr(text); err == nil {
			text = fmt.Sprintf("%s/%d", addr, addr.BitLen())
		}
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("trusted_proxies: %q is neither an address nor a network such as 10.0.0.0/8", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

// Sent reports whether a request's connection is from one of the proxies.
func (p Proxies) Sent(r *http.Request) bool { return p.contain(parseAddr(r.RemoteAddr)) }

// Client returns the address that a request began at.
func (p Proxies) Client(r *http.Request) netip.Addr {
	addr := parseAddr(r.RemoteAddr)
	// Each proxy appends whom it heard from. Whatever stands left of the last
	// address that is not a proxy of ours is the client's own say.
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		from := parseAddr(strings.TrimSpace(hop))
		if !p.contain(addr) || !from.IsValid() {
			break
		}
		addr = from
	}
	return addr
}

func (p Proxies) contain(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// parseAddr reads an address with or without a port. It is invalid if text is neither.
func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}

// Network names a client for limits: its IPv4 address, or its IPv6 /64, all of
// which one household holds.
func Network(addr netip.Addr) string {
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}
