package site_test

import (
	"net/url"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestTeamsAndSeasonsAreShownAndFoundByName(t *testing.T) {
	t.Parallel()
	const team = "Équipe 红队"
	ctx := t.Context()
	w := &world{Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}})}
	ada, bo := w.User(t, "ada"), w.User(t, "bo")
	w.tokens = map[string]string{"": "", "root": w.AdminToken, "ada": check(w.Anonymous.SignIn(ctx, "ada", somatest.Password))(t).Token}
	rules := map[string]any{"execution": map[string]any{"max_turns": 12}, "unique_weights": map[string]any{"enabled": true}}
	id := w.Season(t, "cycles", map[string]any{"name": "Весна", "rules": rules}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}})
	check(ada.CreateTeam(ctx, client.NewTeam{Handle: "red", DisplayName: team}))(t)
	check(w.Admin.AddParticipants(ctx, id, []string{"ada"}))(t)
	sent := client.Submission{
		Game: "cycles", Files: client.Files{Program: bottest.Bot{Answer: straightOn}.Wasm()}, SubmissionTarget: client.SubmissionTarget{Model: "rider", Owner: "red"},
	}
	version := check(ada.AwaitVersion(ctx, check(ada.Submit(ctx, sent))(t).VersionID, nil))(t)
	match := w.AwaitMatches(t, id, 2)[0]
	sent.Owner = ""
	if _, err := bo.Submit(ctx, sent); err == nil {
		t.Fatal("a copy was taken")
	}

	w.get(t, "", "/matches/"+match.MatchID).want(t, 200, ">Весна</a>")
	w.get(t, "", "/leaderboard?game=cycles").want(t, 200, "rider · "+team)
	w.get(t, "", "/matches?game=cycles").want(t, 200, "rider · "+team, "hugger · baseline<")
	for _, scope := range []string{"", "&game=cycles"} {
		w.get(t, "", "/matches?owner="+url.QueryEscape("équipe 红队")+scope).want(t, 200, "<li data-key", `name="owner" value="red"`)
	}
	w.get(t, "ada", "/me").want(t, 200, "team "+team)
	w.get(t, "root", "/versions/"+version.VersionID).want(t, 200, team+", with every entry")

	w.get(t, "ada", "/submit").want(t, 200, `<option value="red">`+team).without(t, `<option value="ada">`)

	// A newer season does not draw the next version of an entry away.
	sent.Files = client.Files{Program: bottest.Bot{Answer: straightOn, Log: "bo"}.Wasm()}
	check(bo.Submit(ctx, sent))(t)
	w.Season(t, "cycles", map[string]any{"name": "Newer"}, client.Shipped{})
	w.tokens["bo"] = check(w.Anonymous.SignIn(ctx, "bo", somatest.Password))(t).Token
	w.get(t, "bo", "/submit").want(t, 200, `name="season" value="vesna"`)

	conduct := adminOf(id) + "/conduct"
	w.post(t, "root", conduct, "participant", "Équipe", "reason", "a test").want(t, 404)
	w.post(t, "root", conduct, "participant", team, "reason", "a test").want(t, 303)
	w.get(t, "root", conduct).want(t, 200, `<span class="name">`+team, "<small>"+team+" · ")
	w.get(t, "", "/entries/"+version.ModelID).want(t, 200).without(t, "<small>disqualified</small>")
}
