package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/inspect"
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/model"
)

type packFlags struct {
	game     *string
	out      string
	half     bool
	noSource bool
}

type packed struct {
	// Entry is what to give to check, play and submit.
	Entry string   `json:"entry"`
	Bytes int      `json:"bytes"`
	Class string   `json:"class,omitempty"`
	Notes []string `json:"notes"`
	entry.Digests
}

func packCommand() *cobra.Command {
	var f packFlags
	cmd := withJSON(&cobra.Command{
		Use:   "pack (FOLDER | FILE | MODEL [MANIFEST])",
		Short: "Turn source, a build or an export into an entry",
		Long: `Build a folder, an archive or one file of C, C++, Rust or Go. C and C++ take zig or a
WASI SDK. The .wasm file that is written carries the folder's data files, which the
program can read, and its source, which the season's admins can.

A program loses its debugging sections, and one in Go is rewritten to need less
fuel. Python and JavaScript become an archive without what tools left in the folder.

Make a graph fit to submit: take in the weights that the exporter left in a second
file, and remove metadata, which counts toward the class and can hold your paths.
With no manifest given or beside the graph, draft one.`,
		Example: "  rung pack my-bot --out my-bot.wasm\n  rung pack bot.cpp\n  rung pack export.onnx --half --out entry",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    f.run,
	})
	f.game = gameFlag(cmd)
	cmd.Flags().StringVar(&f.out, "out", "", "the `PATH` to write: a folder for a model, a .wasm file for a program, or a .zip or .tar.gz (default entry, entry.wasm or entry.zip)")
	cmd.Flags().BoolVar(&f.noSource, "no-source", false, "leave a program's source out, as for a friend to play against")
	cmd.Flags().BoolVar(&f.half, "half", false, "store float32 weights as float16, which about halves the size")
	return cmd
}

func (f *packFlags) run(cmd *cobra.Command, args []string) (err error) {
	result := packed{Notes: []string{}}
	var files entry.Entry
	if packing.IsExport(args) {
		files, err = f.model(cmd.Context(), args, &result)
	} else {
		files, err = f.bot(cmd, args[0], &result)
	}
	if err != nil {
		return err
	}
	class, _ := ladder.Judge(measure.Report{SizeBytes: int64(files.Size())}, ladder.DefaultSeason())
	result.Bytes, result.Class, result.Digests = files.Size(), class.Class, files.Digests()
	if asJSON(cmd) {
		return printJSON(cmd, result)
	}
	for _, note := range result.Notes {
		cmd.PrintErrln(plain("note: " + note))
	}
	return printLine(cmd, "Wrote %s: %d bytes, class %s. Try it with `rung check`.", result.Entry, result.Bytes, class.Class)
}

func (f *packFlags) bot(cmd *cobra.Command, path string, result *packed) (files entry.Entry, err error) {
	found, err := packing.Entry(cmd.Context(), []string{path}, cmd.ErrOrStderr())
	if err != nil {
		return files, err
	}
	files, result.Entry = found.Entry, cmp.Or(f.out, "entry.zip")
	switch {
	case files.Kind == entry.KindModel:
		return f.gatheredModel(cmd.Context(), files, result)
	case f.half:
		return files, cli.Misusef("--half is for a model, and %s is none", path)
	case files.Kind == entry.KindProgram:
		result.Entry = cmp.Or(f.out, "entry.wasm")
	}
	if f.noSource {
		packing.DropSource(files)
	}
	maps.DeleteFunc(files.Files, func(name string, _ []byte) bool { // The last pack may have written into the folder.
		return name != files.Main() && sameFile(filepath.Join(path, name), result.Entry)
	})
	data, err := oneFile(files, result.Entry)
	if err != nil {
		return files, err
	}
	result.Notes = append(result.Notes, packing.Notes(found)...)
	return files, errors.Join(os.MkdirAll(filepath.Dir(result.Entry), 0o750), os.WriteFile(result.Entry, data, 0o644))
}

// oneFile returns an entry in the form that a file's name promises.
func oneFile(files entry.Entry, name string) ([]byte, error) {
	switch name = strings.ToLower(name); {
	case strings.HasSuffix(name, ".zip"):
		return files.Files.Zip()
	case strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		return files.Files.Archive()
	case files.Kind != entry.KindProgram:
		return nil, cli.Misusef("for a script, --out must end in .zip or .tar.gz")
	case strings.HasSuffix(name, ".wasm"):
		return files.OneFile()
	}
	return nil, cli.Misusef("for a program, --out must end in .wasm, .zip or .tar.gz")
}

// gatheredModel packs a model that came in an archive, or under other names.
func (f *packFlags) gatheredModel(ctx context.Context, files entry.Entry, result *packed) (entry.Entry, error) {
	dir, err := os.MkdirTemp("", "rung-pack-")
	if err != nil {
		return files, err
	}
	defer os.RemoveAll(dir)
	if err := files.Files.Write(dir); err != nil {
		return files, err
	}
	return f.model(ctx, []string{dir}, result)
}

func (f *packFlags) model(ctx context.Context, args []string, result *packed) (files entry.Entry, err error) {
	result.Entry = cmp.Or(f.out, "entry")
	l, err := openLocal()
	if err != nil {
		return files, err
	}
	defer l.Close()
	game, err := l.Find(ctx, *f.game)
	if err != nil {
		return files, err
	}
	graph, manifest := packing.Paths(args)
	target := filepath.Join(result.Entry, "model.onnx")
	if sameFile(graph, target) {
		return files, cli.Misusef("%s would be overwritten; give another --out", graph)
	}

	files = entry.Model(nil, nil)
	// A manifest that is already in the entry may have been edited, so it is never drafted over.
	files.Files[entry.ManifestFile], err = userfile.Read(manifest, inference.MaxGraphBytes)
	if len(args) == 1 && errors.Is(err, fs.ErrNotExist) {
		manifest = filepath.Join(result.Entry, "manifest.json")
		files.Files[entry.ManifestFile], err = userfile.Read(manifest, inference.MaxGraphBytes)
	}
	draft := len(args) == 1 && errors.Is(err, fs.ErrNotExist)
	if err != nil && !draft {
		return files, err
	}
	if files.Files[entry.GraphFile], err = packing.Graph(graph, files.Manifest(), game.Head(), f.half); err != nil {
		return files, err
	}
	if draft {
		manifest = graph
		files.Files[entry.ManifestFile], result.Notes, err = model.Draft(files.Graph(), packing.Examples(game))
	}
	if err == nil {
		var loaded *inspect.Model
		if loaded, err = inspect.Load(files, ""); err == nil {
			result.Notes = append(result.Notes, loaded.Warnings...)
		}
	}
	if err != nil {
		return files, fmt.Errorf("%s: %w", blamed(err, graph, manifest), err)
	}
	return files, errors.Join(
		os.MkdirAll(result.Entry, 0o750),
		os.WriteFile(target, files.Graph(), 0o644),
		os.WriteFile(filepath.Join(result.Entry, "manifest.json"), files.Manifest(), 0o644))
}

// blamed is the file that an error of model.Load is about.
func blamed(err error, graph, manifest string) string {
	if fault, ok := refusal.As(err); ok {
		switch fault.Code {
		case inference.ParseFailed, inference.SizeFailed, inference.OpNotAllowed, inference.OpsetUnsupported:
			return graph
		}
	}
	return manifest
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
