package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/runtime/internal/python"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// cpython is a started interpreter.
type cpython struct {
	code    *vm.Module
	started Program // lacks the library and the bot
	library fileset.Set
}

func openPython(ctx context.Context, s *Sandbox, wheel []byte, show progress) (language, error) {
	build, err := python.Open(wheel)
	if err != nil {
		return nil, runtimeInvalid.at("read", err)
	}
	code, image, err := s.cook(ctx, pythonRecipe(build), show)
	if err != nil {
		return nil, err
	}
	data, signal := python.Signal(image)
	return &cpython{code: code, library: build.Library, started: Program{
		sandbox: s, module: code.WithMemory(image.Memory.Min, data), start: python.RunExport, interpreted: true,
		ownBytes: int64(image.Memory.Min) * wasm.PageBytes, stackBytes: python.StackBytes, overran: signal,
	}}, nil
}

func pythonRecipe(build *python.Build) recipe {
	return recipe{
		title: "Python", codeKey: build.CodeKey, imageKey: build.ImageKey, stackBytes: python.StackBytes,
		roots: []wasi.Root{wasi.Mount("/", nil), wasi.Mount(python.LibraryPath, build.Library)},
		adapt: build.Code, start: python.Start,
	}
}

// These bound a bot's compiled code, which the host keeps and budgets by the size of the bot's
// files. Ordinary code doubles, but the compiler works out constants, and those can grow a thousandfold.
const compiledFactor, spareCompiledBytes = 16, 256 << 10

// load has the interpreter itself check and compile the bot, as glue/_rung/admit.py says.
func (c *cpython) load(ctx context.Context, script entry.Entry) (*Program, error) {
	compiled, err := admit(ctx, "Python", c.program(nil).With(script.Files, script.Main()))
	if err != nil {
		return nil, err
	}
	size := lo.SumBy(lo.Values(compiled), func(code []byte) int { return len(code) })
	if most := spareCompiledBytes + compiledFactor*script.Size(); size > most {
		return nil, programInvalid.at("compile", fmt.Errorf(
			`the Python compiles to %d bytes, and at its size the most is %d; build long constants such as "." * 4000 from a variable`, size, most))
	}
	return c.program(compiled).With(script.Files), nil
}

// program returns the interpreter with more files in its library.
func (c *cpython) program(more fileset.Set) *Program {
	p, library := c.started, maps.Clone(c.library)
	maps.Copy(library, more)
	p.base = wasi.Setting{Args: []string{"python"}, Roots: []wasi.Root{wasi.Mount(python.LibraryPath, library)}}
	return &p
}

func (c *cpython) close() error { return errors.Join(c.started.module.Close(), c.code.Close()) }
