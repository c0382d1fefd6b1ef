package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func arcadeInitCommand() *cobra.Command {
	cmd := verbOf("arcade", "init [FILE]", "Write a game document to start from, by default arcade.json")
	template := cmd.Flags().String("template", "live", "live, or preview for a document without rules")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		doc, err := script.ReadFolder(script.Starter())
		if err != nil {
			return err
		}
		if *template == "preview" {
			doc.Runtime = nil
		} else if *template != "live" {
			return cli.Misusef("--template is %q; it must be live or preview", *template)
		}
		name := append(args, "arcade.json")[0]
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := errors.Join(encoder.Encode(doc), file.Close()); err != nil {
			return err
		}
		return printLine(cmd, "Wrote %s. Next: rung arcade projects create --file %[1]s", name)
	}
	return cmd
}

// readDocument reads a game document, or the folder of a game.
func readDocument(name string) (doc arcade.Document, err error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		if doc, err = script.ReadFolder(os.DirFS(name)); err != nil {
			return doc, fmt.Errorf("%s: %w", name, err)
		}
		return doc, nil
	}
	var text json.RawMessage
	if err := readArcadeFile(name, &text); err != nil {
		return doc, err
	}
	doc, err = arcade.ParseDocument(text)
	if problem, ok := errors.AsType[*arcade.Problem](err); ok {
		err = fmt.Errorf("%s: %s", name, plain(problem.Detail))
	}
	return doc, err
}

func readArcadeFile(name string, into any) error {
	data, err := userfile.Read(name, 4*arcade.MaxFrameBytes)
	if err != nil {
		return err
	}
	return userfile.StrictJSON(name, data, into)
}

func arcadeProjectsCommand() *cobra.Command {
	var file string
	var revision int
	verb := func(use, short string, run func(context.Context, *client.Arcade, []string) (any, error), flags ...string) *cobra.Command {
		cmd := arcadeShow("arcade projects", use, short, run)
		for _, flag := range flags {
			if flag == "file" {
				cmd.Flags().StringVar(&file, flag, "", "a game document, or a game's folder")
			} else {
				cmd.Flags().IntVar(&revision, flag, 0, "the project's current revision")
			}
		}
		return required(cmd, flags...)
	}
	return withVerbs(&cobra.Command{Use: "projects", Short: "Write and publish games"},
		arcadeList(verbOf("arcade projects", "list", "List your projects"),
			func(ctx context.Context, host *client.Arcade, _ []string) ([]arcade.Project, error) {
				return host.Projects(ctx)
			},
			[]any{"PROJECT", "TITLE", "REVISION", "RELEASE"},
			func(p arcade.Project) []any { return []any{p.ID, p.Document.Title, p.Revision, p.ReleaseID} }),
		verb("create --file arcade.json", "Start a project", func(ctx context.Context, host *client.Arcade, _ []string) (any, error) {
			doc, err := readDocument(file)
			if err != nil {
				return nil, err
			}
			return host.CreateProject(ctx, doc)
		}, "file"),
		verb("get ID", "Print a project", byID((*client.Arcade).Project)),
		verb("update ID --file arcade.json --revision 1", "Save the next revision", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
			doc, err := readDocument(file)
			if err != nil {
				return nil, err
			}
			return host.UpdateProject(ctx, args[0], revision, doc)
		}, "file", "revision"),
		verb("publish ID --revision 1", "Release a revision", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
			return host.Publish(ctx, args[0], revision)
		}, "revision"),
		verb("unpublish ID --revision 1", "Hide a game, and stop new matches of it", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
			return host.Unpublish(ctx, args[0], revision)
		}, "revision"),
		verb("fork RELEASE", "Start a project from a release", byID((*client.Arcade).Fork)),
		arcadeRuntimeTestCommand(),
	)
}

func arcadeRuntimeTestCommand() *cobra.Command {
	cmd := withJSON(verbOf("arcade projects", "test ID", "Run a project's rules twice, and report"))
	cmd.Aliases = []string{"test-runtime"}
	file := cmd.Flags().String("file", "", "the test's inputs: {seed, steps, configuration, actions}")
	return withArcade(cmd, func(cmd *cobra.Command, host *client.Arcade, args []string) error {
		var inputs arcade.NewRuntimeTest
		if *file != "" {
			if err := readArcadeFile(*file, &inputs); err != nil {
				return err
			}
		}
		report, err := host.TestProject(cmd.Context(), args[0], inputs)
		if err != nil {
			return err
		}
		rows := [][]any{{"status", report.Status}, {"steps", report.Steps}, {"deterministic", report.Deterministic},
			{"step", fmt.Sprintf("%g ms median, %g ms p95, of %g ms", report.Timing.MedianMS, report.Timing.P95MS, report.Timing.SimulationBudgetMS)}}
		for _, warning := range report.Warnings {
			rows = append(rows, []any{"warning", warning})
		}
		return reportedUnless(report.Status != arcade.Failed && report.Deterministic, showTable(cmd, report, rows))
	})
}

func arcadePlaytestCommand() *cobra.Command {
	var playtest arcade.NewPlaytest
	var file string
	create := arcadeShow("arcade browser-run", "create PROJECT", "Start the record of a playtest", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
		return host.CreatePlaytest(ctx, args[0], playtest)
	})
	create.Flags().StringVar(&playtest.AgentID, "agent", "", "the `ID` of the agent that plays")
	decide := arcadeShow("arcade browser-run", "decide ID --file step.json", "Add a decision to it", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
		var dilemma arcade.Dilemma
		if err := readArcadeFile(file, &dilemma); err != nil {
			return nil, err
		}
		return host.Decide(ctx, args[0], dilemma)
	})
	decide.Flags().StringVar(&file, "file", "", "the step: {step, seatId, observation: {state, actions}, actionId}")
	return withVerbs(&cobra.Command{Use: "browser-run", Short: "Record playtests of a preview"}, create, required(decide, "file"),
		arcadeShow("arcade browser-run", "inspect ID", "Print it", byID((*client.Arcade).Playtest)))
}

func arcadeTestCommand() *cobra.Command {
	var request arcade.NewTestRun
	var stepwise bool
	run := arcadeShow("arcade test", "run --seed 7", "Play a release with simple movers", func(ctx context.Context, host *client.Arcade, _ []string) (any, error) {
		if stepwise {
			request.Execution = "step"
		}
		return host.CreateTestRun(ctx, request, "")
	})
	run.Flags().StringVar(&request.Seed, "seed", "", "the seed")
	run.Flags().StringVar(&request.ReleaseID, "release", "", "the release (default tic-tac-toe)")
	run.Flags().BoolVar(&stepwise, "step", false, `play nothing yet: "rung arcade test step" does`)
	return withVerbs(&cobra.Command{Use: "test", Short: "Test runs and their logs"}, run,
		arcadeShow("arcade test", "step RUN", "Play one more step", byID((*client.Arcade).StepTestRun)),
		arcadeList(verbOf("arcade test", "logs RUN", "Print a run's diagnostics"),
			func(ctx context.Context, host *client.Arcade, args []string) ([]arcade.Diagnostic, error) {
				return host.Diagnostics(ctx, args[0], nil)
			},
			[]any{"STEP", "LEVEL", "TYPE", "SEAT", "MESSAGE"},
			func(d arcade.Diagnostic) []any { return []any{d.Step, d.Level, d.Type, d.SeatID, d.Message} }))
}
