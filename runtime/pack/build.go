package pack

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// buildEnv replaces whatever in the user's environment would change the bytes.
// An empty variable would let `go env -w` settings through, so GOFLAGS is given
// a harmless value.
var buildEnv = []string{
	"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOFLAGS=-trimpath",
	"GOWASM=satconv,signext", "GOEXPERIMENT=,", "GOFIPS140=off", "GOWORK=off",
}

// BuildReactor compiles the main package in dir to a library of exported functions,
// the input of [Component], with the go command on the PATH. One source and one
// patch version of Go give the same bytes on every machine.
func BuildReactor(ctx context.Context, dir string) ([]byte, error) {
	return buildGo(ctx, dir, "c-shared")
}

// BuildCommand is [BuildReactor] for a module that runs its main function, the input of [Program].
// If files are named, only those of dir are built, and they need no go.mod.
func BuildCommand(ctx context.Context, dir string, files ...string) ([]byte, error) {
	return buildGo(ctx, dir, "exe", files...)
}

func buildGo(ctx context.Context, dir, mode string, files ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "rung-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	module := filepath.Join(scratch, "module.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-buildmode="+mode,
		"-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", module)
	for _, file := range files {
		build.Args = append(build.Args, "./"+file)
	}
	if len(files) == 0 {
		build.Args = append(build.Args, ".")
	}
	build.Dir = dir
	build.Env = append(build.Environ(), buildEnv...)
	if output, err := build.CombinedOutput(); err != nil {
		if len(output) == 0 {
			return nil, fmt.Errorf("%s: go build: %w", dir, err)
		}
		return nil, fmt.Errorf("go build failed in the folder %q:\n%s", dir, bytes.TrimSpace(output))
	}
	return os.ReadFile(module)
}
