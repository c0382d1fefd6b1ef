package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
)

func submitCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "submit ENTRY | MODEL MANIFEST",
		Short: "Enter a bot or a model in a season, and follow its verdict",
		Long: `Submit packs an entry as "rung pack" does, uploads it, and waits until it is on the
ladder (exit 0) or rejected (exit 1). The deadline counts the upload, not the wait.

ENTRY is a script (bot.py, bot.js, bot.ts), a .wasm program, an .onnx model, or a
folder, .zip or .tar.gz that holds one. Go, Rust, C and C++ are built first.
A script given alone brings the files that it imports, and no others.`,
		Example: "  rung submit bot.py\n  rung submit --game ants my-bot\n  rung submit --season ants/spring --name scout model.onnx manifest.json",
		Args:    cobra.RangeArgs(1, 2),
	})
	var s client.Submission
	cmd.Flags().StringVar(&s.Game, "game", "", "the `GAME`'s slug (default: the server's first)")
	cmd.Flags().StringVar(&s.Season, "season", "", "the `SEASON`, or GAME/SEASON, if several are open to you")
	cmd.Flags().StringVar(&s.Model, "name", "", "the `NAME` of the entry that this is a version of (default: the folder's or file's)")
	cmd.Flags().StringVar(&s.Owner, "team", "", "enter for this `TEAM` (default: your team in the season, else you)")
	cmd.Flags().StringVar(&s.Note, "note", "", "a `NOTE` on what changed")
	noWait := cmd.Flags().Bool("no-wait", false, "stop once the upload is taken")
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		ctx := cmd.Context()
		if err := checkPaths(args); err != nil {
			return err
		}
		if err := aim(ctx, r, &s, args[0]); err != nil {
			return err
		}
		found, err := packing.Entry(ctx, args, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		tellSending(cmd, r, s, found)
		s.Files = client.Files(found.Parts())
		version, err := r.Submit(ctx, s)
		if err == nil && !*noWait {
			version, err = followVersion(cmd, r, version)
		}
		if refusal, ok := errors.AsType[*client.Error](err); ok && asJSON(cmd) {
			return errors.Join(printJSON(cmd, refusal), cli.ErrReported)
		} else if ok && refusal.Status == http.StatusUnprocessableEntity { // It may hold a traceback.
			noticeLines(cmd, "%v", refusal)
			return cli.ErrReported
		}
		if err != nil {
			return err
		}
		warnOfFinal(cmd, r, version)
		return printVerdict(cmd, r, version)
	})
}

// aim fills in where a submission goes, and asks whether it would be taken before anything is built or sent.
func aim(ctx context.Context, r *remote, s *client.Submission, path string) error {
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
	s.Game, s.Season, s.Model = strings.ToLower(s.Game), strings.ToLower(s.Season), cmp.Or(s.Model, entryName(path))
	may, err := r.Eligibility(ctx, s.Game, s.SubmissionTarget)
	if err == nil && !may.Accepted {
		err = &client.Error{Code: may.Code, Detail: may.Detail}
	}
	return err
}

func checkPaths(words []string) error {
	for _, word := range words {
		if _, err := os.Stat(word); errors.Is(err, fs.ErrNotExist) && strings.Contains(word, " -") {
			return cli.Misusef("%s: a ladder gives an entry no arguments; put the values in its files", word)
		} else if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: no such file or folder", word)
		}
	}
	return checkPair(words)
}

var (
	// copyNumber is what a browser adds to the name of a second download.
	copyNumber = regexp.MustCompile(` ?\(\d+\)$`)
	// commonFolders hold anything, and so name nothing.
	commonFolders = []string{"downloads", "desktop", "documents", "tmp", "temp", "src", string(filepath.Separator)}
)

// entryName names an entry after its folder or file. A file whose name says
// nothing is named as its folder would be, so that both are versions of one entry.
func entryName(path string) string {
	path, _ = filepath.Abs(path)
	name, folder := roster.LabelOf(path), filepath.Dir(path)
	home, _ := os.UserHomeDir()
	info, err := os.Stat(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case name == "model":
		name = filepath.Base(folder)
	case err != nil, info.IsDir(), extension == ".onnx", extension == ".wasm":
	default:
		name = cmp.Or(copyNumber.ReplaceAllString(name, ""), name)
		telling := folder != home && !slices.Contains(commonFolders, strings.ToLower(filepath.Base(folder)))
		if telling && slices.Contains([]string{"bot", "main", "entry"}, strings.ToLower(name)) {
			name = filepath.Base(folder)
		}
	}
	return fmt.Sprintf("%.64s", name)
}

func tellSending(cmd *cobra.Command, r *remote, s client.Submission, found entry.Found) {
	notice(cmd, "Sending %s to %s at %s", s.Model, strings.TrimSuffix(s.Game+"/"+s.Season, "/"), r.url)
	notice(cmd, "  %s, %d bytes: %s", entry.Title(found.Kind), found.Size(), someOf(mainFirst(found.Main(), found.Files.Names())))
	if len(found.LeftOut) > 0 {
		notice(cmd, "  Left out: %s", someOf(found.LeftOut))
	}
	for _, note := range found.Notes {
		notice(cmd, "  Note: %s", note)
	}
}

// waits says what a version waits for in each phase.
var waits = map[lifecycle.Phase]string{
	lifecycle.Queued:        "queued, and waiting for a worker to check it",
	lifecycle.Verifying:     "being checked on the game's reference views",
	lifecycle.AwaitingTrial: "admitted, and waiting for the end of its trial match",
}

func followVersion(cmd *cobra.Command, r *remote, version client.Version) (client.Version, error) {
	phase := ""
	decided, err := r.AwaitVersion(cmd.Context(), version.VersionID, func(v client.Version) {
		if now := cmp.Or(v.WaitsFor, waits[lifecycle.Phase(v.Phase)], strings.ReplaceAll(v.Phase, "_", " ")); now != phase && !v.Decided() {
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
	defer offerTrialLog(cmd, r, v)
	switch {
	case asJSON(cmd):
		return reportedUnless(passed, printJSON(cmd, v))
	case !passed:
		noticeLines(cmd, "%v", &client.Error{Code: cmp.Or(v.RejectReason, v.Status), Detail: v.RejectDetail})
		return cli.ErrReported
	}
	line := fmt.Sprintf("%s v%d is %s in %s/%s", v.Model, v.Version, strings.ReplaceAll(v.Phase, "_", " "), v.Game, v.Season)
	if v.Class != "" {
		line += ", class " + v.Class
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", plain(line), plain(r.url+"/versions/"+v.VersionID))
	return nil
}
