// Package packing reads an entry as its author's tools left it, and returns it
// as it should be submitted.
package packing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/pack"
)

// Entry packs MODEL MANIFEST, or one path: a program's source, which it builds, or
// any entry. What was packed before stays as it is. Compilers' warnings go to progress.
func Entry(ctx context.Context, words []string, progress io.Writer) (found entry.Found, err error) {
	switch {
	case IsExport(words):
		found.Entry, err = export(Paths(words))
		return found, err
	case IsSource(words[0]):
		found.Entry, err = Build(ctx, words[0], progress)
		return found, err
	}
	if found, err = entry.Open(words[0]); err != nil {
		return found, err
	}
	switch found.Kind {
	case entry.KindProgram:
		found.Files[entry.ProgramFile], err = pack.Program(ctx, found.Wasm())
	case entry.KindModel:
		found.Files[entry.GraphFile], err = model.Pack(found.Graph(), nil, false, nil)
	}
	if err != nil {
		return found, fmt.Errorf("%s: %w", words[0], err)
	}
	return found, nil
}

// IsExport reports whether words are for [Paths]. Such a graph may have its
// weights in a second file, and may have no manifest yet.
func IsExport(words []string) bool {
	if len(words) > 1 || extension(words[0]) == ".onnx" {
		return true
	}
	names := filesIn(words[0])
	plays := func(name string) bool {
		return entry.IsScriptFile(name) && stem(name) == "bot" || name == entry.ProgramFile
	}
	return slices.Contains(names, entry.GraphFile) && !slices.ContainsFunc(names, plays) && !IsSource(words[0])
}

func export(graph, manifest string) (files entry.Entry, err error) {
	files = entry.Model(nil, nil)
	files.Files[entry.ManifestFile], err = userfile.Read(manifest, inference.MaxGraphBytes)
	if errors.Is(err, fs.ErrNotExist) {
		if _, missing := os.Stat(graph); missing != nil {
			return files, missing
		}
		return files, fmt.Errorf("there is no %s for %s; `rung pack` drafts one", manifest, graph)
	}
	if err != nil {
		return files, err
	}
	files.Files[entry.GraphFile], err = Graph(graph, files.Manifest(), nil, false)
	return files, err
}

// Paths resolves MODEL MANIFEST, a folder, or a graph alone.
func Paths(words []string) (graph, manifest string) {
	if len(words) > 1 {
		return words[0], words[1]
	}
	if info, err := os.Stat(words[0]); err == nil && info.IsDir() {
		return filepath.Join(words[0], "model.onnx"), filepath.Join(words[0], "manifest.json")
	}
	return words[0], filepath.Join(filepath.Dir(words[0]), "manifest.json")
}

// Graph packs the graph in a file. Its output is named for the head, if there
// is one, unless the graph already suits the manifest.
func Graph(name string, manifest []byte, head *model.Head, half bool) ([]byte, error) {
	export, err := userfile.Read(name, inference.MaxExportBytes)
	if err != nil {
		return nil, err
	}
	// A root keeps a graph from naming, or linking to, a file elsewhere.
	folder, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	graph, err := model.Pack(export, folder.FS(), half, nil)
	if err == nil && head != nil {
		if _, unsuited := model.Load(graph, manifest, ""); unsuited != nil {
			graph, err = model.Pack(graph, nil, false, head)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return graph, nil
}

// Examples lists a game's manifests: those in its manifests folder, and then
// those of its baselines.
func Examples(game *cartridge.Bundle) (manifests [][]byte) {
	for _, pattern := range []string{"manifests/*.json", "baselines/*/manifest.json"} {
		for _, name := range game.Files() {
			if matched, _ := path.Match(pattern, name); matched {
				data, _ := game.File(name)
				manifests = append(manifests, data)
			}
		}
	}
	return manifests
}
