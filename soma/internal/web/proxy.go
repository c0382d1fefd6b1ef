package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// origin returns the client's address and the server's URL as the client knows it.
func (a *API) origin(r *http.Request) (addr netip.Addr, base string) {
	addr = parseAddr(r.RemoteAddr)
	scheme := "http"
	if r.TLS != nil || a.trusts(addr) && r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	base = scheme + "://" + r.Host
	if u := a.config.PublicURL; u != nil {
		base = u.Scheme + "://" + u.Host
	}

	// Each proxy appends whom it heard from. Whatever stands left of the last
	// address that is not a proxy of ours is the client's own say.
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		from := parseAddr(strings.TrimSpace(hop))
		if !a.trusts(addr) || !from.IsValid() {
			break
		}
		addr = from
	}
	return addr, base
}

func (a *API) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(a.config.TrustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(addr) })
}

// parseAddr reads an address with or without a port. It is invalid if text is neither.
func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}

// Network names the client for limits: its IPv4 address, or its IPv6 /64, all
// of which one household holds.
func (c Caller) Network() string {
	if c.Addr.Is6() {
		return netip.PrefixFrom(c.Addr, 64).Masked().String()
	}
	return c.Addr.String()
}
