package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/soma/client"
)

func arcadeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "arcade",
		Short: "Make, find and play live games",
		Long: "These commands call the Arcade of the server that you are logged in to. To call any host of the Common Arcade\n" +
			"protocol instead, set ARCADE_API_URL, and ARCADE_TOKEN or ARCADE_ACTOR_ID.",
	}
	return withVerbs(cmd,
		arcadeInitCommand(),
		arcadeProjectsCommand(),
		arcadePlaytestCommand(),
		arcadeGamesCommand(),
		arcadeMatchesCommand(),
		arcadePlayCommand(),
		arcadeAgentCommand(),
		arcadeReplayCommand(),
		arcadeTestCommand(),
		arcadeKeysCommand(),
		arcadeShow("arcade", "status", "Say what the host can do", func(ctx context.Context, host *client.Arcade, _ []string) (any, error) { return host.Status(ctx) }),
		arcadeDoctorCommand(),
		&cobra.Command{
			Use: "version", Short: "Print the versions of Rung and the protocol", Example: "  rung arcade version",
			RunE: func(cmd *cobra.Command, _ []string) error {
				return printLine(cmd, "rung %s %s", version(), arcade.APIVersion)
			},
		},
	)
}

// arcadeOf returns the host that the environment names, or else the server's own.
// A token saved for the server never goes to another host.
func arcadeOf(r *remote) *client.Arcade {
	token := strings.TrimSpace(os.Getenv("ARCADE_TOKEN"))
	if actor := os.Getenv("ARCADE_ACTOR_ID"); token == "" && actor != "" {
		token = "local:" + actor
	}
	if base := os.Getenv("ARCADE_API_URL"); base != "" {
		return client.NewArcade(base, client.Options{Token: token})
	}
	return client.NewArcade(r.url+"/arcade", client.Options{Token: cmp.Or(token, r.token)})
}

func explainArcade(err error) error {
	problem, ok := errors.AsType[*arcade.Problem](err)
	if !ok {
		return err
	}
	if problem.Status == http.StatusUnauthorized {
		return fmt.Errorf("%s Run `rung login`, or set ARCADE_TOKEN", plain(problem.Error()))
	}
	return errors.New(plain(problem.Error()))
}

// withArcade makes body the code of cmd.
func withArcade(cmd *cobra.Command, body func(*cobra.Command, *client.Arcade, []string) error) *cobra.Command {
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		return explainArcade(body(cmd, arcadeOf(r), args))
	})
}

// arcadeShow returns a command that prints what it gets as JSON.
func arcadeShow(parent, use, short string, get func(context.Context, *client.Arcade, []string) (any, error)) *cobra.Command {
	cmd := verbOf(parent, use, short)
	cmd.Flags().Bool("json", true, "print JSON, as it always does")
	return withArcade(cmd, func(cmd *cobra.Command, host *client.Arcade, args []string) error {
		thing, err := get(cmd.Context(), host, args)
		if err != nil {
			return err
		}
		return printJSON(cmd, thing)
	})
}

// byID turns a client's method that takes one id into what arcadeShow takes.
func byID[T any](method func(*client.Arcade, context.Context, string) (T, error)) func(context.Context, *client.Arcade, []string) (any, error) {
	return func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
		return method(host, ctx, args[0])
	}
}

func arcadeList[T any](cmd *cobra.Command, fetch func(context.Context, *client.Arcade, []string) ([]T, error), header []any, row func(T) []any) *cobra.Command {
	return listCommand(cmd, func(ctx context.Context, r *remote, args []string) ([]T, error) {
		things, err := fetch(ctx, arcadeOf(r), args)
		return things, explainArcade(err)
	}, header, row)
}

func arcadeGamesCommand() *cobra.Command {
	return withVerbs(&cobra.Command{Use: "games", Short: "Find games"},
		arcadeList(verbOf("arcade games", "search [QUERY]", "List the games whose title, summary or tags hold QUERY"),
			func(ctx context.Context, host *client.Arcade, args []string) ([]arcade.Manifest, error) {
				games, err := host.Games(ctx)
				return slices.DeleteFunc(games, func(m arcade.Manifest) bool { return !m.Mentions(append(args, "")[0]) }), err
			},
			[]any{"GAME", "TITLE", "MODE", "SEATS"},
			func(m arcade.Manifest) []any {
				seats := fmt.Sprint(m.Spec.Seats.Min)
				if m.Spec.Seats.Max > m.Spec.Seats.Min {
					seats += fmt.Sprint("-", m.Spec.Seats.Max)
				}
				return []any{m.Metadata.ID, m.Metadata.Title, m.Spec.Mode, seats}
			}),
		arcadeShow("arcade games", "info GAME", "Print a game's manifest and releases", func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
			manifest, err := host.Game(ctx, args[0])
			if err != nil {
				return nil, err
			}
			releases, err := host.Releases(ctx, args[0])
			return map[string]any{"manifest": manifest, "releases": releases}, err
		}),
	)
}

func arcadeKeysCommand() *cobra.Command {
	var key arcade.NewAccessKey
	create := arcadeShow("arcade keys", "create NAME --scopes matches:play", "Make an access key, and print its token this once",
		func(ctx context.Context, host *client.Arcade, args []string) (any, error) {
			key.Name = args[0]
			return host.CreateKey(ctx, key)
		})
	create.Flags().StringSliceVar(&key.Scopes, "scopes", []string{arcade.ScopePlay}, "what it may do: projects:read, projects:write, releases:publish, matches:play")
	create.Flags().IntVar(&key.Days, "days", 30, "how long it lasts, up to 90")
	return withVerbs(&cobra.Command{Use: "keys", Short: "Give agents tokens of limited scope"}, create,
		arcadeList(verbOf("arcade keys", "list", "List your access keys"),
			func(ctx context.Context, host *client.Arcade, _ []string) ([]arcade.AccessKey, error) {
				return host.Keys(ctx)
			},
			[]any{"KEY", "NAME", "SCOPES", "EXPIRES"},
			func(k arcade.AccessKey) []any {
				return []any{k.ID, k.Name, strings.Join(k.Scopes, ","), localTime(&k.ExpiresAt)}
			}),
		withArcade(verbOf("arcade keys", "revoke KEY", "End an access key"),
			func(cmd *cobra.Command, host *client.Arcade, args []string) error {
				return host.RevokeKey(cmd.Context(), args[0])
			}),
	)
}

func arcadeDoctorCommand() *cobra.Command {
	cmd := withJSON(verbOf("arcade", "doctor", "Check the host, its catalog and your token"))
	return withArcade(cmd, func(cmd *cobra.Command, host *client.Arcade, _ []string) error {
		discovery, unfound := host.Discover(cmd.Context())
		if unfound == nil && discovery.Protocol != arcade.APIVersion {
			unfound = fmt.Errorf("the host speaks %q", discovery.Protocol)
		}
		games, unlisted := host.Games(cmd.Context())
		me, unknown := host.Me(cmd.Context())
		rows, report := [][]any{{"CHECK", "RESULT"}}, map[string]any{}
		for _, check := range []struct {
			name, found string
			err         error
		}{{"host", discovery.Issuer, unfound}, {"catalog", fmt.Sprint(len(games), " games"), unlisted}, {"token", me.ID + " may " + strings.Join(me.Scopes, ", "), unknown}} {
			if check.err != nil {
				check.found = "FAILED: " + explainArcade(check.err).Error()
			}
			rows, report[check.name] = append(rows, []any{check.name, check.found}), map[string]any{"ok": check.err == nil, "detail": check.found}
		}
		return reportedUnless(cmp.Or(unfound, unlisted, unknown) == nil, showTable(cmd, report, rows))
	})
}
