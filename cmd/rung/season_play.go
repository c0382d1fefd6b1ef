package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/rung/internal/registry"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
)

// toggleCommands returns enable and disable for a season's boards or baselines.
func toggleCommands[T any](group string, toggle func(*remote, context.Context, client.SeasonID, string, bool) (T, error)) (commands []*cobra.Command) {
	for verb, short := range map[string]string{"enable": "Put some in play", "disable": "Take some out of play"} {
		commands = append(commands, seasonAct("season "+group, verb+" GAME/SEASON NAME...", short, func(r *remote, ctx context.Context, id client.SeasonID, names []string) error {
			for _, name := range names {
				if _, err := toggle(r, ctx, id, name, verb == "enable"); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
			return nil
		}))
	}
	return commands
}

func seasonBoardsCommand() *cobra.Command {
	cmd := seasonList("boards", "List a season's boards, and put them in and out of play",
		func(r *remote, ctx context.Context, id client.SeasonID) ([]client.Board, error) {
			return r.Boards(ctx, id, client.BoardQuery{})
		},
		[]any{"BOARD", "SEATS", "STATUS", "IN PLAY", "HIDDEN", "MATCHES", "WHY NONE"}, func(b client.Board) []any {
			return []any{b.MapID, b.Players, cmp.Or(b.Code, b.Status), b.Enabled, b.Hidden, b.Matches, b.Idle}
		})
	cmd.AddCommand(toggleCommands("boards", (*remote).ToggleBoard)...)
	return withVerbs(cmd, seasonAct("season boards", "remove GAME/SEASON BOARD", "Remove a refused board", func(r *remote, ctx context.Context, id client.SeasonID, args []string) error {
		return r.RemoveBoard(ctx, id, args[0])
	}))
}

func seasonBaselinesCommand() *cobra.Command {
	cmd := seasonList("baselines", "List and add a season's baselines, and put them in and out of play", (*remote).Baselines,
		[]any{"BASELINE", "KIND", "CLASS", "STATUS", "WHY"}, func(b client.Baseline) []any {
			return []any{b.Slug, b.Kind, b.Class, b.Status, strings.TrimSpace(b.RejectReason + " " + b.RejectDetail)}
		})
	cmd.AddCommand(toggleCommands("baselines", (*remote).ToggleBaseline)...)
	return withVerbs(cmd, seasonAct("season baselines", "add GAME/SEASON NAME ENTRY", "Put an entry or a shipped baseline in play under a name", (*remote).addBaseline))
}

func (r *remote) addBaseline(ctx context.Context, id client.SeasonID, args []string) error {
	season, err := r.Season(ctx, id)
	if err != nil {
		return err
	}
	bundle, err := registry.FromLadder(ctx, r.Client, season.EngineDigest)
	if err != nil {
		return err
	}
	files, err := roster.ReadForLadder(ctx, os.Stderr, bundle, args[1])
	if err != nil {
		return err
	}
	baseline, err := r.UploadBaseline(ctx, id, args[0], client.Files(files.Parts()), true)
	if err != nil {
		return err
	}
	version, err := r.AwaitVersion(ctx, baseline.VersionID, nil)
	if err == nil && lifecycle.VersionStatus(version.Status) == lifecycle.Rejected {
		return &client.Error{Code: version.RejectReason, Detail: version.RejectDetail}
	}
	return err
}
