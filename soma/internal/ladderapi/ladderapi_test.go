package ladderapi_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestMalformedIDsAreNeverAnError(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	l.Season(t, seasontest.Game, nil, client.Shipped{})
	get := func(path string) (int, []byte) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, l.URL+path, nil))
		request.Header.Set("Authorization", "Bearer "+l.AdminToken)
		answer := must(http.DefaultClient.Do(request))
		defer answer.Body.Close()
		return answer.StatusCode, must(io.ReadAll(answer.Body))
	}
	var api struct{ Paths map[string]map[string]any }
	_, document := get("/openapi.json")
	check(t, json.Unmarshal(document, &api))
	tried := 0
	for _, id := range []string{"x", "%00", "%ff", "-1", "99999999999999999999", "'%20OR%201=1", "00000000-0000-0000-0000-000000000000"} {
		paths := []string{"/v1/games/cycles/leaderboard?cursor=" + id, "/v1/games/cycles/leaderboard/series?version=" + id, "/v1/me/matches?cursor=" + id}
		for _, key := range []string{"season", "model", "version", "owner", "vs", "map", "cursor"} {
			paths = append(paths, "/v1/matches?"+key+"="+id)
		}
		for path, methods := range api.Paths {
			if path = strings.Replace(path, "{game}/seasons/{slug}/", seasontest.Game+"/seasons/test/", 1); methods["get"] == nil || !strings.HasPrefix(path, "/v1/") || !strings.Contains(path, "{") {
				continue
			}
			parts := strings.Split(path, "/")
			for i, part := range parts {
				if strings.HasPrefix(part, "{") {
					parts[i] = id
				}
			}
			paths = append(paths, strings.Join(parts, "/"))
		}
		for _, path := range paths {
			if status, body := get(path); status >= 500 {
				t.Errorf("%s: %d %s", path, status, body)
			}
			tried++
		}
	}
	if tried < 200 {
		t.Fatalf("only %d requests were tried", tried)
	}
}
