package pack

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Kind is the sort of module that [BuildGo] makes.
type Kind string

const (
	// Reactor is a library of exported functions, the input of [Component].
	Reactor Kind = "c-shared"
	// Command runs its main function, and is the input of [Program].
	Command Kind = "exe"
)

// buildEnv replaces whatever in the user's environment would change the bytes.
// An empty variable would let `go env -w` settings through, so GOFLAGS is given
// a harmless value.
var buildEnv = []string{
	"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOFLAGS=-trimpath",
	"GOWASM=satconv,signext", "GOEXPERIMENT=,", "GOFIPS140=off", "GOWORK=off",
}

// BuildGo compiles the main package in dir to WebAssembly with the go command
// on the PATH. One source and one patch version of Go give the same bytes on
// every machine.
func BuildGo(ctx context.Context, dir string, kind Kind) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "rung-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	module := filepath.Join(scratch, "module.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-buildmode="+string(kind),
		"-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", module, ".")
	build.Dir = dir
	build.Env = append(build.Environ(), buildEnv...)
	if output, err := build.CombinedOutput(); err != nil {
		if len(output) == 0 {
			return nil, fmt.Errorf("%s: go build: %w", dir, err)
		}
		return nil, fmt.Errorf("%s: go build: %w\n%s", dir, err, bytes.TrimSpace(output))
	}
	return os.ReadFile(module)
}
