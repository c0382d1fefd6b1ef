package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	game *string
	out  string
	half bool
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
		Use:   "pack (MODEL [MANIFEST] | FOLDER | PROGRAM.wasm)",
		Short: "Turn an export or a build into an entry",
		Long: `Make a graph fit to submit: take in the weights that the exporter left in a second
file, and remove metadata, which counts toward the class and can hold your paths.
With no manifest given or beside the graph, draft one.

A program loses its debugging sections, and one in Go is rewritten to need less
fuel. A folder with a go.mod is built first.`,
		Example: "  rung pack export.onnx --half --out entry\n  rung pack ./my-bot",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    f.run,
	})
	f.game = gameFlag(cmd)
	cmd.Flags().StringVar(&f.out, "out", "", "the `PATH` to write: a folder for a model, a .wasm file for a program (default entry, or entry.wasm)")
	cmd.Flags().BoolVar(&f.half, "half", false, "store float32 weights as float16, which about halves the size")
	return cmd
}

func (f *packFlags) run(cmd *cobra.Command, args []string) (err error) {
	result := packed{Notes: []string{}}
	var files entry.Entry
	if len(args) == 1 && packing.IsProgram(args[0]) {
		files, err = f.program(cmd.Context(), args[0], &result)
	} else {
		files, err = f.model(cmd.Context(), args, &result)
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

func (f *packFlags) program(ctx context.Context, source string, result *packed) (files entry.Entry, err error) {
	result.Entry = cmp.Or(f.out, "entry.wasm")
	if f.half || !strings.EqualFold(filepath.Ext(result.Entry), ".wasm") {
		return files, cli.Misusef("for a program, --out must end in .wasm, and --half has no meaning")
	}
	files = entry.Program(nil)
	if files.Files[entry.ProgramFile], err = packing.Program(ctx, source); err != nil {
		return files, err
	}
	return files, errors.Join(os.MkdirAll(filepath.Dir(result.Entry), 0o750), os.WriteFile(result.Entry, files.Wasm(), 0o644))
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
