package seasontest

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

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A Class is one season, with people whose session tokens are their handles.
type Class struct {
	Ladder
	ID client.SeasonID
}

// OpenClass opens a private season with one entry to an owner, and lists some people in it.
func OpenClass(t *testing.T, rules table, listed ...string) Class {
	l := Start(t, somatest.Options{})
	all := table{"entries": table{"max_per_user": 1}, "closure": table{"policy": "admin"}}
	for name, block := range rules {
		all[name] = block
	}
	c := Class{l, l.Season(t, Game, Brief(all, table{"name": "Hushed", "visibility": "private"}), OneRival)}
	c.List(listed...)
	return c
}

// OneRival is [Duel] with one baseline.
var OneRival = client.Shipped{Boards: Duel.Boards, Baselines: []string{"hugger"}}

// As returns a person's client, and makes their account if need be.
func (c Class) As(handle string) *client.Client {
	c.Exec(`INSERT INTO users (handle) VALUES ($1) ON CONFLICT DO NOTHING`, handle)
	c.Exec(`INSERT INTO credentials (hash, user_id, kind, expires_at)
		SELECT sha256(handle::bytea), id, 'session', now() + interval '1 day' FROM users WHERE handle = $1 ON CONFLICT DO NOTHING`, handle)
	return client.New(c.URL, client.Options{Token: handle})
}

// List makes people participants.
func (c Class) List(handles ...string) {
	for _, handle := range handles {
		c.As(handle)
		lo.Must(c.Admin.AddParticipants(c.T.Context(), c.ID, []string{handle}))
	}
}

// Team has its first member make a team, which the others then join.
func (c Class) Team(handle string, members ...string) {
	lo.Must(c.As(members[0]).CreateTeam(c.T.Context(), client.NewTeam{Handle: handle}))
	for _, member := range members[1:] {
		joiner := c.As(member)
		lo.Must(c.As(members[0]).AddMember(c.T.Context(), handle, member))
		lo.Must(joiner.AddMember(c.T.Context(), handle, member))
	}
}

var botsMade atomic.Int64

// FreshBot returns a program that is no copy of another.
func FreshBot() client.Files {
	return client.Files{Program: bottest.Bot{Answer: `["N"]`, Log: fmt.Sprint(botsMade.Add(1))}.Wasm()}
}

// Send submits a new program for an owner, or with none for whomever the person stands for, and awaits its verdict.
func (c Class) Send(who, owner, model string) (client.Version, error) {
	target := client.SubmissionTarget{Season: c.ID.Slug, Model: model, Owner: owner}
	user := c.As(who)
	v, err := user.Submit(c.T.Context(), client.Submission{Game: Game, SubmissionTarget: target, Files: FreshBot()})
	if err != nil {
		return v, err
	}
	c.DB.Await(c.T, "a verdict", func() bool { v = c.Current(v); return v.Decided() })
	return v, nil
}

// Current returns a version as it is now.
func (c Class) Current(v client.Version) client.Version {
	return lo.Must(c.Admin.Version(c.T.Context(), v.VersionID))
}

// WantState checks a version's status, with its code if it has one.
func (c Class) WantState(v client.Version, want string) {
	c.T.Helper()
	if v = c.Current(v); strings.TrimSpace(v.Status+" "+v.RejectReason) != want {
		c.T.Fatalf("%s v%d is %s %s (%s), want %s", v.Model, v.Version, v.Status, v.RejectReason, v.RejectDetail, want)
	}
}

// Gauntlet runs one of a single seed to its end.
func (c Class) Gauntlet() (g client.Gauntlet) {
	g = lo.Must(c.Admin.StartGauntlet(c.T.Context(), c.ID, client.GauntletPlan{Seeds: 1}))
	c.DB.Await(c.T, "the gauntlet", func() bool { g = lo.Must(c.Admin.Gauntlet(c.T.Context(), c.ID, g.Number)); return g.State == "done" })
	return g
}

// WantMarks runs a gauntlet. Each row reads "HANDLE [TEAM] [MODEL vN] STATUS".
func (c Class) WantMarks(want ...string) client.Gauntlet {
	c.T.Helper()
	g := c.Gauntlet()
	var got []string
	for _, row := range g.Rows {
		entry := strings.TrimSuffix(fmt.Sprintf("%s v%d", row.Model, row.Version), " v0")
		got = append(got, strings.Join(strings.Fields(row.Handle+" "+row.Team+" "+entry+" "+row.Status), " "))
	}
	if !slices.Equal(got, want) {
		c.T.Fatalf("the marks are %q, want %q", got, want)
	}
	return g
}

// Close closes the season.
func (c Class) Close() {
	lo.Must(c.Admin.CloseSeason(c.T.Context(), c.ID))
	c.AwaitClose(c.ID)
}

// Visit returns the text at an address as a person gets it, after posting a form to it if one is given.
// The person "admin" has the server's token, and "" is a visitor.
func (c Class) Visit(who, path string, form ...url.Values) string {
	c.T.Helper()
	method, body := http.MethodGet, ""
	if len(form) > 0 {
		method, body = http.MethodPost, form[0].Encode()
	}
	request := lo.Must(http.NewRequestWithContext(c.T.Context(), method, c.URL+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if who == "admin" {
		who = c.AdminToken
	}
	if who != "" {
		request.Header.Set("Authorization", "Bearer "+who)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	check(c.T, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		c.T.Errorf("%s as %q: %s", path, who, response.Status)
	}
	text := html.UnescapeString(string(lo.Must(io.ReadAll(response.Body))))
	for _, cookie := range response.Cookies() { // A notice for the next page.
		text += lo.Must(url.QueryUnescape(cookie.Value))
	}
	return text
}

// WantText checks that a page holds each text, and none of those that start with "!".
func WantText(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if unwanted, ok := strings.CutPrefix(text, "!"); strings.Contains(page, unwanted) == ok {
			t.Errorf("want %q in: %.3000s", text, strings.Join(strings.Fields(page[max(0, strings.Index(page, "<main")):]), " "))
		}
	}
}
