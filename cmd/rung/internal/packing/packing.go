// Package packing reads an entry as its author's tools left it, and returns it
// as it should be submitted.
package packing

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/pack"
)

// Entry packs MODEL MANIFEST, or a model's folder, a graph with manifest.json
// beside it, a .wasm file or the folder of a Go program. What was packed
// before stays as it is.
func Entry(ctx context.Context, words []string) (files entry.Entry, err error) {
	if len(words) == 1 && IsProgram(words[0]) {
		wasm, err := Program(ctx, words[0])
		return entry.Program(wasm), err
	}
	graph, manifest := Paths(words)
	files = entry.Model(nil, nil)
	if files.Files[entry.ManifestFile], err = userfile.Read(manifest, inference.MaxGraphBytes); err != nil {
		return files, err
	}
	files.Files[entry.GraphFile], err = Graph(graph, files.Manifest(), nil, false)
	return files, err
}

// IsProgram reports whether name is a .wasm file or the folder of a Go module.
func IsProgram(name string) bool {
	_, err := os.Stat(filepath.Join(name, "go.mod"))
	return err == nil || strings.EqualFold(filepath.Ext(name), ".wasm")
}

// Program packs what IsProgram accepts.
func Program(ctx context.Context, name string) (program []byte, err error) {
	if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
		program, err = pack.BuildCommand(ctx, name)
	} else {
		program, err = userfile.Read(name, inference.MaxExportBytes)
	}
	if err != nil {
		return nil, err
	}
	if program, err = pack.Program(ctx, program); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return program, nil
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
