package throttle

import (
	"net/http"
	"testing"
)

func TestTheClientBehindProxies(t *testing.T) {
	proxies, err := ParseProxies([]string{" 10.0.0.0/8", "2001:db8::1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		why, peer string
		hops      []string
		want      string
	}{
		{"a stranger's header is not believed", "192.0.2.1:9", []string{"198.51.100.1"}, "192.0.2.1"},
		{"a proxy's own request", "10.0.0.1:9", nil, "10.0.0.1"},
		{"one proxy", "10.0.0.1:9", []string{"198.51.100.1"}, "198.51.100.1"},
		{"the client's own say", "10.0.0.1:9", []string{"203.0.113.9, 198.51.100.1"}, "198.51.100.1"},
		{"two proxies, two headers", "10.0.0.1:9", []string{"198.51.100.1:443", "10.0.0.2"}, "198.51.100.1"},
		{"a client inside the trusted network", "10.0.0.1:9", []string{"10.7.7.7, 10.0.0.2"}, "10.7.7.7"},
		{"nothing left of what is no address", "10.0.0.1:9", []string{"198.51.100.1, unknown, 10.0.0.2"}, "10.0.0.2"},
		{"nor of the unspecified address", "10.0.0.1:9", []string{"198.51.100.1, 0.0.0.0"}, "10.0.0.1"},
		{"IPv6, with a zone", "[2001:db8::1]:9", []string{"fe80::2%eth0"}, "fe80::2"},
		{"IPv4 written as IPv6", "[::ffff:10.0.0.1]:9", []string{"::ffff:198.51.100.1"}, "198.51.100.1"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{forwardedFor: c.hops}}
		if got := proxies.Client(r).String(); got != c.want {
			t.Errorf("%s: got %s, want %s", c.why, got, c.want)
		}
	}
	r := &http.Request{RemoteAddr: "10.0.0.1:9", Header: http.Header{forwardedFor: {"198.51.100.1"}}}
	if got := new(Proxies).Client(r).String(); got != "10.0.0.1" {
		t.Errorf("with no proxies: got %s", got)
	}
}

func TestAProxyIsAnAddressOrANetwork(t *testing.T) {
	for _, text := range []string{"", "proxy.example", "10.0.0.0/33", "10.0.0.1:80"} {
		if _, err := ParseProxies([]string{text}); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
