package mcptools

import (
	"context"
	"net/url"
	"strconv"

	"github.com/rung-ladder/rung/arcade/internal/skill"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
)

type projectID struct {
	ProjectID string `json:"projectId"`
}

type revision struct {
	projectID
	Revision int `json:"revision" jsonschema:"the project's present revision"`
}

type document struct {
	Document object `json:"document" jsonschema:"a whole game document; arcade.authoring_guide has an example"`
}

// plainThumbnail is one gold pixel, so that an agent which cannot draw can still publish.
const plainThumbnail = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4tNEEAARwAdgiEKp9AAAAAElFTkSuQmCC"

func (t toolbox) addProjects() {
	add(t, tool{name: "arcade.authoring_guide", key: "guide", does: "How to play and write games here, with a whole small game to start from."},
		func(context.Context, caller, struct{}) (object, error) {
			example, err := script.ReadFolder(script.Starter())
			example.Thumbnail = plainThumbnail
			return object{"text": skill.Text, "example": example}, err
		})
	add(t, tool{"arcade.create_project", "project", "Start a game from a document.", true},
		func(ctx context.Context, c caller, in document) (arcade.Project, error) {
			return c.arcade.CreateProject(ctx, in.Document)
		})
	add(t, tool{name: "arcade.get_project", key: "project", does: "Read a project's latest revision."},
		func(ctx context.Context, c caller, in projectID) (arcade.Project, error) {
			return c.arcade.Project(ctx, in.ProjectID)
		})
	add(t, tool{"arcade.update_project", "project", "Save a whole document as the next revision.", true},
		func(ctx context.Context, c caller, in struct {
			revision
			document
		}) (arcade.Project, error) {
			return c.arcade.UpdateProject(ctx, in.ProjectID, in.Revision, in.Document)
		})
	add(t, tool{name: "arcade.test_project", key: "run", does: "Run a project's rules twice from one seed, and report errors, warnings and timings."},
		func(ctx context.Context, c caller, in struct {
			projectID
			Seed string `json:"seed,omitempty"`
		}) (run object, err error) {
			// A grid game answers with a test run, and any other with a runtime test.
			err = c.arcade.Do(ctx, "POST", "/v1/projects/"+url.PathEscape(in.ProjectID)+"/runs", arcade.NewRuntimeTest{Seed: in.Seed}, &run)
			return run, err
		})
	add(t, tool{"arcade.publish_project", "release", "Release a revision to everyone, for good. Do this only when asked to.", true},
		func(ctx context.Context, c caller, in revision) (arcade.StudioRelease, error) {
			return c.arcade.Publish(ctx, in.ProjectID, in.Revision)
		})
}

type runID struct {
	RunID string `json:"runId"`
}

func (t toolbox) addTestRuns() {
	add(t, tool{"arcade.create_test_run", "testRun", "Play a release between two test seats, and keep diagnostics.", true},
		func(ctx context.Context, c caller, in struct {
			ReleaseID        string `json:"releaseId,omitempty" jsonschema:"default: tic-tac-toe"`
			Seed             string `json:"seed,omitempty"`
			FirstPreference  []int  `json:"firstPreference,omitempty" jsonschema:"in a grid game, the first seat's cells, best first"`
			SecondPreference []int  `json:"secondPreference,omitempty"`
			Execution        string `json:"execution,omitempty" jsonschema:"step or complete"`
			IdempotencyKey   string `json:"idempotencyKey,omitempty"`
		}) (arcade.TestRun, error) {
			return c.arcade.CreateTestRun(ctx, arcade.NewTestRun{
				ReleaseID: in.ReleaseID, Seed: in.Seed, FirstPreference: in.FirstPreference, SecondPreference: in.SecondPreference, Execution: in.Execution,
			}, in.IdempotencyKey)
		})
	add(t, tool{name: "arcade.get_test_run", key: "testRun", does: "Read a test run."},
		func(ctx context.Context, c caller, in runID) (arcade.TestRun, error) {
			return c.arcade.TestRun(ctx, in.RunID)
		})
	add(t, tool{name: "arcade.query_test_logs", key: "diagnostics", does: "Filter a test run's diagnostics."},
		func(ctx context.Context, c caller, in struct {
			runID
			Category      string `json:"category,omitempty"`
			SeatID        string `json:"seatId,omitempty"`
			Level         string `json:"level,omitempty"`
			Type          string `json:"type,omitempty"`
			AfterSequence int    `json:"afterSequence,omitempty"`
		}) (object, error) {
			records, err := c.arcade.Diagnostics(ctx, in.RunID, url.Values{
				"category": {in.Category}, "seatId": {in.SeatID}, "level": {in.Level}, "type": {in.Type}, "afterSequence": {strconv.Itoa(in.AfterSequence)},
			})
			return object{"records": records, "nextCursor": nil}, err
		})
}
