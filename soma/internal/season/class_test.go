package season_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A class is one season, with people whose session tokens are their handles.
type class struct {
	ladder
	id client.SeasonID
}

// openClass opens a private season with one entry to an owner, and lists some people in it.
func openClass(t *testing.T, rules table, listed ...string) class {
	l := start(t, somatest.Options{})
	all := table{"entries": table{"max_per_user": 1}, "closure": table{"policy": "admin"}}
	for name, block := range rules {
		all[name] = block
	}
	c := class{l, l.Season(t, game, brief(all, table{"name": "Hushed", "visibility": "private"}), oneRival)}
	c.list(listed...)
	return c
}

var oneRival = client.Shipped{Boards: duel.Boards, Baselines: []string{"hugger"}}

// as returns a person's client, and makes their account if need be.
func (c class) as(handle string) *client.Client {
	c.exec(`INSERT INTO users (handle) VALUES ($1) ON CONFLICT DO NOTHING`, handle)
	c.exec(`INSERT INTO credentials (hash, user_id, kind, expires_at)
		SELECT sha256(handle::bytea), id, 'session', now() + interval '1 day' FROM users WHERE handle = $1 ON CONFLICT DO NOTHING`, handle)
	return client.New(c.URL, client.Options{Token: handle})
}

func (c class) list(handles ...string) {
	for _, handle := range handles {
		c.as(handle)
		must(c.Admin.AddParticipants(c.t.Context(), c.id, []string{handle}))
	}
}

// team has its first member make a team, which the others then join.
func (c class) team(handle string, members ...string) {
	must(c.as(members[0]).CreateTeam(c.t.Context(), client.NewTeam{Handle: handle}))
	for _, member := range members[1:] {
		joiner := c.as(member)
		must(c.as(members[0]).AddMember(c.t.Context(), handle, member))
		must(joiner.AddMember(c.t.Context(), handle, member))
	}
}

var botsMade atomic.Int64

// freshBot returns a program that is no copy of another.
func freshBot() client.Files {
	return somatest.Bot{Answer: `["N"]`, Log: fmt.Sprint(botsMade.Add(1))}.Files()
}

// send submits a new program for an owner, or with none for whomever the person stands for, and awaits its verdict.
func (c class) send(who, owner, model string) (client.Version, error) {
	target := client.SubmissionTarget{Season: c.id.Slug, Model: model, Owner: owner}
	user := c.as(who)
	v, err := user.Submit(c.t.Context(), client.Submission{Game: game, SubmissionTarget: target, Files: freshBot()})
	if err != nil {
		return v, err
	}
	c.DB.Await(c.t, "a verdict", func() bool { v = c.now(v); return v.Decided() })
	return v, nil
}

func (c class) now(v client.Version) client.Version {
	return must(c.Admin.Version(c.t.Context(), v.VersionID))
}

// wantState checks a version's status, with its code if it has one.
func (c class) wantState(v client.Version, want string) {
	c.t.Helper()
	if v = c.now(v); strings.TrimSpace(v.Status+" "+v.RejectReason) != want {
		c.t.Fatalf("%s v%d is %s %s (%s), want %s", v.Model, v.Version, v.Status, v.RejectReason, v.RejectDetail, want)
	}
}

func (c class) gauntlet() (g client.Gauntlet) {
	g = must(c.Admin.StartGauntlet(c.t.Context(), c.id, client.GauntletPlan{Seeds: 1}))
	c.DB.Await(c.t, "the gauntlet", func() bool { g = must(c.Admin.Gauntlet(c.t.Context(), c.id, g.Number)); return g.State == "done" })
	return g
}

// wantMarks runs a gauntlet. Each row reads "HANDLE [TEAM] [MODEL vN] STATUS".
func (c class) wantMarks(want ...string) client.Gauntlet {
	c.t.Helper()
	g := c.gauntlet()
	var got []string
	for _, row := range g.Rows {
		entry := strings.TrimSuffix(fmt.Sprintf("%s v%d", row.Model, row.Version), " v0")
		got = append(got, strings.Join(strings.Fields(row.Handle+" "+row.Team+" "+entry+" "+row.Status), " "))
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("the marks are %q, want %q", got, want)
	}
	return g
}

func (c class) close() {
	must(c.Admin.CloseSeason(c.t.Context(), c.id))
	c.awaitClose(c.id)
}

// visit returns the text at an address as a person gets it, after posting a form to it if one is given.
// The person "admin" has the server's token, and "" is a visitor.
func (c class) visit(who, path string, form ...url.Values) string {
	c.t.Helper()
	method, body := http.MethodGet, ""
	if len(form) > 0 {
		method, body = http.MethodPost, form[0].Encode()
	}
	request := must(http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if who == "admin" {
		who = c.AdminToken
	}
	if who != "" {
		request.Header.Set("Authorization", "Bearer "+who)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	check(c.t, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		c.t.Errorf("%s as %q: %s", path, who, response.Status)
	}
	text := html.UnescapeString(string(must(io.ReadAll(response.Body))))
	for _, cookie := range response.Cookies() { // A notice for the next page.
		text += must(url.QueryUnescape(cookie.Value))
	}
	return text
}

// wantText checks that a page holds each text, and none of those that start with "!".
func wantText(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if unwanted, ok := strings.CutPrefix(text, "!"); strings.Contains(page, unwanted) == ok {
			t.Errorf("want %q in: %.3000s", text, strings.Join(strings.Fields(page[max(0, strings.Index(page, "<main")):]), " "))
		}
	}
}
