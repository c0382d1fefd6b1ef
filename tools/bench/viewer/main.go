// Command viewer measures the player in headless Chromium on the largest board:
// the wait for the first frame, the rate of playback beside that of an idle page,
// and the frames that a seek takes. Run it from the top of the checkout.
package main

import (
	"cmp"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/viewer"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	bundle, err := cartridge.Open("cartridge/games/ants/bundle")
	if err != nil {
		return err
	}
	replay, err := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("RUNG_TESTDATA"), "../shared/data"), "ants-matches", "basic-xlarge-8p.json"))
	if err != nil {
		return err
	}
	server := httptest.NewServer(viewer.Show{Game: bundle.Slug, Component: bundle.Component(), File: bundle.File, Replay: replay, AnyEngine: true}.Handler())
	defer server.Close()

	node := exec.Command("node", "--import", "./tools/interop/register.mjs", "tools/bench/viewer/measure.mjs")
	node.Stdin, node.Stdout, node.Stderr = strings.NewReader(fmt.Sprintf("%q", server.URL)), os.Stdout, os.Stderr
	return node.Run()
}
