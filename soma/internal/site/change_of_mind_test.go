package site_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A class is a private season past its deadline. Ann and Ben are the teacher's team, which has an extension, and Cy is alone.
type class struct {
	*campus
	home string
}

const classList = "handle,participant_id,name,team\nann,001,Ann Lee,Équipe\nben,002,Ben Okafor,Équipe\ncy,003,=Cy,\n"

func newClass(t *testing.T) *class {
	ctx := t.Context()
	ladder := somatest.Start(t, somatest.Options{Games: []string{"cycles"}})
	c := &class{campus: &campus{world: &world{Ladder: ladder, tokens: map[string]string{}}, users: map[string]*client.Client{}}}
	for _, who := range []string{"teacher", "ann", "ben", "cy", "dee"} {
		c.users[who] = c.User(t, who)
		c.tokens[who] = check(c.Anonymous.SignIn(ctx, who, somatest.Password))(t).Token
	}
	c.course = c.Season(t, "cycles", map[string]any{
		"visibility": "private", "rules": map[string]any{"closure": map[string]any{"policy": "admin"}},
		"submissions_open_at": time.Now().Add(-2 * time.Hour), "submissions_close_at": time.Now().Add(-time.Hour),
	}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}})
	c.home = adminOf(c.course)
	check(0, c.Admin.AddSeasonAdmins(ctx, c.course, []string{"teacher"}))(t)
	c.get(t, "teacher", c.home+"/people").want(t, 200, "Nobody can enter until")
	c.sendList(t, classList)
	check(0, c.Admin.ConfirmParticipants(ctx, c.course, []string{"ann-2", "ben-2", "cy-2"}))(t)
	check(c.Admin.Extend(ctx, c.course, client.Extension{Owner: "equipe", Until: time.Now().Add(time.Hour)}))(t)
	return c
}

func (c *class) sendList(t *testing.T, list string) {
	c.post(t, "teacher", c.home+"/people/invite", "roster=class.csv", list).want(t, 200, "The list was taken")
}

func (c *class) row(t *testing.T, handle string) string {
	rows := check(c.Admin.Participants(t.Context(), c.course))(t)
	p := rows[slices.IndexFunc(rows, func(p client.Participant) bool { return p.Handle == handle })]
	return fmt.Sprintf("id=%s team=%s extended=%t", p.ParticipantID, p.Team, p.Deadline != nil)
}

func TestATeacherChangesTheirMind(t *testing.T) {
	t.Parallel()
	c := newClass(t)
	t.Run("a removal can be undone", c.testUndoingARemoval)
	t.Run("the end of the season names extensions", c.testEndWithExtensions)
	t.Run("the teacher's team offers no change", c.testFixedTeam)
	t.Run("marks follow the list", c.testMarks)
	t.Run("a student is told what counts", c.testWhatCounts)
}

func (c *class) testUndoingARemoval(t *testing.T) {
	check(c.Admin.Extend(t.Context(), c.course, client.Extension{Owner: "cy", Until: time.Now().Add(time.Minute * 30)}))(t)
	c.post(t, "teacher", c.home+"/people/remove", "handles", "ann cy").want(t, 303)
	c.post(t, "teacher", c.home+"/people/add", "handles", "ann cy").want(t, 303)
	for handle, want := range map[string]string{"ann": "id=001 team=equipe extended=true", "cy": "id=003 team= extended=true"} {
		if got := c.row(t, handle); got != want {
			t.Errorf("%s has %s, want %s", handle, got, want)
		}
	}

	c.post(t, "teacher", c.home+"/people/remove", "handles", "cy").want(t, 303)
	c.sendList(t, "handle,participant_id\nother,003\n")
	c.post(t, "teacher", c.home+"/people/add", "handles", "cy").want(t, 303)
	if got := c.row(t, "cy"); got != "id= team= extended=false" {
		t.Errorf("once another has their id, cy has %s", got)
	}
}

func (c *class) testEndWithExtensions(t *testing.T) {
	c.get(t, "teacher", c.home).want(t, 200, "This ends the extension for ann, ben.")
	c.post(t, "teacher", c.home+"/rounds", "kind", "finals", "games", "2").want(t, 409, "an extension for equipe")
}

func (c *class) testFixedTeam(t *testing.T) {
	if page := c.get(t, "ann", "/me/teams").want(t, 200, "Ask them to change it").body; strings.Contains(page, "/me/teams/equipe/") {
		t.Errorf("a member is offered a change: %s", page)
	}
}

func (c *class) testMarks(t *testing.T) {
	ctx := t.Context()
	first := c.enter(t, "ann", c.course, "rider", bottest.Bot{Answer: straightOn, Log: "first"})
	number := check(c.Admin.StartGauntlet(ctx, c.course, client.GauntletPlan{Seeds: 1}))(t).Number
	marks := func() client.Gauntlet { return check(c.Admin.Gauntlet(ctx, c.course, number))(t) }
	c.DB.Await(t, "the marks", func() bool { return marks().State == "done" })
	if outdated := marks().Outdated; outdated != nil {
		t.Errorf("fresh marks are out of date for %v", outdated)
	}

	c.sendList(t, "handle,participant_id,name\nann,011,=Ann Li\n")
	c.get(t, "teacher", fmt.Sprintf("/v1/games/cycles/seasons/test/gauntlets/%d/results.csv", number)).want(t, 200, "\n011,ann,equipe,rider,1,", "=Ann Li\n")

	c.post(t, "teacher", c.home+"/people/add", "handles", "dee").want(t, 303)
	c.enter(t, "ben", c.course, "rider", bottest.Bot{Answer: straightOn, Log: "second"})
	page := fmt.Sprintf("%s/gauntlets/%d", c.home, number)
	c.get(t, "teacher", page).want(t, 200, "out of date for ann, ben, dee.", "Ben Okafor")

	c.post(t, "ann", "/versions/"+first.VersionID+"/final").want(t, 303)
	c.get(t, "teacher", page).want(t, 200, "out of date for dee.")
}

// It follows testMarks, which leaves the team's first version final and its second on the ladder.
func (c *class) testWhatCounts(t *testing.T) {
	ctx := t.Context()
	final := c.get(t, "ben", "/me").find(t, `href="(/versions/[\w-]+)">v1</a> is final`)[0]
	c.post(t, "teacher", c.home+"/conduct", "participant", "cy", "reason", "copied").want(t, 303)
	c.get(t, "cy", "/me").want(t, 200, "you are disqualified")

	deadline := check(c.Admin.Season(ctx, c.course))(t).SubmissionsCloseAt
	check(c.Admin.Extend(ctx, c.course, client.Extension{Owner: "equipe", Until: deadline}))(t)
	c.get(t, "ben", final).want(t, 200, "It will not be ranked or marked")
}
