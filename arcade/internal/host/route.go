package host

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
)

// An Op describes a route.
type Op struct {
	// Pattern is a method and a path under the prefix.
	Pattern, Summary string
	// Scope is what the caller's token needs, AnyScope, or "" if anyone may call.
	Scope string
	// Status defaults to 200.
	Status int
	// Header is keyHeader or revisionHeader, if the route needs one. Query lists its parameters.
	Header string
	Query  []string
	// Stores says that what the route makes counts toward the caller's storage quota.
	Stores bool
}

// AnyScope asks only that the caller be someone.
const AnyScope = "*"

// The headers that a route may need.
const keyHeader, revisionHeader = "Idempotency-Key", "If-Match"

// A Call is a request to a route.
type Call struct {
	*route.Call
	// Actor's ID is "" for a caller with no token.
	Actor arcade.Actor
	// key and revision hold the value of [Op.Header].
	key      string
	revision int
}

// Route adds a route, whose body is checked against In's schema. A handler that
// fails with a [*live.Elsewhere] has its request passed to that node.
func Route[In, Out any](s *Server, op Op, handle func(context.Context, *Call, In) (Out, error)) {
	general := route.Op{Pattern: op.Pattern, Summary: op.Summary, Status: op.Status, Guard: s.authorize(op.Scope)}
	s.describeRoute(op, route.AddCall(s.api, general, func(ctx context.Context, c *route.Call, in In) (out Out, err error) {
		c.Answer.Set("X-Request-Id", arcade.NewID("req"))
		call := &Call{Call: c, Actor: actorOf(ctx)}
		if op.Stores {
			err = s.frame.CheckQuota(ctx, call.Actor.ID, len(c.Sent))
		}
		if err == nil {
			err = call.readHeader(op.Header)
		}
		if err == nil {
			out, err = handle(ctx, call, in)
		}
		if elsewhere, ok := errors.AsType[*live.Elsewhere](err); ok {
			err = s.forward(c, elsewhere.URL)
		}
		return out, err
	}))
}

func (c *Call) baseURL() string { return auth.From(c.Context()).BaseURL + Prefix }

// readHeader takes a key, or a revision that is bare or quoted.
func (c *Call) readHeader(name string) (err error) {
	switch text := c.Header.Get(name); name {
	case keyHeader:
		if c.key = text; text == "" {
			return arcade.Refuse(428, "IDEMPOTENCY_KEY_REQUIRED", "Send an Idempotency-Key header, so that a retry makes nothing twice.")
		}
		if len(c.Actor.ID)+1+len(text) < 8 || len(text) > 200 || slices.ContainsFunc([]byte(text), func(b byte) bool { return b > '~' }) {
			return arcade.Refuse(400, "INVALID_REQUEST", "An Idempotency-Key has 8 to 200 ASCII characters.")
		}
	case revisionHeader:
		if c.revision, err = strconv.Atoi(strings.Trim(strings.TrimPrefix(text, "W/"), `"`)); err != nil {
			return arcade.Refuse(428, "INVALID_REQUEST", "Send the project's revision number as If-Match.")
		}
	}
	return nil
}

// Number reads a whole number from 0 up, which is 0 if absent.
func Number(name, text string) (int, error) {
	n, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 31)
	if err != nil {
		return 0, refuse.Field(name, "must be a whole number from 0 up")
	}
	return int(n), nil
}
