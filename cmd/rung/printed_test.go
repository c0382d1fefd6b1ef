//go:build unix

package main

import (
	"html"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// printedOn returns the commands that a page of the site offers for copying.
func printedOn(t *testing.T, address, token string) (commands []string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	check(t, err)
	request.AddCookie(&http.Cookie{Name: client.SessionCookie, Value: token})
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	check(t, err)
	for _, block := range regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindAllStringSubmatch(string(page), -1) {
		commands = append(commands, strings.Split(html.UnescapeString(block[1]), "\n")...)
	}
	return commands
}

// runPrinted runs commands in a folder, but for the one that starts with skip.
func runPrinted(t *testing.T, dir string, commands []string, skip string, env ...string) (said string) {
	t.Helper()
	for _, command := range commands {
		if skip != "" && strings.HasPrefix(command, skip) {
			continue
		}
		shell := exec.CommandContext(t.Context(), "sh", "-c", command)
		shell.Dir, shell.Env = dir, append(rungCommand().Env, env...)
		out, err := shell.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		said += string(out)
	}
	return said
}

func TestTheSitesCommandsWorkAsPrinted(t *testing.T) {
	l, ctx := startLadder(t, somatest.Options{Games: []string{"cycles"}}), t.Context()

	t.Run("the starter goes to the season on show", func(t *testing.T) {
		l.Season(t, "cycles", map[string]any{"name": "Other"}, client.Shipped{})
		l.Season(t, "cycles", nil, client.Shipped{Boards: []string{"duel-2p"}})
		l.User(t, "ada")
		session, err := l.Anonymous.SignIn(ctx, "ada", somatest.Password)
		check(t, err)
		commands := printedOn(t, l.URL+"/submit?game=cycles&season=test", session.Token)
		for i := range commands { // Go is the one compiler that these tests can count on.
			commands[i] = strings.Replace(commands[i], "--lang cpp", "--lang go", 1)
		}
		said := runPrinted(t, t.TempDir(), commands, "rung login "+l.URL, "RUNG_SERVER="+l.URL, "RUNG_TOKEN="+session.Token)
		if strings.Count(said, "on the ladder in cycles/test") != len(entry.Kinds()) {
			t.Errorf("%q said: %s", commands, said)
		}
	})

	t.Run("a cartridge's archive is signed and taken", func(t *testing.T) {
		dir := t.TempDir()
		check(t, os.CopyFS(filepath.Join(dir, "dist"), os.DirFS(testenv.Root(t, "cartridge", "games", "cycles", "bundle"))))
		runPrinted(t, dir, printedOn(t, l.URL+"/admin/cartridges", l.AdminToken), "rung cartridge build")
		key, err := os.ReadFile(filepath.Join(dir, "rung.key.pub"))
		check(t, err)
		archive, err := os.ReadFile(filepath.Join(dir, "game.tar.gz"))
		check(t, err)
		_, err = l.Admin.Trust(ctx, client.NewTrustKey{PublicKey: string(key)})
		check(t, err)
		_, err = l.Admin.UploadCartridge(ctx, archive)
		check(t, err)
	})
}
