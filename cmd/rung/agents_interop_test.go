//go:build interop

package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropTheTypeScriptMCPClientPublishesAGameAndWinsIt(t *testing.T) {
	t.Setenv("RUNG_QUICKJS", testenv.Tool(t, "node/node_modules/quickjs-wasi/quickjs.wasm"))
	ada := signUp(t, startLadder(t, somatest.Options{NoWorker: true}), "ada")
	script := exec.CommandContext(t.Context(), "node", "testdata/mcp.mjs", testenv.Tool(t, "node/node_modules"))
	script.Env = append(os.Environ(), ada.env...)
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
