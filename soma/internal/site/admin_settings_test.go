package site_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// settingsForm returns the fields of a season's Settings form, with one piece of its text replaced.
func (w *world) settingsForm(t *testing.T, home, from, to string) []string {
	body := w.get(t, "root", home).body
	shown := html.UnescapeString(regexp.MustCompile(`(?s)name="settings"[^>]*>(.*?)</textarea>`).FindStringSubmatch(body)[1])
	if !strings.Contains(shown, from) {
		t.Fatalf("no %s in:\n%s", from, shown)
	}
	revision := regexp.MustCompile(`name="revision" value="(\w+)"`).FindStringSubmatch(body)[1]
	return []string{"settings", strings.Replace(shown, from, to, 1), "revision", revision}
}

func TestASeasonFromItsFormToItsDeletion(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	w := &world{Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}}), tokens: map[string]string{"": ""}}
	w.User(t, "root")
	check(w.Admin.ChangeUser(ctx, "root", client.UserChange{Role: "admin"}))(t)
	w.tokens["root"] = check(w.Anonymous.SignIn(ctx, "root", somatest.Password))(t).Token
	const home, file = "/admin/seasons/cycles/var", "preset = \"contest\"\r\nboards = [\"Duel-2p\"]\r\nhidden_boards = [\"pillars-2p\"]\r\nbaselines = [\"hugger\"]"
	id := client.SeasonID{Game: "cycles", Slug: "var"}

	form := []string{"game", "cycles", "name", "Vår", "timezone", "Europe/Oslo", "submissions_close_at", "2099-02-01T17:00", "settings"}
	w.post(t, "root", "/admin/seasons", append(form, strings.Replace(file, "hugger", "huger", 1))...).want(t, 422, "ships no baseline")
	w.post(t, "root", "/admin/seasons", "game", "cycles", "name", "Vår", "timezone", "Oslo").want(t, 422, "Time zone: ")
	w.post(t, "root", "/admin/seasons", append(form, file)...).want(t, 303)
	boards, baselines := check(w.Admin.Boards(ctx, id, client.BoardQuery{}))(t), check(w.Admin.Baselines(ctx, id))(t)
	if season := check(w.Admin.Season(ctx, id))(t); season.Rules.Closure.Policy != "finals" || len(boards) != 2 || boards[0].Hidden == boards[1].Hidden || len(baselines) != 1 {
		t.Fatalf("%+v with %+v and %+v", season, boards, baselines)
	}
	w.get(t, "", "/games/cycles/seasons/var").want(t, 200, "1 Feb 2099, 17:00 (Europe/Oslo)")

	// Of two tabs, the older saves nothing.
	older := w.settingsForm(t, home, "cooldown_s = 900", "cooldown_s = 5")
	w.post(t, "root", home, w.settingsForm(t, home, `visibility = "public"`, `visibility = "private"`)...).want(t, 303)
	w.post(t, "root", home, older...).want(t, 409, "nothing was saved")
	w.get(t, "", "/games/cycles/seasons/var").want(t, 404)

	// A deadline that moves into summer keeps its time of day.
	w.post(t, "root", home, w.settingsForm(t, home, "2099-02-01", "2099-07-01")...).want(t, 303)
	w.get(t, "root", home).want(t, 200, "1 Jul 2099, 17:00 (Europe/Oslo)")
	w.post(t, "root", home+"/extend", "until", "2098-01-01T12:00", "zone", "UTC").want(t, 409, "is now Europe/Oslo")
	w.post(t, "root", home+"/extend", "until", "2098-01-01T12:00", "zone", "Europe/Oslo").want(t, 303)
	w.get(t, "root", home+"/audit").want(t, 200, "1 Jul 2099, 17:00", "1 Jan 2098, 12:00")

	// The end of a day is written as that day.
	w.post(t, "root", home, w.settingsForm(t, home, "2098-01-01 12:00:00", "2098-01-05")...).want(t, 303)
	w.post(t, "root", home, w.settingsForm(t, home, `"2098-01-05"`, `"2098-01-09"`)...).want(t, 303)
	w.get(t, "root", home).want(t, 200, "the end of 9 Jan 2098")

	w.post(t, "root", home+"/delete").want(t, 303)
	w.get(t, "root", home).want(t, 404)
	w.get(t, "root", "/admin/audit").want(t, 200, "cycles/var")
}
