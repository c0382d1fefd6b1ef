package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestACompetitorFollowsAnEntryInASeasonThatHidesItsStandings(t *testing.T) {
	l := startLadder(t, somatest.Options{Games: []string{"cycles"}})
	rules := map[string]any{
		"execution": map[string]any{"max_turns": 10}, "pairing": map[string]any{"burst": 1, "steady_cap": 0},
		"standings": map[string]any{"visibility": "hidden_until_close"},
	}
	l.Season(t, "cycles", map[string]any{"rules": rules}, client.Shipped{Boards: []string{"duel-2p"}})
	ada := succeed(l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: "ada", Password: somatest.Password}}))
	t.Setenv("RUNG_HOME", testenv.Home())
	t.Setenv("RUNG_SERVER", l.URL)
	t.Setenv("RUNG_TOKEN", ada.Token)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("north.wasm", bottest.Bot{Answer: `["N"]`}.Wasm(), 0o600); err != nil {
		t.Fatal(err)
	}
	rung := func(args ...string) (string, error) {
		var out bytes.Buffer
		root := rootCommand()
		root.SetArgs(args)
		root.SetOut(&out)
		root.SetErr(&out)
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}

	link := regexp.MustCompile(`http://\S+`).FindString(succeed(rung("submit", "north.wasm")))
	page, err := http.DefaultClient.Do(succeed(http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)))
	if err != nil {
		t.Fatal(err)
	}
	page.Body.Close()
	if page.StatusCode != http.StatusOK {
		t.Errorf("submit prints %s, which answers %s", link, page.Status)
	}

	mine := succeed(client.New(l.URL, client.Options{Token: ada.Token}).MyVersions(t.Context(), client.Page{}))
	trial := "/matches/" + mine.Versions[0].Trial.MatchID
	if said, err := rung("conform", l.URL+trial); err != nil {
		t.Errorf("conform of her own match: %v\n%s", err, said)
	}

	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another server is shown her token")
		}
		http.NotFound(w, r)
	}))
	defer stranger.Close()
	if _, err := rung("conform", stranger.URL+trial); err == nil {
		t.Error("conform passes a match that is not there")
	}
}
