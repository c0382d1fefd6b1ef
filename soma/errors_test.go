package soma_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
)

// A program that has a server inside may use huma for an API of its own.
func TestHumaKeepsItsOwnErrors(t *testing.T) {
	t.Parallel()
	l := startEmpty(t, nil)
	got := request(t, "PATCH", l.URL+"/v1/me", l.AdminToken, `{"display_nam": "x"}`)
	equal(t, "the server's refusal", got.body, `{"error":"invalid_request","detail":"body.display_nam: unexpected property"}`+"\n")
	if _, own := huma.NewError(http.StatusBadRequest, "").(*huma.ErrorModel); !own {
		t.Error("huma.NewError has been replaced")
	}
}

func TestBadRequestsGetTheOneErrorShape(t *testing.T) {
	t.Parallel()
	l := startEmpty(t, nil)
	for _, c := range []struct{ method, path, body, want string }{
		{"GET", "/v1/nothing", "", `404 {"error":"not_found"`},
		{"PUT", "/v1/games", "", `405 {"error":"method_not_allowed"`},
		{"GET", "/v1/profiles/%ff", "", `422 {"error":"invalid_request"`},
		{"DELETE", "/v1/tokens/7", "", `404 {"error":"unknown_token"`},
		{"PATCH", "/v1/me", `{"display_nam": "x"}`, `422 {"error":"invalid_request","detail":"body.display_nam: unexpected property"`},
		{"PATCH", "/v1/me", `{`, `400 {"error":"invalid_request"`},
		{"PATCH", "/v1/me", strings.Repeat(" ", 1<<20+1), `413 {"error":"too_large"`},
		{"PATCH", "/v1/me", "\ufeff{}", `200 {"user_id"`},
	} {
		answer := request(t, c.method, l.URL+c.path, l.AdminToken, c.body)
		if got := fmt.Sprint(answer.status, " ", answer.body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s: got %s, want %s", c.method, c.path, got, c.want)
		}
	}
	metrics := request(t, "GET", l.URL+"/metrics", "", "").body
	equal(t, "the count by route", strings.Contains(metrics, `rung_http_request_duration_seconds_count{code="404",route="DELETE /v1/tokens/{id}"} 1`), true)
}
