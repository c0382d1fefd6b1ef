//go:build interop

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// onArm64 returns the command that runs rung as built for arm64.
func onArm64(t *testing.T) []string {
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil || runtime.GOARCH != "amd64" {
		testenv.Skip(t, "needs qemu-user on amd64")
	}
	arm := filepath.Join(t.TempDir(), "rung-arm64")
	build := exec.Command("go", "build", "-o", arm, ".")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return []string{qemu, arm}
}

// loadEveryCore keeps the machine busy until stop is called.
func loadEveryCore(t *testing.T) (stop func()) {
	load, stop := context.WithCancel(t.Context())
	for range 8 * runtime.NumCPU() {
		go func() {
			for load.Err() == nil {
				runtime.Gosched()
			}
		}()
	}
	return stop
}

// A machine is a way to run rung.
type machine struct{ command, env []string }

func (m machine) run(t *testing.T, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), m.command[0], slices.Concat(m.command[1:], args)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), m.env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v %v with %v: %v: %s", m.command, args, m.env, err, out)
	}
	return out
}

// digest plays a match into dir, in which every seat must really play.
func (m machine) digest(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out := m.run(t, append([]string{"play", "--json", "--out", dir}, args...)...)
	var played struct{ Matches []playedMatch }
	if err := json.Unmarshal(out, &played); err != nil {
		t.Fatal(err)
	}
	for _, seat := range played.Matches[0].Seats {
		if seat.Strikes > 0 || seat.InferTurns < 15 {
			t.Fatalf("%v with %v: a seat hardly played: %s", m.command, m.env, out)
		}
	}
	return played.Matches[0].ResultDigest
}

// Memory feeds a model's rounding back to it, so one differing bit would spread.
func TestInteropAMatchHasOneDigestOnEveryMachine(t *testing.T) {
	dir, memory := t.TempDir(), testenv.Data(t, "models", "nano-memory")
	here := []string{"rung"}
	digest := func(kernel string, command []string) string {
		return machine{command, []string{"RUNG_HOME=" + dir, "RUNG_KERNEL=" + kernel}}.digest(t, dir, "--max-turns", "60", memory, "nano", memory)
	}
	want := digest("portable", here)
	digests := map[string]string{"avx2": digest("avx2", here), "the best kernel": digest("", here)}
	if os.Getenv("RUNG_LONG") != "" { // Every run holds the graph executor alone to arm64's bits.
		arm := onArm64(t)
		digests["arm64"], digests["arm64, portable"] = digest("", arm), digest("portable", arm)
	}
	for name, got := range digests {
		if got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
	defer loadEveryCore(t)()
	if got := digest("", here); got != want {
		t.Errorf("under load: %s, want %s", got, want)
	}
}

// Compiling Python under qemu takes minutes, so arm64 is left to RUNG_LONG=1.
func TestInteropEveryLanguageHasOneDigestOnEveryMachine(t *testing.T) {
	dir, here := t.TempDir(), []string{"rung"}
	warm := []string{"RUNG_HOME=" + testenv.Home(), "PATH=" + filepath.Dir(testenv.Tool(t, "py/bin/python-zig")) + ":" + os.Getenv("PATH")}
	thrower := filepath.Join(dir, "thrower.wasm")
	machine{here, warm}.run(t, "pack", "testdata/languages/thrower.cpp", "--out", thrower)
	seats := []string{"testdata/languages/numeric.py", "testdata/languages/chancy.js", thrower, "nano"}
	match := append([]string{"--board", "basic-medium-4p", "--seed", "7", "--max-turns", "40"}, seats...)

	want := machine{here, warm}.digest(t, dir, match...)
	agrees := func(name string, m machine) {
		if got := m.digest(t, t.TempDir(), match...); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
	agrees("wasmtime", machine{here, append(warm, "RUNG_ENGINE=wasmtime")})
	stop := loadEveryCore(t)
	agrees("under load", machine{here, warm})
	stop()

	other := machine{here, []string{"RUNG_HOME=" + t.TempDir()}}
	if os.Getenv("RUNG_LONG") != "" {
		other.command = onArm64(t)
		defer agrees("arm64", other)
	}
	replay := filepath.Join(dir, "basic-medium-4p-7.json")
	if out := other.run(t, append([]string{"conform", replay}, seats[:3]...)...); !strings.Contains(string(out), "as recorded") {
		t.Errorf("on an empty cache: %s", out)
	}
}
