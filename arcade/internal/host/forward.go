package host

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
)

// forwardedHeader marks a request that one node has passed to another, which will not pass it on.
const forwardedHeader = "Rung-Forwarded"

func forwarded(r *http.Request) bool { return r.Header.Get(forwardedHeader) != "" }

func errOwnerAway() error {
	return arcade.Refuse(503, "SERVICE_UNAVAILABLE", "The node that owns this match cannot be reached. Another will take over; try again.")
}

// forward returns the error that passes a call to the node that owns its match, which checks the caller again.
func (s *Server) forward(c *route.Call, node string) error {
	target, err := url.Parse(node)
	if err != nil || forwarded(c.Request) {
		return errOwnerAway()
	}
	caller := auth.From(c.Context())
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(target)
			p.Out.Host, p.Out.Body, p.Out.ContentLength = c.Host, io.NopCloser(bytes.NewReader(c.Sent)), int64(len(c.Sent))
			p.Out.Header.Set(forwardedHeader, "1")
			p.Out.Header.Set("X-Forwarded-For", caller.Addr.String())
			p.Out.Header.Set("X-Forwarded-Proto", strings.Split(caller.BaseURL, ":")[0])
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			s.frame.Routes.Refuse(w, c.Request, errOwnerAway())
		},
	}
	return route.Instead(func(w http.ResponseWriter, r *http.Request) {
		clear(w.Header())
		proxy.ServeHTTP(w, r)
	})
}
