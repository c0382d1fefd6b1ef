//go:build interop

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// Memory feeds a model's rounding back to it, so one differing bit would spread.
func TestInteropAMatchHasOneDigestOnEveryMachine(t *testing.T) {
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil || runtime.GOARCH != "amd64" {
		testenv.Skip(t, "needs qemu-user on amd64")
	}
	dir, memory := t.TempDir(), testenv.Data(t, "models", "nano-memory")
	arm := filepath.Join(dir, "rung-arm64")
	build := exec.Command("go", "build", "-o", arm, ".")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	digest := func(kernel string, command ...string) string {
		cmd := exec.Command(command[0], append(command[1:], "play", "--json", "--out", dir, "--max-turns", "60", memory, "nano", memory)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "RUNG_HOME="+dir, "RUNG_KERNEL="+kernel), os.Stderr
		out, err := cmd.Output()
		var played struct{ Matches []playedMatch }
		if err != nil || json.Unmarshal(out, &played) != nil || played.Matches[0].Seats[0].InferTurns < 30 {
			t.Fatalf("%v with kernel %q: %v: %s", command, kernel, err, out)
		}
		return played.Matches[0].ResultDigest
	}
	want := digest("portable", "rung")
	for name, got := range map[string]string{
		"avx2":            digest("avx2", "rung"),
		"the best kernel": digest("", "rung"),
		"arm64":           digest("", qemu, arm),
		"arm64, portable": digest("portable", qemu, arm),
	} {
		if got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}

	load, stop := context.WithCancel(t.Context())
	defer stop()
	for range 8 * runtime.NumCPU() {
		go func() {
			for load.Err() == nil {
				runtime.Gosched()
			}
		}()
	}
	if got := digest("", "rung"); got != want {
		t.Errorf("under load: %s, want %s", got, want)
	}
}
