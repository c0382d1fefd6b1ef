package host

import (
	"cmp"
	"context"
	"slices"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/arcade/internal/dryrun"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/route"
)

const (
	playtestPath = "/v1/studio/browser-runs/{id}"
	maxDecisions = 2000
)

type playtestList struct {
	Runs []arcade.Playtest `json:"runs"`
}

type recordingList struct {
	Recordings []arcade.Playtest `json:"recordings"`
}

type playtestAdvice struct {
	Prompt             string         `json:"prompt" minLength:"1" maxLength:"2000"`
	Observation        anything       `json:"observation,omitempty"`
	ExecutableStrategy *arcade.Script `json:"executableStrategy,omitempty" doc:"Rung's own. Words alone change no decision."`
}

func (s *Server) addPlaytests() {
	const read, write = arcade.ScopeProjectsRead, arcade.ScopeProjectsWrite
	Route(s, Op{Pattern: "GET " + ProjectPath + "/opening", Summary: "What each seat sees as the current revision starts", Scope: read}, onProject(s, catalog.Test, s.opening))
	Route(s, Op{Pattern: "POST " + ProjectPath + "/browser-runs", Summary: "Start recording a playtest", Scope: write, Status: 201, Stores: true}, onProject(s, catalog.Test, s.startPlaytest))
	Route(s, Op{Pattern: "POST " + ProjectPath + "/playtests", Summary: "Open an unlisted live match of the current revision", Scope: write, Status: 201, Stores: true}, onProject(s, catalog.Test, s.playDraft))
	Route(s, Op{Pattern: "GET " + ProjectPath + "/browser-runs", Summary: "A project's latest playtests", Scope: read}, onProject(s, catalog.Read, s.listPlaytests))
	Route(s, Op{Pattern: "GET " + ProjectPath + "/recordings", Summary: "Those of them in which something was played", Scope: read}, onProject(s, catalog.Read, s.listRecordings))
	Route(s, Op{Pattern: "GET " + playtestPath, Summary: "A playtest", Scope: read}, func(ctx context.Context, c *Call, _ route.None) (p arcade.Playtest, err error) {
		_, err = s.loadRun(ctx, c, c.PathValue("id"), &p)
		return p, err
	})
	Route(s, Op{Pattern: "POST " + playtestPath + "/decide", Summary: "Record an action, or have the seat's script choose one", Scope: write}, s.decide)
	for _, name := range []string{"strategy", "coach"} {
		Route(s, Op{Pattern: "POST " + playtestPath + "/controllers/{seatId}/" + name, Summary: "Change a playtest seat's strategy", Scope: write}, s.advise)
	}
}

type draftMatch struct {
	Configuration anything `json:"configuration,omitempty"`
}

func (s *Server) playDraft(ctx context.Context, c *Call, project arcade.Project, request draftMatch) (arcade.Match, error) {
	if err := s.LimitHeavyWork(c); err != nil {
		return arcade.Match{}, err
	}
	rules := arcade.MatchRules{ReleaseID: s.Catalog.DraftID(project.ID, project.Revision), Configuration: request.Configuration}
	table, err := s.Tables.Create(ctx, c.Actor.ID, arcade.NewID("playtest"), arcade.NewMatch{MatchRules: rules})
	if err != nil {
		return arcade.Match{}, err
	}
	return table.Describe(c.Actor.ID)
}

func (s *Server) startPlaytest(ctx context.Context, c *Call, project arcade.Project, request arcade.NewPlaytest) (arcade.Playtest, error) {
	p := arcade.Playtest{NewPlaytest: request, ID: arcade.NewID("brn"), ProjectID: project.ID, Revision: project.Revision, Decisions: []arcade.Decision{}, CreatedAt: arcade.Now()}
	return p, s.queries.InsertRun(ctx, p.ID, c.Actor.ID, project.ID, rawjson.Of(p))
}

func (s *Server) listPlaytests(ctx context.Context, _ *Call, project arcade.Project, _ route.None) (playtestList, error) {
	runs, err := rawjson.Rows[arcade.Playtest](s.queries.Playtests(ctx, project.ID))
	return playtestList{runs}, err
}

func (s *Server) listRecordings(ctx context.Context, c *Call, project arcade.Project, in route.None) (recordingList, error) {
	list, err := s.listPlaytests(ctx, c, project, in)
	return recordingList{slices.DeleteFunc(list.Runs, func(p arcade.Playtest) bool { return p.Step == 0 })}, err
}

func controllerOf(p *arcade.Playtest, seatID string) *arcade.PlaytestController {
	if i := slices.IndexFunc(p.Controllers, func(c arcade.PlaytestController) bool { return c.SeatID == seatID }); i >= 0 {
		return &p.Controllers[i]
	}
	return nil
}

func (s *Server) decide(ctx context.Context, c *Call, dilemma arcade.Dilemma) (arcade.Decided, error) {
	var p arcade.Playtest
	was, err := s.loadRun(ctx, c, c.PathValue("id"), &p)
	decision := arcade.Decision{SeatID: dilemma.SeatID, ActionID: dilemma.ActionID, Reason: "Chosen by the caller."}
	switch {
	case err != nil:
	case dilemma.Step != p.Step:
		err = errRunMoved()
	case p.Step >= maxDecisions:
		err = arcade.Refuse(409, "CONFLICT", "A playtest records at most %d decisions.", maxDecisions)
	case dilemma.ActionID == "":
		script := cmp.Or(controllerOf(&p, dilemma.SeatID), &arcade.PlaytestController{}).ExecutableStrategy
		if decision.Reason = "Chosen by the seat's script."; script == nil {
			script, decision.Reason = &arcade.Script{}, "The seat has no script, so the tie-break chose."
		}
		decision.ActionID, err = dryrun.Decide(script, dilemma.Observation, dilemma.SeatID, p.Step)
	}
	if err == nil && (len(decision.ActionID) > 800 || !slices.ContainsFunc(dilemma.Observation.Actions, func(a arcade.NamedAction) bool { return a.ID == decision.ActionID })) {
		err = refuse.Field("actionId", "is not among the observation's actions")
	}
	if err != nil {
		return arcade.Decided{}, err
	}
	p.Step, p.Decisions = p.Step+1, append(p.Decisions, decision)
	return arcade.Decided{Step: p.Step, Decision: decision}, s.saveRun(ctx, p.ID, was, p)
}

func (s *Server) advise(ctx context.Context, c *Call, advice playtestAdvice) (arcade.PlaytestController, error) {
	var p arcade.Playtest
	was, err := s.loadRun(ctx, c, c.PathValue("id"), &p)
	controller := controllerOf(&p, c.PathValue("seatId"))
	if err != nil || controller == nil {
		return arcade.PlaytestController{}, cmp.Or(err, error(arcade.Refuse(404, "NOT_FOUND", "The playtest has no controller for that seat.")))
	}
	controller.Strategy, controller.ExecutableStrategy = advice.Prompt, cmp.Or(advice.ExecutableStrategy, controller.ExecutableStrategy)
	return *controller, s.saveRun(ctx, p.ID, was, p)
}

type opening struct {
	Observations []arcade.Observation `json:"observations" doc:"One for each seat."`
}

func (s *Server) opening(ctx context.Context, c *Call, project arcade.Project, _ route.None) (opening, error) {
	if err := s.LimitHeavyWork(c); err != nil {
		return opening{}, err
	}
	game, release, err := s.Catalog.Draft(ctx, &project)
	if err != nil {
		return opening{}, err
	}
	defer release()
	seen, err := dryrun.Opening(ctx, game)
	if message, ok := rounds.RulesFault(err); ok {
		err = arcade.Refuse(422, "INVALID_REQUEST", "%s", message)
	}
	return opening{seen}, err
}
