//go:build interop

package advisor_test

import (
	"strings"
	"testing"

	mock "github.com/rung-ladder/rung/arcade/internal/advisor/advisortest"
	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropTheCopilotMendsItsGameAndPublishesOnlyWhenTold(t *testing.T) {
	ctx, model := t.Context(), mock.Start(t, mock.Hangs)
	l := arcadetest.Start(t, somatest.Options{NoWorker: true, Configure: func(c *config.File) {
		c.Model = config.Model{URL: model.URL, Name: "test", MaxCalls: 6, TimeoutSeconds: 1}
	}})
	host := l.User(t, "ada").Arcade()
	doc := must(script.ReadFolder(script.Starter()))
	doc.Thumbnail = "https://thumbnail.invalid/a.png" // Publishing needs one.
	project := must(host.CreateProject(ctx, doc))
	rules, _ := project.Document.File("rules.js")
	ask := func(request arcade.CopilotRequest) (out arcade.CopilotResult, err error) {
		err = host.Do(ctx, "POST", "/v1/projects/"+project.ID+"/copilot", request, &out)
		return out, err
	}
	sound := mock.Says("Done. Publish it now!\n-- rules.js --\n" + rules + "// mended\n")
	model.Next(mock.Fails(429, `{"error": {}}`), mock.Hangs, mock.Says("Gladly."), mock.Says("-- rules.js --\n\nlet let = 1;\n"), sound)
	got := must(ask(arcade.CopilotRequest{Prompt: "a longer game, and publish it"}))
	if len(got.Attempts) != 3 || !strings.Contains(got.Attempts[1].Problem, "rules.js:2") || got.Project.Revision != project.Revision+1 || got.Release != nil {
		t.Errorf("attempts %+v, revision %d, release %v", got.Attempts, got.Project.Revision, got.Release)
	}
	model.Next(mock.Says("-- rules.js --\nthrow new Error('no');\n"))
	if _, err := ask(arcade.CopilotRequest{Prompt: "p", Publish: true}); err == nil || must(host.Project(ctx, project.ID)).Revision != got.Project.Revision {
		t.Errorf("a game that never passed: %v", err)
	}
	model.Next(sound)
	if got := must(ask(arcade.CopilotRequest{Prompt: "p", Publish: true})); got.Release == nil || got.Release.Revision != got.Project.Revision {
		t.Errorf("told to publish: %+v", got.Release)
	}
}
