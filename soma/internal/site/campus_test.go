package site_test

import (
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A campus is a ladder with a season in each state, and a user of each kind:
//
//	ada      has entries in the open and the past season, and an extension in the course
//	bo       has an entry of the same name as ada's, and missed the course's deadline
//	cy       is invited to ada's team
//	eve      is in nothing
//	teacher  administers the three seasons
//	root     administers the server
//
// The owner of a third entry, who was also in the course, has deleted their account.
type campus struct {
	*world
	open, past, course client.SeasonID
	users              map[string]*client.Client
	// Playing and finished are ada's versions in the open and the past season.
	// Forfeited is another entry of hers, and orphan the deleted owner's.
	playing, finished, forfeited, twin, orphan client.Version
}

const straightOn = `["-"]`

func newCampus(t *testing.T) *campus {
	ctx := t.Context()
	ladder := somatest.Start(t, somatest.Options{Games: []string{"cycles", "reversi"}})
	c := &campus{world: &world{Ladder: ladder, tokens: map[string]string{"": ""}}, users: map[string]*client.Client{}}
	for _, handle := range []string{"ada", "bo", "cy", "eve", "gone", "teacher", "root"} {
		c.users[handle] = c.User(t, handle)
		c.tokens[handle] = check(c.Anonymous.SignIn(ctx, handle, somatest.Password))(t).Token
	}
	check(c.Admin.ChangeUser(ctx, "root", client.UserChange{Role: "admin"}))(t)

	shipped := client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}}
	c.past = c.Season(t, "cycles", map[string]any{"name": "Past"}, shipped)
	c.finished = c.enter(t, "ada", c.past, "rider", bottest.Bot{Answer: straightOn, Log: "past"})
	c.AwaitMatches(t, c.past, 1)
	c.refuseABoard(t, c.past)
	check(c.Admin.CloseSeason(ctx, c.past))(t)
	c.DB.Await(t, "the close", func() bool { return check(c.Admin.Season(ctx, c.past))(t).ClosedAt != nil })

	// No cycle can crash before a quitter has had three strikes.
	c.open = c.Season(t, "cycles", map[string]any{"name": "Open", "rules": map[string]any{"pairing": map[string]any{"forfeit_strikes": 3}}}, shipped)
	c.playing = c.enter(t, "ada", c.open, "rider", bottest.Bot{Answer: straightOn, Log: "ada"})
	c.twin = c.enter(t, "bo", c.open, "rider", bottest.Bot{Answer: straightOn, Log: "bo"})
	c.orphan = c.enter(t, "gone", c.open, "orphan", bottest.Bot{Answer: straightOn, Log: "gone"})
	c.forfeited = c.enter(t, "ada", c.open, "quitter", bottest.Bot{Answer: straightOn, Quits: true})
	c.refuseABoard(t, c.open)
	c.DB.Await(t, "the two riders to meet", func() bool {
		query := client.MatchQuery{Game: "cycles", Model: c.playing.ModelID, Vs: c.twin.ModelID}
		return len(check(c.Admin.Matches(ctx, query))(t).Matches) > 0
	})

	c.course = c.Season(t, "reversi", map[string]any{
		"name": "Course", "visibility": "private", "rules": map[string]any{"closure": map[string]any{"policy": "admin"}},
		"submissions_open_at": time.Now().Add(-2 * time.Hour), "submissions_close_at": time.Now().Add(-time.Hour),
	}, client.Shipped{})
	check(c.Admin.AddParticipants(ctx, c.course, []string{"ada", "bo", "gone"}))(t)
	check(c.Admin.Extend(ctx, c.course, client.Extension{Owner: "ada", Until: time.Now().Add(time.Hour)}))(t)
	for _, season := range []client.SeasonID{c.open, c.past, c.course} {
		check(0, c.Admin.AddSeasonAdmins(ctx, season, []string{"teacher"}))(t)
	}
	check(c.users["ada"].CreateTeam(ctx, client.NewTeam{Handle: "crew", DisplayName: "The Crew"}))(t)
	check(c.users["ada"].AddMember(ctx, "crew", "cy"))(t)
	check(0, c.users["gone"].DeleteMe(ctx))(t)
	return c
}

// enter returns a version once it is decided.
func (c *campus) enter(t *testing.T, who string, season client.SeasonID, name string, bot bottest.Bot) client.Version {
	submission := client.Submission{Game: season.Game, Files: client.Files{Program: bot.Wasm()}, SubmissionTarget: client.SubmissionTarget{Season: season.Slug, Model: name}}
	version := check(c.users[who].Submit(t.Context(), submission))(t)
	return check(c.users[who].AwaitVersion(t.Context(), version.VersionID, nil))(t)
}

func (c *campus) refuseABoard(t *testing.T, season client.SeasonID) {
	_, _ = c.Admin.UploadBoard(t.Context(), season, []byte(`{"id":"bad","players":2,"rows":12,"cols":12}`), client.BoardOptions{})
	if board := check(c.Admin.AwaitBoard(t.Context(), season, "bad"))(t); board.Status != client.Refused {
		t.Fatalf("a board with no squares: %+v", board)
	}
}

func adminOf(season client.SeasonID) string { return "/admin/seasons/" + season.String() }

func TestCampus(t *testing.T) {
	c := newCampus(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"submit chooses the caller's season", c.testPreselection},
		{"me names courses and invitations", c.testBelonging},
		{"the manual and the formats are linked", c.testManual},
		{"filters by owner and entry", c.testFilters},
		{"an entry's rows", c.testRows},
		{"a strike has one turn", c.testTurns},
		{"a deleted owner", c.testDeletedOwner},
		{"refused boards can be removed", c.testRemovingBoards},
		{"voiding", c.testVoiding},
		{"trusted keys and an engine's patch", c.testKeysAndPatch},
		{"the audit log says what changed", c.testAudit},
		{"whatever is offered can be done", c.testOffers},
	} {
		t.Run(test.name, test.run)
	}
}
