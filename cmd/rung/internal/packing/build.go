package packing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/toolchain"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/pack"
)

// Build compiles what [IsSource] accepts. The entry has the program, the data
// files under their own names, and the source. Compilers' warnings go to progress.
func Build(ctx context.Context, name string, progress io.Writer) (entry.Entry, error) {
	wasm, files, err := build(ctx, name, progress)
	if failure, ok := errors.AsType[toolchain.Failure](err); ok {
		if name == "." {
			name = "this folder"
		}
		return entry.Entry{}, fmt.Errorf("%s could not be built:\n%w", name, failure)
	} else if err != nil {
		return entry.Entry{}, err
	}
	if wasm, err = pack.Program(ctx, wasm); err != nil {
		return entry.Entry{}, fmt.Errorf("%s: %w", name, err)
	}
	built, err := entry.Of(arrange(wasm, files))
	if err != nil {
		return built, fmt.Errorf("%s: %w", name, err)
	}
	return built, nil
}

func build(ctx context.Context, name string, progress io.Writer) (wasm []byte, files fileset.Set, err error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return buildFolder(ctx, name, progress)
	case !isArchive(name):
		return buildFile(ctx, name, progress)
	}
	if files, err = entry.Gather(name); err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "rung-source-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	if err := files.Write(dir); err != nil {
		return nil, nil, err
	}
	return buildFolder(ctx, dir, progress)
}

func buildFile(ctx context.Context, name string, progress io.Writer) (wasm []byte, files fileset.Set, err error) {
	dir, file := filepath.Dir(name), filepath.Base(name)
	switch languageOfFile(file) {
	case inGo:
		wasm, err = buildGo(ctx, dir, file)
	case inRust:
		wasm, err = toolchain.RustFile(ctx, dir, file, progress)
	default:
		wasm, err = buildC(ctx, dir, []string{file}, progress)
	}
	if err != nil {
		return nil, nil, err
	}
	files = fileset.Set{}
	return wasm, files, addWithHeaders(files, dir, file)
}

func buildFolder(ctx context.Context, name string, progress io.Writer) (wasm []byte, files fileset.Set, err error) {
	dir, err := entry.Top(name)
	if err != nil {
		return nil, nil, err
	}
	switch languageOfFolder(dir) {
	case inGo:
		wasm, err = buildGoFolder(ctx, dir)
	case inRust:
		wasm, err = buildRustFolder(ctx, dir, progress)
	default:
		if files, err = entry.Gather(dir); err == nil {
			wasm, err = buildC(ctx, dir, unitsOf(files), progress)
		}
		return wasm, files, err
	}
	if err != nil {
		return nil, nil, err
	}
	// The files are read last, since a first build writes Cargo.lock.
	files, err = entry.Gather(dir)
	if refused, ok := refusal.As(err); ok && refused.Code == entry.CodeTooLarge {
		fmt.Fprintf(progress, "note: the program goes without its source and data files: %v\n", err)
		return wasm, nil, nil
	}
	return wasm, files, err
}

func buildC(ctx context.Context, dir string, units []string, progress io.Writer) ([]byte, error) {
	home, err := cli.Home()
	if err != nil {
		return nil, err
	}
	return toolchain.C(ctx, dir, units, filepath.Join(home, "c++"), progress)
}

// buildGoFolder builds a package of a module, or else the folder's files, which need no go.mod.
func buildGoFolder(ctx context.Context, dir string) ([]byte, error) {
	names := filesIn(dir)
	module := exec.CommandContext(ctx, "go", "env", "GOMOD")
	module.Dir = dir
	if found, _ := module.Output(); strings.Contains(string(found), "go.mod") { // The build reports a missing go.
		return buildGo(ctx, dir)
	}
	return buildGo(ctx, dir, slices.DeleteFunc(names, func(name string) bool {
		return languageOfFile(name) != inGo || strings.HasSuffix(name, "_test.go")
	})...)
}

func buildGo(ctx context.Context, dir string, files ...string) ([]byte, error) {
	wasm, err := pack.BuildCommand(ctx, dir, files...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s is in Go, and there is no go command; install Go from https://go.dev/dl", dir)
	}
	return wasm, err
}

func buildRustFolder(ctx context.Context, dir string, progress io.Writer) ([]byte, error) {
	names := filesIn(dir)
	if slices.Contains(names, "Cargo.toml") {
		return toolchain.RustCrate(ctx, dir, progress)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return languageOfFile(name) != inRust })
	for _, name := range names {
		if len(names) == 1 || stem(name) == "bot" || stem(name) == "main" {
			return toolchain.RustFile(ctx, dir, name, progress)
		}
	}
	return nil, fmt.Errorf("%s has several .rs files and no Cargo.toml; name the one that plays main.rs", dir)
}
