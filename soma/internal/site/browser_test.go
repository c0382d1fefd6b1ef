//go:build interop

package site_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropFromABoardToAWatchedMatch(t *testing.T) {
	l := somatest.Start(t, somatest.Options{Games: []string{"ants"}})
	l.Season(t, "ants", map[string]any{"rules": map[string]any{"execution": map[string]any{"max_turns": 120}}}, client.Shipped{Baselines: []string{"nano"}})
	board, _ := somatest.Bundle(t, "ants").Board("basic-tiny-2p")
	entry := somatest.Files(t, "ants", "micro")
	browsertest.Run(t, "testdata/journey.mjs", map[string]any{
		"base": l.URL, "token": l.AdminToken, "board": board.JSON, "markup": markup,
		"entry": map[string][]byte{"model.onnx": entry.Model, "manifest.json": entry.Manifest},
	})
}

func TestInteropAFolderInTheForm(t *testing.T) {
	l, dir := somatest.Start(t, somatest.Options{Games: []string{"cycles"}}), t.TempDir()
	scriptSeason(t, l)
	l.User(t, "ada")
	bot := scriptCases[0]
	files := fileset.Set{"my-bot/" + bot.main: []byte(bot.bot), "my-bot/" + bot.helper: []byte(bot.helperText), "main.cpp": []byte("int main() {}")}
	for _, litter := range []string{".git/HEAD", ".env", "env/pyvenv.cfg", "env/lib/numpy.py", "lib/__pycache__/moves.pyc", "replays/1.json", "admin.token"} {
		files["my-bot/"+litter] = []byte("litter")
	}
	files["broken.zip"] = check(fileset.Set{"broken/bot.py": []byte("def act(view):\n    return view[\"nothing\"]\n")}.Zip())(t)
	check(0, files.Write(dir))(t)
	browsertest.Run(t, "testdata/folder.mjs", map[string]any{
		"base": l.URL, "password": somatest.Password, "dir": dir, "screenshots": os.Getenv("RUNG_SCREENSHOTS"),
		"filesHash": check(entry.Read(filepath.Join(dir, "my-bot")))(t).Digests().FilesHash,
	})
}

// seasonsScript runs a script in which people run a season of Light Cycles on a new server.
func seasonsScript(t *testing.T, script string) {
	l := somatest.Start(t, somatest.Options{Games: []string{"cycles"}})
	browsertest.Run(t, script, map[string]any{
		"base": l.URL, "token": l.AdminToken, "board": lanes("secret", 12), "screenshots": os.Getenv("RUNG_SCREENSHOTS"),
		"entries": map[string]client.Files{
			"roamer": somatest.Files(t, "cycles", "roamer"), "swerver": somatest.Files(t, "cycles", "swerver"),
			"straight": {Program: bottest.Bot{Answer: straightOn}.Wasm()},
		},
	})
}

func TestInteropACourseInTheBrowserAlone(t *testing.T) { seasonsScript(t, "testdata/course.mjs") }

func TestInteropAContestInTheBrowserAlone(t *testing.T) { seasonsScript(t, "testdata/contest.mjs") }

func TestInteropEveryPage(t *testing.T) {
	w := newWorld(t)
	type visit struct{ Path, Token string }
	link := check(w.Admin.InviteUser(t.Context(), client.Invitee{Handle: "new"}))(t)
	visits, shapes := []visit{{Path: "/nothing"}, {Path: link.URL}}, map[string]bool{}
	query := regexp.MustCompile(`\?.*`)
	// The manual's pages share one template, and that of models has tables, lists and code.
	otherChapters := regexp.MustCompile(`^/docs/([^m]|m[^o])`)
	// A page is seen as the user to whom it shows most.
	for _, who := range []string{"ada", "root", ""} {
		for _, path := range slices.Sorted(maps.Keys(w.crawl(t, who, otherChapters))) {
			if shape := query.ReplaceAllString(ids.ReplaceAllString(path, "ID"), ""); !shapes[shape] {
				shapes[shape], visits = true, append(visits, visit{path, w.tokens[who]})
			}
		}
	}
	if len(visits) < 30 {
		t.Fatalf("the crawl found only %d pages", len(visits))
	}
	browsertest.Run(t, "testdata/pages.mjs", map[string]any{"base": w.URL, "visits": visits, "screenshots": os.Getenv("RUNG_SCREENSHOTS")})
}
