package site_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestPagesShowTheFinalsAndThenOneRating(t *testing.T) {
	t.Parallel()
	ctx, w := t.Context(), &world{Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}})}
	rules := map[string]any{"execution": map[string]any{"max_turns": 12}, "pairing": map[string]any{"burst": 2, "steady_cap": 0}}
	w.season = w.Season(t, "cycles", map[string]any{"rules": rules}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}})
	session := check(w.Anonymous.SignUp(ctx, client.NewUser{Credentials: client.Credentials{Handle: "ada", Password: somatest.Password}}))(t)
	w.tokens = map[string]string{"root": w.AdminToken, "ada": session.Token}
	ada, home := client.New(w.URL, client.Options{Token: session.Token}), "/admin/seasons/"+w.season.String()
	var versions []client.Version
	for _, answer := range []string{`["N"]`, `["S"]`} {
		sent := client.Submission{Game: "cycles", SubmissionTarget: client.SubmissionTarget{Model: "mine"}, Files: client.Files{Program: bottest.Bot{Answer: answer}.Wasm()}}
		versions = append(versions, check(ada.AwaitVersion(ctx, check(ada.Submit(ctx, sent))(t).VersionID, nil))(t))
	}
	chosen := check(ada.ChooseFinal(ctx, versions[0].VersionID))(t)

	w.post(t, "root", home+"/boards", "boards=secret.json", string(lanes("secret", 12)), "hidden", "on").want(t, 303)
	check(w.Admin.AwaitBoard(ctx, w.season, "secret"))(t)
	w.get(t, "root", home+"/boards").want(t, 200, "No matches: it is kept for the finals, and none are planned yet.")

	check(w.DB.Pool.Exec(ctx, `UPDATE seasons SET submissions_close_at = '2001-01-01', submissions_open_at = '2000-01-01',
		spec = (spec::jsonb || '{"submissions_open_at": "2000-01-01T00:00:00Z", "submissions_close_at": "2001-01-01T00:00:00Z"}')::json`))(t)
	w.post(t, "root", home+"/rounds", "kind", "finals", "games", "100000", "starts", "").want(t, 303)
	w.DB.Await(t, "a match on the secret board", func() bool { return check(w.Admin.Board(ctx, w.season, "secret"))(t).Matches > 0 })
	w.get(t, "", "/leaderboard").want(t, 200, " of 100,000 matches played", "<progress")
	w.get(t, "root", home).want(t, 200, " of 100,000 matches played", "Cut the finals short?")
	w.post(t, "root", home+"/cut-short").want(t, 409, "confirm")
	w.post(t, "root", home+"/cut-short", "confirm", "true").want(t, 303)

	w.get(t, "", "/leaderboard").want(t, 200, "The finals were cut short after", "fitted to the matches of the finals")
	rating := fmt.Sprintf("<b>%.2f</b>", check(ada.Version(ctx, chosen.VersionID))(t).Ratings[0].Rating)
	for _, path := range []string{"/", "/leaderboard", "/me", "/users/ada", "/entries/" + chosen.ModelID, "/versions/" + chosen.VersionID} {
		if page := w.get(t, "ada", path).want(t, 200, rating, "v1"); strings.Contains(page.body, "provisional") || strings.Contains(page.body, ">Skill") {
			t.Errorf("%s shows a live figure after the close", path)
		}
	}
	w.get(t, "root", home+"/entries").want(t, 200, "Standings", rating)
}
