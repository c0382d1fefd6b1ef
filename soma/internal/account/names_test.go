package account_test

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestNamesAreShownAsTyped(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), somatest.Start(t, somatest.Options{Games: []string{"cycles"}})
	season := l.Season(t, "cycles", map[string]any{"rules": map[string]any{"execution": map[string]any{"enabled": true, "max_turns": 5}}}, client.Shipped{})
	board, _ := somatest.Bundle(t, "cycles").Board("duel-2p")
	must(l.Admin.UploadBoard(ctx, season, []byte(strings.Replace(string(board.JSON), `"duel-2p"`, `"迷宫 É"`, 1)), client.BoardOptions{Enabled: true}))

	var slugs []string
	for _, name := range []string{"红", "洪", "🐜"} {
		baseline := must(l.Admin.UploadBaseline(ctx, season, name, somatest.Files(t, "cycles", "hugger"), true))
		must(l.Admin.AwaitVersion(ctx, baseline.VersionID, nil))
		slugs = append(slugs, baseline.Slug)
	}
	equal(t, "the baselines' addresses", slugs, []string{"hong", "hong-2", "unnamed"})
	refused(t, failure(l.Admin.UploadBaseline(ctx, season, "洪", somatest.Files(t, "cycles", "hugger"), true)), "baseline_exists")
	equal(t, "a baseline by its name", must(l.Admin.ToggleBaseline(ctx, season, "洪", false)).Slug, "hong-2")

	link := must(l.Admin.Invite(ctx, season, []byte("name,team\n李 样本,红队")))[0].InvitationURL
	student := holding(l, must(l.Anonymous.RedeemLink(ctx, tokenIn(link), somatest.Password)).Token)
	submit := func(name, files string) client.Version {
		sent := must(student.Submit(ctx, client.Submission{
			Game: "cycles", SubmissionTarget: client.SubmissionTarget{Model: name}, Files: somatest.Files(t, "cycles", files),
		}))
		return must(student.AwaitVersion(ctx, sent.VersionID, nil))
	}
	first, second := submit("Écho", "roamer"), submit("E\u0301cho", "hugger")
	equal(t, "the entry, under two spellings of an accent", second.ModelID, first.ModelID)
	equal(t, "the owner", []string{first.Owner, first.OwnerName}, []string{"hong-dui", "红队"})

	match := l.AwaitMatches(t, season, 1)[0]
	for path, want := range map[string]string{
		"/leaderboard": "红队", "/entries/" + first.ModelID: "红队", "/users/hong-dui": "红队", "/matches/" + match.MatchID: "迷宫 É",
		"/v1/games/cycles/seasons/test/standings.csv": ",红队,",
	} {
		if got := request(t, "GET", l.URL+path, "", "").body; !strings.Contains(got, want) {
			t.Errorf("%s does not show %q", path, want)
		}
	}
}
