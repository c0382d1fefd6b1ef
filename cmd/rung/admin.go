package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/soma/client"
)

func adminCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "admin",
		Short:   "Manage a server's people, keys, workers and backups",
		Example: "  rung admin status\n  rung admin invite ants/course class.csv > links.csv\n  rung admin backup rung.zip",
	}
	return withVerbs(cmd,
		adminStatusCommand(), adminQueueCommand(), adminWorkersCommand(), adminAuditCommand(),
		adminUsersCommand(), adminResetCommand(), adminTeamsCommand(), adminStorageCommand(),
		adminInviteCommand(), adminParticipantsCommand(), adminSeasonAdminsCommand(),
		adminKeysCommand(), adminCartridgesCommand(), adminRuntimesCommand(),
		adminBackupCommand(), adminRestoreCommand(), adminRecoverCommand(),
	)
}

func adminStatusCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{Use: "status", Short: "Show the queue, and why anything waits", Example: "  rung admin status"})
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, _ []string) error {
		s, err := r.Status(cmd.Context())
		if err != nil {
			return err
		}
		rows := [][]any{
			{"Workers", fmt.Sprintf("%d, with %d slots", s.Workers, s.Slots)},
			{"Matches", fmt.Sprintf("%d waiting, %d playing, %d to rate; %d an hour", s.Pending, s.Playing, s.Unrated, s.MatchesPerHour)},
			{"In admission", s.Admissions},
		}
		for _, p := range s.Problems {
			rows = append(rows, []any{p.Code, strings.TrimSpace(p.Season + " " + p.Detail)})
		}
		return showTable(cmd, s, rows)
	})
}

func adminQueueCommand() *cobra.Command {
	return listCommand(&cobra.Command{Use: "queue", Short: "List the 200 oldest matches that have not ended", Example: "  rung admin queue"},
		func(ctx context.Context, r *remote, _ []string) ([]client.Match, error) {
			list, err := r.Queue(ctx, client.Page{Limit: 200})
			return list.Matches, err
		}, []any{"MATCH", "SEASON", "BOARD", "STATUS"}, func(m client.Match) []any {
			return []any{m.MatchID, m.Game + "/" + m.Season, m.Map, m.Status}
		})
}

func adminWorkersCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{Use: "workers", Short: "List the workers, or sideline one", Example: "  rung admin workers"},
		func(ctx context.Context, r *remote, _ []string) ([]client.Worker, error) { return r.Workers(ctx) },
		[]any{"WORKER", "NAME", "PLAYING", "SEEN", "STATE"}, func(w client.Worker) []any {
			state := "gone"
			if w.Sidelined {
				state = "sidelined: " + w.Reason
			} else if w.Live {
				state = "live"
			}
			return []any{w.WorkerID, w.Name, fmt.Sprintf("%d of %d", w.Playing, w.Slots), localTime(&w.SeenAt), state}
		})
	set := func(sidelined bool) func(context.Context, *remote, []string) error {
		return func(ctx context.Context, r *remote, args []string) error {
			return r.SidelineWorker(ctx, args[0], sidelined)
		}
	}
	return withVerbs(cmd,
		actCommand("admin workers", "sideline WORKER", "Give a worker no more matches", set(true)),
		actCommand("admin workers", "reinstate WORKER", "Let a sidelined worker play again", set(false)),
	)
}

func adminAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit [GAME/SEASON]", Short: "List what admins have done, newest first",
		Example: "  rung admin audit\n  rung admin audit ants/spring --last 1000 --json",
	}
	last := cmd.Flags().Uint("last", 50, "show at most `N` lines")
	return listCommand(cmd, func(ctx context.Context, r *remote, args []string) (lines []client.AuditLine, err error) {
		fetch := r.AuditLog
		if len(args) == 1 {
			season, err := parseSeason(args[0])
			if err != nil {
				return nil, err
			}
			fetch = func(ctx context.Context, page client.Page) (client.AuditLog, error) {
				return r.SeasonAuditLog(ctx, season, page)
			}
		}
		for cursor := ""; uint(len(lines)) < *last; {
			log, err := fetch(ctx, client.Page{Limit: int(min(*last-uint(len(lines)), 200)), Cursor: cursor})
			if lines, cursor = append(lines, log.Lines...), log.NextCursor; cursor == "" {
				return lines, err
			}
		}
		return lines, nil
	}, []any{"AT", "WHO", "DID", "SEASON", "TO", "DETAIL"}, func(l client.AuditLine) []any {
		return []any{localTime(&l.At), l.Actor, l.Action, l.Season, l.Subject, fmt.Sprintf("%.80s", strings.TrimPrefix(string(l.Detail), "{}"))}
	})
}
