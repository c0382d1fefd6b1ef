package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/arcade/internal/dryrun"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/route"
)

// A testRun is all that is kept of one. It plays a release, or a project as it was.
type testRun struct {
	Request arcade.NewTestRun `json:"request"`
	Project *arcade.Project   `json:"project,omitempty"`
	Steps   int               `json:"steps"`
}

type nextStep struct {
	Steps *int `json:"steps,omitempty" minimum:"0" doc:"The steps so far. If it is stale, nothing is played."`
}

type diagnosticList struct {
	Records    []arcade.Diagnostic `json:"records"`
	NextCursor *string             `json:"nextCursor"`
}

// projectRun asks for a runtime test or, of a grid game with no steps given, a test run.
type projectRun struct {
	arcade.NewRuntimeTest
	Preferences [][]int `json:"preferences,omitempty" maxItems:"2"`
}

const testRunTime = 20 * time.Second

func (s *Server) addTestRuns() {
	const play = arcade.ScopePlay
	Route(s, Op{Pattern: "POST /v1/test-runs", Summary: "Play a release with simple movers", Scope: play, Status: 201, Header: keyHeader, Stores: true},
		func(ctx context.Context, c *Call, request arcade.NewTestRun) (arcade.TestRun, error) {
			run := testRun{Request: request}
			if request.Execution != "step" {
				run.Steps = dryrun.MaxTestSteps
			}
			return s.startRun(ctx, c, "tst_"+digest.Of([]byte(c.Actor.ID + ":" + c.key))[7:31], run)
		})
	Route(s, Op{Pattern: "GET /v1/test-runs/{id}", Summary: "A test run", Scope: play}, s.getRun)
	Route(s, Op{Pattern: "POST /v1/test-runs/{id}/step", Summary: "Play one more step", Scope: play}, s.stepRun)
	Route(s, Op{Pattern: "POST /v1/studio/runs/{id}/step", Summary: "Play one more step of a project's run", Scope: arcade.ScopeProjectsWrite}, s.stepRun)
	Route(s, Op{Pattern: "GET /v1/test-runs/{id}/diagnostics", Summary: "A test run's log", Scope: play, Query: []string{"category", "seatId", "level", "type", "afterSequence"}}, s.diagnostics)
	Route(s, Op{Pattern: "POST " + ProjectPath + "/runs", Summary: "Run a project's rules twice, and report; or start a grid game's test run", Scope: arcade.ScopeProjectsWrite, Stores: true},
		onProject(s, catalog.Test, s.testProject))
}

func (s *Server) testProject(ctx context.Context, c *Call, project arcade.Project, request projectRun) (any, error) {
	if project.Document.IsGrid() && request.Steps == 0 && request.Actions == nil {
		preferences := append(request.Preferences, nil, nil)
		asked := arcade.NewTestRun{Seed: request.Seed, FirstPreference: preferences[0], SecondPreference: preferences[1]}
		return s.startRun(ctx, c, arcade.NewID("tst"), testRun{Request: asked, Project: &project})
	}
	if err := s.LimitHeavyWork(c); err != nil {
		return nil, err
	}
	return s.Catalog.Test(ctx, &project, request.NewRuntimeTest)
}

func (s *Server) startRun(ctx context.Context, c *Call, id string, run testRun) (arcade.TestRun, error) {
	if _, err := s.loadRun(ctx, c, id, &run); err == nil {
		return s.playRun(ctx, c, id, run)
	}
	run.Request.ReleaseID, run.Request.Seed = cmp.Or(run.Request.ReleaseID, s.Catalog.DefaultTestRun()), cmp.Or(run.Request.Seed, "arcade-test")
	played, err := s.playRun(ctx, c, id, run)
	if err != nil {
		return played, err
	}
	return played, s.queries.InsertRun(ctx, id, c.Actor.ID, "", rawjson.Of(run))
}

// loadRun reads one of the caller's runs, and returns its text for saveRun.
func (s *Server) loadRun(ctx context.Context, c *Call, id string, into any) ([]byte, error) {
	text, err := s.queries.Run(ctx, id, c.Actor.ID)
	if _, isTestRun := into.(*testRun); errors.Is(err, pgx.ErrNoRows) || err == nil && isTestRun != (id[:4] == "tst_") {
		return nil, arcade.Refuse(404, "NOT_FOUND", "You have no such run.")
	}
	return text, cmp.Or(err, json.Unmarshal(text, into))
}

func errRunMoved() error { return arcade.Refuse(409, "CONFLICT", "The run is at another step.") }

func (s *Server) saveRun(ctx context.Context, id string, was []byte, run any) error {
	saved, err := s.queries.UpdateRun(ctx, rawjson.Of(run), id, was)
	if err == nil && saved == 0 {
		return errRunMoved()
	}
	return err
}

// briefRun is the most steps that are not charged as heavy work, so that a grid game can be stepped through.
const briefRun = 64

func (s *Server) playRun(ctx context.Context, c *Call, id string, run testRun) (played arcade.TestRun, err error) {
	if run.Steps > briefRun || run.Project != nil && run.Steps == 0 {
		if err := s.LimitHeavyWork(c); err != nil {
			return played, err
		}
	}
	var game *rounds.Game
	var release func()
	if run.Project != nil {
		game, release, err = s.Catalog.Draft(ctx, run.Project)
	} else {
		game, release, err = s.Catalog.Open(ctx, run.Request.ReleaseID)
	}
	if err != nil {
		return played, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, testRunTime)
	defer cancel()
	played, err = dryrun.TestRun(ctx, game, id, run.Request, run.Steps)
	if message, ok := rounds.RulesFault(err); ok {
		err = arcade.Refuse(422, "INVALID_REQUEST", "The game cannot start: %s", message)
	}
	return played, err
}

func (s *Server) getRun(ctx context.Context, c *Call, _ route.None) (arcade.TestRun, error) {
	var run testRun
	if _, err := s.loadRun(ctx, c, c.PathValue("id"), &run); err != nil {
		return arcade.TestRun{}, err
	}
	return s.playRun(ctx, c, c.PathValue("id"), run)
}

func (s *Server) stepRun(ctx context.Context, c *Call, next nextStep) (arcade.TestRun, error) {
	var run testRun
	id := c.PathValue("id")
	was, err := s.loadRun(ctx, c, id, &run)
	if err != nil {
		return arcade.TestRun{}, err
	}
	if next.Steps != nil && *next.Steps != run.Steps {
		return arcade.TestRun{}, errRunMoved()
	}
	run.Steps++
	played, err := s.playRun(ctx, c, id, run)
	if err != nil {
		return played, err
	}
	run.Steps = played.Steps
	return played, s.saveRun(ctx, id, was, run)
}

func (s *Server) diagnostics(ctx context.Context, c *Call, _ route.None) (diagnosticList, error) {
	query := c.URL.Query()
	after, err := Number("afterSequence", query.Get("afterSequence"))
	if err != nil {
		return diagnosticList{}, err
	}
	run, err := s.getRun(ctx, c, route.None{})
	differs := func(name, value string) bool { return cmp.Or(query.Get(name), value) != value }
	return diagnosticList{Records: slices.DeleteFunc(run.Diagnostics, func(d arcade.Diagnostic) bool {
		return d.Sequence <= after || differs("category", d.Category) || differs("seatId", d.SeatID) || differs("level", d.Level) || differs("type", d.Type)
	})}, err
}
