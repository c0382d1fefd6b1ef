//go:build bench

// Command viewer measures the player in headless Chromium on the largest board:
// the wait for the first frame, the rate of playback beside that of an idle page,
// and the frames that a seek takes. Run it from the top of the checkout.
package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"

	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

func main() {
	bundle := bench.Ants()
	replay := bench.Must(os.ReadFile(bench.Data("ants-matches/basic-xlarge-8p.json")))
	server := httptest.NewServer(viewer.Show{Game: bundle.Slug, Component: bundle.Component(), File: bundle.File, Replay: replay, AnyEngine: true}.Handler())
	defer server.Close()

	node := exec.Command("node", "--import", "./tools/interop/register.mjs", "tools/bench/viewer/measure.mjs")
	node.Stdin, node.Stdout, node.Stderr = strings.NewReader(fmt.Sprintf("%q", server.URL)), os.Stdout, os.Stderr
	bench.Check(node.Run())
}
