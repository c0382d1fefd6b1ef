package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/pack"
)

var componentPreamble = []byte("\x00asm\x0d\x00\x01\x00")

// Component builds the engine.
func (s *Source) Component(ctx context.Context) ([]byte, error) {
	module, err := s.module(ctx)
	if err != nil || bytes.HasPrefix(module, componentPreamble) {
		return module, err
	}
	component, err := pack.Component(ctx, module)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path(s.Module), err)
	}
	return component, nil
}

func (s *Source) module(ctx context.Context) ([]byte, error) {
	if s.Module == "" {
		return pack.BuildReactor(ctx, s.Dir)
	}
	if len(s.Command) > 0 {
		command := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
		command.Dir = s.Dir
		if output, err := command.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", strings.Join(s.Command, " "), err, bytes.TrimSpace(output))
		}
	}
	return userfile.Read(s.Path(s.Module), fileset.MaxBytes)
}

// Folder returns the files under a folder of the source, and none if it is missing.
func (s *Source) Folder(name string) (fileset.Set, error) {
	dir := s.Path(name)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	files, err := fileset.Read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return files, nil
}

// Baselines returns the bundle's baselines folder. In the source's, a baseline
// is NAME.wasm, or a folder NAME with model.onnx and manifest.json, or with the
// main.go of a program. Anything else there is the author's own.
func (s *Source) Baselines(ctx context.Context) (fileset.Set, error) {
	dir := s.Path("baselines")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := fileset.Set{}
	for _, entry := range entries {
		name := entry.Name()
		var copied []string
		switch {
		case strings.HasPrefix(name, "."):
		case path.Ext(name) == ".wasm":
			copied = []string{name}
		case exists(filepath.Join(dir, name, "model.onnx")):
			copied = []string{name + "/model.onnx", name + "/manifest.json"}
		case exists(filepath.Join(dir, name, "main.go")):
			if files[name+".wasm"], err = buildProgram(ctx, filepath.Join(dir, name)); err != nil {
				return nil, err
			}
		}
		for _, file := range copied {
			if files[file], err = userfile.Read(filepath.Join(dir, file), fileset.MaxBytes); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func buildProgram(ctx context.Context, dir string) ([]byte, error) {
	module, err := pack.BuildCommand(ctx, dir)
	if err != nil {
		return nil, err
	}
	program, err := pack.Program(ctx, module)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return program, nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// IsScript reports whether the rules are JavaScript, in a game document.
func (s *Source) IsScript() bool { return exists(s.Path(cartridge.DocumentFile)) }

// Script packs those rules, and returns them with the whole document.
func (s *Source) Script(ctx context.Context, fetcher *fetch.Fetcher) (component, document []byte, err error) {
	doc, err := script.ReadFolder(os.DirFS(s.Dir))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.Dir, err)
	}
	if _, _, err := script.Page(&doc); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.Path("src"), err)
	}
	engine, err := fetcher.Get(ctx, fetch.QuickJS)
	if err != nil {
		return nil, nil, err
	}
	if component, err = script.Component(ctx, engine, s.Game, &doc); err != nil {
		return nil, nil, err
	}
	document, err = rawjson.Encode(doc)
	return component, document, err
}
