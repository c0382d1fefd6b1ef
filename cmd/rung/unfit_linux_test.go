package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rung-ladder/rung/internal/testenv"
)

// denyExecutableMemory, in a child's environment, does what systemd's MemoryDenyWriteExecute does.
const denyExecutableMemory = "RUNG_TEST_DENY_EXECUTABLE_MEMORY"

func init() {
	if os.Getenv(denyExecutableMemory) == "" {
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		log.Fatal(err)
	}
}

// runUnfit runs a command in a folder of its own, and returns its status and all that it wrote.
func runUnfit(t *testing.T, env string, command ...string) (int, string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), env, "RUNG_HOME="+cmd.Dir)
	out, _ := cmd.CombinedOutput() // The status says how it went.
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestAProcessWithNoExecutableMemoryRefusesToPlay(t *testing.T) {
	if _, err := unix.PrctlRetInt(unix.PR_GET_MDWE, 0, 0, 0, 0); err != nil {
		t.Skip("needs Linux 6.3")
	}
	program, nowhere := testenv.Data(t, "unruly", "deep-recursion.wasm"), "postgres:///rung?host="+t.TempDir()
	for _, args := range [][]string{
		{"play", "--board", "basic-tiny-2p", program, "nano"},
		{"duel", program, "nano"},
		{"check", program},
		{"env"},
		{"conform", testenv.Root(t, "cartridge", "games", "ants", "testdata", "ladder-match.json"), "--any-engine", "--game", "ants"},
		{"up", "--data", "data", "--listen", "127.0.0.1:0"},
		{"serve", "--db", nowhere, "--listen", "127.0.0.1:0"},
		{"worker", "--db", nowhere},
	} {
		status, out := runUnfit(t, denyExecutableMemory+"=1", append([]string{"rung"}, args...)...)
		if status != 1 || !strings.Contains(out, "this process cannot play: the system denies it executable memory") || strings.Contains(out, "PROGRAM_") {
			t.Errorf("%s ended with %d: %s", args[0], status, out)
		}
	}
	for _, args := range [][]string{{"games"}, {"boards", "list"}} {
		if status, out := runUnfit(t, denyExecutableMemory+"=1", append([]string{"rung"}, args...)...); status != 0 {
			t.Errorf("%s plays nothing, but ended with %d: %s", args[0], status, out)
		}
	}
}

func TestAProcessorWithNoCompilerRefusesToPlay(t *testing.T) {
	qemu, err := exec.LookPath("qemu-x86_64")
	if err != nil || runtime.GOARCH != "amd64" {
		t.Skip("needs qemu-user on amd64")
	}
	rung, err := exec.LookPath("rung")
	if err != nil {
		t.Fatal(err)
	}
	status, out := runUnfit(t, "GOMAXPROCS=2", qemu, "-cpu", "qemu64", rung, "play", "nano", "nano")
	if status != 1 || !strings.Contains(out, "this process cannot play") || !strings.Contains(out, "SSE4.1") {
		t.Errorf("it ended with %d: %s", status, out)
	}
}
