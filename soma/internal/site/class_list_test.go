package site_test

import (
	"encoding/base64"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAClassListOnTheSite(t *testing.T) {
	t.Parallel()
	w := &world{Ladder: somatest.Start(t, somatest.Options{Games: []string{"cycles"}, NoWorker: true}), tokens: map[string]string{}}
	season := w.Season(t, "cycles", map[string]any{"visibility": "private"}, client.Shipped{})
	for _, who := range []string{"grace", "ann", "ben"} {
		w.User(t, who)
		w.tokens[who] = check(w.Anonymous.SignIn(t.Context(), who, somatest.Password))(t).Token
	}
	check(0, w.Admin.AddSeasonAdmins(t.Context(), season, []string{"grace"}))(t)
	const people = "/admin/seasons/cycles/test/people"
	const list = "Email;Name;Group;Mark\nann@uni.example;=Ann;\xc9quipe;A\nben@uni.example;Ben;;\ncy@uni.example;Cy;;\n"
	send := func(more ...string) answer {
		return w.post(t, "grace", people+"/invite", append([]string{"roster=class.csv", list}, more...)...)
	}

	send().want(t, 422, "Line 2: the text is not UTF-8")
	send("encoding", "windows-1252", "dry_run", "true").want(t, 200, "Nothing has changed", "team Équipe")
	sent := html.UnescapeString(send("encoding", "windows-1252").want(t, 200, "Columns ignored: Mark.", "3 added", "handles that the list gives: 2.").body)
	file := string(check(base64.StdEncoding.DecodeString(regexp.MustCompile(`base64,([^"]+)`).FindStringSubmatch(sent)[1]))(t))
	if !strings.HasPrefix(file, "\ufeffhandle,") || !strings.Contains(file, "ann-2,,'=Ann,equipe,http") || !strings.Contains(file, ",Équipe,ann@uni.example\n") {
		t.Errorf("the file of links: %q", file)
	}
	tokens := regexp.MustCompile(`token=(\w+)`).FindAllStringSubmatch(file, -1)

	w.get(t, "", "/join?"+tokens[0][0]).want(t, 200, "admits =Ann to Test", "Sign in to join with it")
	w.get(t, "ann", "/join?"+tokens[0][0]).want(t, 200, "Join as ann")
	w.post(t, "ann", "/join/accept", "token", tokens[0][1]).want(t, 303, "/me")
	w.post(t, "grace", people+"/confirm", "handles", "ben-2").want(t, 303)
	w.post(t, "", "/join", "token", tokens[2][1], "password", somatest.Password).want(t, 303)
	w.get(t, "", "/join?"+tokens[2][0]).want(t, 404, "if you have used it, sign in")
	if page := w.get(t, "grace", people).body; strings.Count(page, ">joined<") != 3 || strings.Count(page, "Password link") != 1 || strings.Contains(page, "Confirm") {
		t.Errorf("once all have joined: %s", page)
	}
	w.post(t, "grace", people+"/reset", "handle", "cy").want(t, 200, "/join?token=rung_reset_")
}
