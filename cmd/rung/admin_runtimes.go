package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func adminRuntimesCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "runtimes", Short: "List the builds that Python and JavaScript run on, or add one",
		Example: "  rung admin runtimes\n  rung admin runtimes upload quickjs.wasm",
	}, func(ctx context.Context, r *remote, _ []string) ([]client.Runtime, error) { return r.Runtimes(ctx) },
		[]any{"KIND", "BUILD", "DIGEST", "STATUS"}, func(build client.Runtime) []any {
			return []any{build.Kind, build.Label, build.Digest, runtimeStatus(build)}
		})
	var reason string
	use := actCommand("admin runtimes", "use DIGEST GAME/SEASON", "Move a season's scripts to a build; their uncounted matches are cancelled",
		func(ctx context.Context, r *remote, args []string) error {
			season, err := parseSeason(args[1])
			if err != nil {
				return err
			}
			return errOf(r.PatchRuntime(ctx, season, client.RuntimePatch{Digest: args[0], Reason: reason}))
		})
	use.Flags().StringVar(&reason, "reason", "", "`TEXT` for the audit log")
	return withVerbs(cmd, uploadRuntimeCommand(), use,
		actCommand("admin runtimes", "activate DIGEST", "Make it the build that new seasons take", func(ctx context.Context, r *remote, args []string) error {
			return errOf(r.ActivateRuntime(ctx, args[0]))
		}),
		actCommand("admin runtimes", "remove DIGEST", "Delete an uploaded build that no season has used", func(ctx context.Context, r *remote, args []string) error {
			return r.RemoveRuntime(ctx, args[0])
		}),
	)
}

func runtimeStatus(build client.Runtime) string {
	status := build.Status
	if build.Active {
		status = "active"
	}
	if build.Status != client.Refused {
		status += ", " + build.State
	}
	if build.CompilingS > 0 {
		status += fmt.Sprintf(" for %d s", build.CompilingS)
	}
	return strings.TrimSuffix(status+": "+build.Detail, ": ")
}

func uploadRuntimeCommand() *cobra.Command {
	cmd := withJSON(verbOf("admin runtimes", "upload FILE", "Send a build, and wait until a worker has checked it"))
	cmd.Long = `Upload takes a .whl of Python for WASI, or a .wasm of QuickJS. No season takes it until you
say so with "use" or "activate". Sending this release's own build supplies a server that has no network.`
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		name := filepath.Base(args[0])
		kind := fetch.KindOfBuild(name)
		if kind == "" {
			return cli.Misusef("%s: a build is a .whl of Python or a .wasm of QuickJS", args[0])
		}
		data, err := userfile.Read(args[0], fetch.MaxRuntimeBytes)
		if err != nil {
			return err
		}
		build, err := r.UploadRuntime(cmd.Context(), client.NewRuntime{Kind: kind, Label: fmt.Sprintf("%.100s", name)}, data)
		if err == nil && build.Status == client.Checking {
			build, err = followRuntime(cmd, r, build)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return showLine(cmd, build, "accepted for %s: %s", build.Kind, build.Digest)
	})
}

// followRuntime fails unless the build passes its check.
func followRuntime(cmd *cobra.Command, r *remote, build client.Runtime) (client.Runtime, error) {
	notice(cmd, "Waiting for a worker to compile it")
	said := ""
	build, err := r.AwaitRuntime(cmd.Context(), build.Digest, func(now client.Runtime) {
		if status := runtimeStatus(now); now.Status == client.Checking && status != said {
			said = status
			notice(cmd, "%s", status)
		}
	})
	if err == nil && build.Status == client.Refused {
		err = &client.Error{Code: "RUNTIME_INVALID", Detail: build.Detail}
	}
	return build, err
}
