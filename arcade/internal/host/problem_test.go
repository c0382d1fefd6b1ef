package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

// A dialect is the protocol's API with one route, and no tables behind it.
type dialect struct {
	routes *route.Server
	fails  error
}

type seating struct {
	Seats []struct {
		ID int `json:"id"`
	} `json:"seats,omitempty"`
}

func newDialect() *dialect {
	d := &dialect{routes: route.NewServer(route.Config{Log: slog.New(slog.DiscardHandler)})}
	s := &Server{description: newDescription(d.routes)}
	Route(s, Op{Pattern: "POST /it"}, func(context.Context, *Call, seating) (route.None, error) { return route.None{}, d.fails })
	return d
}

func (d *dialect) post(t *testing.T, body string) (problem arcade.Problem) {
	t.Helper()
	r, w := httptest.NewRequest("POST", Prefix+"/it", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl sends it
	d.routes.ServeHTTP(w, r)
	if err := json.Unmarshal(w.Body.Bytes(), &problem); err != nil {
		t.Fatalf("%s: %v", w.Body, err)
	}
	h := w.Header()
	if id := h.Get("X-Request-Id"); id == "" || h.Get("Access-Control-Allow-Origin") != "*" || w.Code != 200 && (id != problem.RequestID || w.Code != problem.Status) {
		t.Errorf("%d %v %s", w.Code, h, w.Body)
	}
	if got, want := cmp.Or(h.Get("Retry-After"), "0"), fmt.Sprint(problem.RetryAfterSeconds); got != want {
		t.Errorf("Retry-After is %s, and the Problem says %s", got, want)
	}
	return problem
}

func TestEveryErrorIsAProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDialect()
		for want, err := range map[string]error{
			"403 CONTROL_REVOKED 0":          refuse.Control("not yours"),
			"429 CONFLICT 1":                 refuse.Full("no room"),
			"429 RATE_LIMITED 7":             refusal.TooMany.Until(time.Now().Add(7*time.Second), "rate_limited", "too fast"),
			"409 CONFLICT 0":                 refusal.Conflict.New("storage_quota", "no room"),
			"507 SERVICE_UNAVAILABLE 0":      refusal.Full.New("disk_full", "no room"),
			"409 CONFLICT 0 3":               &catalog.Stale{Revision: 3},
			"428 IDEMPOTENCY_KEY_REQUIRED 0": arcade.Refuse(428, "IDEMPOTENCY_KEY_REQUIRED", "send one"),
			"500 INTERNAL_ERROR 0":           errors.New("secret"),
		} {
			d.fails = err
			p := d.post(t, "")
			got := strings.TrimSpace(fmt.Sprintln(p.Status, p.Code, p.RetryAfterSeconds, p.ResourceVersion))
			if got != want || p.Detail == "" || strings.Contains(p.Detail, "secret") {
				t.Errorf("%v: got %+v, want %s", err, p, want)
			}
		}
	})
}

func TestABadBodyListsItsViolations(t *testing.T) {
	d := newDialect()
	for _, c := range []struct{ body, want string }{
		{``, "0 []"},
		{`{`, "422 [{body invalid_json is not JSON in UTF-8}]"},
		{`[]`, "422 [{body invalid expected object}]"},
		{`{"seats": null}`, "0 []"},
		{`{"seats": [{"id": 1}, {"id": "2"}]}`, "422 [{seats.1.id invalid expected integer}]"},
		{strings.Repeat(" ", arcade.MaxFrameBytes+1), "413 []"},
	} {
		if p := d.post(t, c.body); fmt.Sprint(p.Status, " ", p.Violations) != c.want {
			t.Errorf("%.40s: got %+v, want %s", c.body, p, c.want)
		}
	}
	if p := d.post(t, `{"seats": [`+strings.Repeat("0,", 30)+`0]}`); len(p.Violations) != 20 {
		t.Errorf("%d of 31 violations are listed, want 20", len(p.Violations))
	}
}
