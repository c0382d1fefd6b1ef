package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
)

func submitCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "submit ENTRY | MODEL MANIFEST",
		Short: "Enter a model or a program in a season, and follow its verdict",
		Long: `Submit packs an entry as "rung pack" does, uploads it, and waits until it is on the
ladder (exit 0) or rejected (exit 1). ENTRY is a folder with model.onnx and manifest.json,
a .wasm program, or a folder of Go. The deadline counts the upload, not the wait.`,
		Example: "  rung submit --game ants my-bot\n  rung submit --season ants/spring --name scout model.onnx manifest.json",
		Args:    cobra.RangeArgs(1, 2),
	})
	var s client.Submission
	cmd.Flags().StringVar(&s.Game, "game", "", "the `GAME`'s slug (default: the server's first)")
	cmd.Flags().StringVar(&s.Season, "season", "", "the `SEASON`, or GAME/SEASON, if several are open to you")
	cmd.Flags().StringVar(&s.Model, "name", "", "the `NAME` of the model that this is a version of (default: the folder's or file's)")
	cmd.Flags().StringVar(&s.Owner, "team", "", "enter for this `TEAM` (default: your team in the season, else you)")
	cmd.Flags().StringVar(&s.Note, "note", "", "a `NOTE` on what changed")
	noWait := cmd.Flags().Bool("no-wait", false, "stop once the upload is taken")
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		ctx := cmd.Context()
		if err := aim(ctx, r, &s, args[0]); err != nil {
			return err
		}
		files, err := packing.Entry(ctx, args, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		s.Files = client.Files(files.Parts())
		version, err := r.Submit(ctx, s)
		if err == nil && !*noWait {
			version, err = followVersion(cmd, r, version)
		}
		if refusal, ok := errors.AsType[*client.Error](err); ok && asJSON(cmd) {
			return errors.Join(printJSON(cmd, refusal), cli.ErrReported)
		}
		if err != nil {
			return err
		}
		warnOfFinal(cmd, r, version)
		return printVerdict(cmd, r, version)
	})
}

// aim fills in where a submission goes, and asks whether it would be taken before anything is built or sent.
func aim(ctx context.Context, r *remote, s *client.Submission, entry string) error {
	if game, season, both := strings.Cut(s.Season, "/"); both {
		if s.Game != "" && !strings.EqualFold(s.Game, game) {
			return cli.Misusef("--game %s and --season %s name different games", s.Game, s.Season)
		}
		s.Game, s.Season = game, season
	}
	if s.Game == "" {
		games, err := r.Games(ctx)
		if err != nil {
			return err
		}
		if len(games) == 0 {
			return errors.New("the server has no games")
		}
		s.Game = games[0].Slug
	}
	s.Game, s.Season, s.Model = strings.ToLower(s.Game), strings.ToLower(s.Season), cmp.Or(s.Model, entryName(entry))
	may, err := r.Eligibility(ctx, s.Game, s.SubmissionTarget)
	if err == nil && !may.Accepted {
		err = &client.Error{Code: may.Code, Detail: may.Detail}
	}
	return err
}

// entryName names an entry after its file, or after its folder where the file's name says nothing.
func entryName(entry string) string {
	path, _ := filepath.Abs(entry)
	name := filepath.Base(path)
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".onnx" || ext == ".wasm" {
		name = name[:len(name)-len(ext)]
	}
	if name == "model" {
		name = filepath.Base(filepath.Dir(path))
	}
	return fmt.Sprintf("%.64s", name)
}

func followVersion(cmd *cobra.Command, r *remote, version client.Version) (client.Version, error) {
	phase := ""
	decided, err := r.AwaitVersion(cmd.Context(), version.VersionID, func(v client.Version) {
		if now := cmp.Or(v.WaitsFor, strings.ReplaceAll(v.Phase, "_", " ")); now != phase && !v.Decided() {
			phase = now
			notice(cmd, "%s v%d: %s", v.Model, v.Version, phase)
		}
	})
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "The upload was taken; `rung entries` shows what becomes of %s\n", plain(version.VersionID))
	}
	return decided, err
}

// warnOfFinal says so if a new version will not count, since its owner has chosen another.
func warnOfFinal(cmd *cobra.Command, r *remote, v client.Version) {
	mine, _ := r.MyVersions(cmd.Context(), client.Page{Limit: 200}) // The upload is taken, so this must not fail the command.
	for _, other := range mine.Versions {
		if other.Final && other.Owner == v.Owner && other.Game == v.Game && other.Season == v.Season && v.RejectReason == "" {
			notice(cmd, "Your final version is still %s v%d. For this one to count, run: rung entries final %s", other.Model, other.Version, v.VersionID)
		}
	}
}

func printVerdict(cmd *cobra.Command, r *remote, v client.Version) error {
	passed := lifecycle.VersionStatus(v.Status).Entered() || lifecycle.VersionStatus(v.Status) == lifecycle.Superseded
	if passed && v.Trial != nil && v.Trial.Fault != "" {
		cmd.PrintErrln(plain("warning: not all of its actions were played in its trial; the last time was on " + v.Trial.Fault))
	}
	switch {
	case asJSON(cmd):
		return reportedUnless(passed, printJSON(cmd, v))
	case !passed:
		return &client.Error{Code: cmp.Or(v.RejectReason, v.Status), Detail: v.RejectDetail}
	}
	line := fmt.Sprintf("%s v%d is %s in %s/%s", v.Model, v.Version, strings.ReplaceAll(v.Phase, "_", " "), v.Game, v.Season)
	if v.Class != "" {
		line += ", class " + v.Class
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", plain(line), plain(r.url+"/versions/"+v.VersionID))
	return nil
}
