// Package toolchain builds C, C++ and Rust into WASI commands, with the compilers that the user has.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// stackBytes is what Linux gives a program, so recursion that fits there fits here.
const stackBytes = 8 << 20

// A command is a program with its first arguments.
type command []string

func (c command) in(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c[0], slices.Concat(c[1:], args)...)
	cmd.Dir = dir
	return cmd
}

// A Failure is what a compiler wrote as it refused to build.
type Failure string

func (f Failure) Error() string { return string(f) }

// run returns a compiler's standard output. Its messages go, as it wrote them,
// into the error if it fails, and otherwise to warnings.
func run(cmd *exec.Cmd, warnings io.Writer) ([]byte, error) {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil && messages.Len() > 0 && cmd.ProcessState.Exited() {
		return nil, Failure(bytes.TrimRight(messages.Bytes(), "\r\n"))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.TrimSuffix(filepath.Base(cmd.Path), ".exe"), err, bytes.TrimRight(messages.Bytes(), "\r\n"))
	}
	_, err = warnings.Write(messages.Bytes())
	return output, err
}

// asFile keeps a name that starts with a dash or an @ from being read as an option.
func asFile(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return "./" + name
}
