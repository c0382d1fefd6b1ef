package engine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// ErrUnfit is wrapped, with the reason, by the error of a process that cannot run compiled code.
var ErrUnfit = errors.New("this process cannot play")

// checkProcessor refuses a machine for which wazero has no compiler.
func checkProcessor() error {
	if !slices.Contains([]string{"linux", "darwin", "windows", "freebsd", "netbsd"}, runtime.GOOS) {
		return fmt.Errorf("%w: Rung cannot compile WebAssembly on %s", ErrUnfit, runtime.GOOS)
	}
	const needs = "Rung compiles WebAssembly only for arm64, and for amd64 with SSE4.1"
	switch {
	case runtime.GOARCH == "amd64" && !cpu.X86.HasSSE41:
		return fmt.Errorf("%w: %s, which this processor lacks; give a virtual machine its host's processor type", ErrUnfit, needs)
	case runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64":
		return fmt.Errorf("%w: %s, and this is %s", ErrUnfit, needs, runtime.GOARCH)
	}
	return nil
}

func noExecutableMemory(cause any) error {
	return fmt.Errorf("%w: the system denies it executable memory (%v), which Rung needs to compile WebAssembly; "+
		"turn off systemd's MemoryDenyWriteExecute, or the seccomp or SELinux rule that does the same", ErrUnfit, cause)
}
