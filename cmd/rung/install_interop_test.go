//go:build interop && unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
)

// TestInstalledWithNoCheckout builds the last commit twice over, which is too slow for every change.
func TestInstalledWithNoCheckout(t *testing.T) {
	dir, target := t.TempDir(), runtime.GOOS+"/"+runtime.GOARCH
	build := exec.Command("sh", "-ec", `
		git clone -q "file://$1" clone
		(cd clone && GOBIN="$PWD/../bin" go install ./cmd/rung && DIST=../dist tools/dist.sh "$2")
		rm -rf clone
		cd dist && shasum -a 256 -c SHA256SUMS && tar -xzf rung-*.tar.gz && grep -q wazero rung-*/THIRD_PARTY_NOTICES`, "sh", testenv.Root(t), target)
	build.Dir = dir
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}

	for name, bin := range map[string]string{"go install": "bin", "archive": "dist/rung-" + strings.ReplaceAll(target, "/", "-")} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", filepath.Join(dir, bin)+":"+os.Getenv("PATH"))
			t.Chdir(t.TempDir())
			rungIn(t, ".", "play", "nano", "random", "--max-turns", "20")
			ladder := client.New(spawn(t, "up", "--listen", "127.0.0.1:0").printed(t, "Site and API"), client.Options{})
			testenv.Poll(t, "a rated match", func() bool {
				return succeed(ladder.Season(t.Context(), client.SeasonID{Game: "ants", Slug: "demo"})).MatchesPlayed > 0
			})
		})
	}
}
