package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const rustTarget = "wasm32-wasip1"

// rustFlags returns what rustc is given for every crate, if it can build for WASI.
// It is asked in dir, where a file may choose among rustup's toolchains.
func rustFlags(ctx context.Context, dir string) ([]string, error) {
	output, err := run(command{"rustc"}.in(ctx, dir, "--print", "sysroot"), io.Discard)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("there is no Rust compiler. Install one from https://rustup.rs, and then run: rustup target add " + rustTarget)
	} else if err != nil {
		return nil, err
	}
	sysroot := strings.TrimSpace(string(output))
	if _, err := os.Stat(filepath.Join(sysroot, "lib", "rustlib", rustTarget)); err != nil {
		return nil, fmt.Errorf("the Rust in %s cannot build for WebAssembly yet. Run: rustup target add %s", sysroot, rustTarget)
	}
	home, _ := os.UserHomeDir() // Without one, there is no such path to hide.
	project, err := filepath.Abs(dir)
	flags := []string{"-Clink-arg=-zstack-size=" + strconv.Itoa(stackBytes)}
	// A panic's message has its file's path. The last prefix that fits counts.
	for _, remap := range [][2]string{{home, "~"}, {project, "."}, {cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "cargo"}, {sysroot, "rust"}} {
		if remap[0] != "" {
			flags = append(flags, "--remap-path-prefix="+remap[0]+"="+remap[1])
		}
	}
	return flags, err
}

// RustFile compiles a file of dir, with its modules and no other crates.
func RustFile(ctx context.Context, dir, file string, progress io.Writer) ([]byte, error) {
	flags, err := rustFlags(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	scratch, err := os.MkdirTemp("", "rung-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	program := filepath.Join(scratch, "program.wasm")
	rustc := command{"rustc", "--target", rustTarget, "--edition=2021", "--crate-name=bot", "-O", "-Clto", "-o", program, asFile(file)}
	if _, err := run(rustc.in(ctx, dir, flags...), progress); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return os.ReadFile(program)
}

// RustCrate builds the package in dir, with Cargo's release profile.
func RustCrate(ctx context.Context, dir string, progress io.Writer) ([]byte, error) {
	program, err := cargoBuild(ctx, dir, progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return os.ReadFile(program)
}

func cargoBuild(ctx context.Context, dir string, progress io.Writer) (program string, err error) {
	flags, err := rustFlags(ctx, dir)
	if err != nil {
		return "", err
	}
	list, _ := json.Marshal(flags) // A JSON list of strings is TOML too.
	build := command{"cargo", "build", "--quiet", "--release", "--target", rustTarget, "--message-format=json-render-diagnostics"}.
		in(ctx, dir, "--config", fmt.Sprintf("target.%s.rustflags=%s", rustTarget, list))
	// Cargo joins these flags with the project's own for the target, but either variable would replace them.
	build.Env = slices.DeleteFunc(build.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "RUSTFLAGS=") || strings.HasPrefix(setting, "CARGO_ENCODED_RUSTFLAGS=")
	})
	messages, err := run(build, progress)
	if err != nil {
		return "", err
	}
	return mainExecutable(messages)
}

// mainExecutable finds, in Cargo's messages, the only program or else the one built from src/main.rs.
func mainExecutable(messages []byte) (string, error) {
	var all, mains []string
	for line := range bytes.Lines(messages) {
		var built struct {
			Executable string
			Target     struct {
				Source string `json:"src_path"`
			}
		}
		if json.Unmarshal(line, &built) != nil || built.Executable == "" { // A macro may print what it likes.
			continue
		}
		if all = append(all, built.Executable); strings.HasSuffix(filepath.ToSlash(built.Target.Source), "/src/main.rs") {
			mains = append(mains, built.Executable)
		}
	}
	switch {
	case len(all) == 1:
		return all[0], nil
	case len(mains) == 1:
		return mains[0], nil
	case len(all) == 0:
		return "", errors.New("cargo built no program; a bot has a src/main.rs with fn main")
	}
	return "", fmt.Errorf("cargo built %d programs; give the .wasm file of the one that plays, from %s", len(all), filepath.Dir(all[0]))
}
