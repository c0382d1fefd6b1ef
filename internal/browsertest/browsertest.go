// Package browsertest runs a test's script, which drives headless Chromium
// through tools/interop/browser.mjs. Its callers need `make interop-tools`.
package browsertest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/testenv"
)

const patience = 10 * time.Minute

// Run runs a Node script, in which `import { given } from "rung/browser"` yields
// given, and fails the test if the script fails. It returns the script's standard
// output, and logs the rest.
func Run(t testing.TB, script string, given any) []byte {
	t.Helper()
	testenv.Tool(t, "node/node_modules/playwright-core")
	if _, err := exec.LookPath("chromium"); err != nil {
		testenv.Skip(t, "there is no chromium on the PATH")
	}
	input, err := json.Marshal(given)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	node := exec.CommandContext(ctx, "node", "--import", testenv.Root(t, "tools", "interop", "register.mjs"), script)
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	// An interrupt lets the script close its browser.
	node.Cancel, node.WaitDelay = func() error { return node.Process.Signal(os.Interrupt) }, 10*time.Second
	output, err := node.Output()
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return output
}
