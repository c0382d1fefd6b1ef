package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/python"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The ceilings on starting the interpreter, and on checking and compiling a bot.
const (
	pythonStartFuel   = 100_000_000_000
	pythonStartBytes  = 256 << 20
	pythonCheckFuel   = 20_000 * terms.FuelPerMS
	pythonCheckBytes  = 256 << 20
	pythonAnswerBytes = 64 << 20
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
	var shown io.Closer = unseen{}
	begin := sync.OnceFunc(func() { shown = show("Compiling Python, once for this machine", -1) })
	defer func() { shown.Close() }()

	adapt := sync.OnceValues(func() (*python.Code, error) { return s.pythonCode(build) })
	code, err := s.machine.CompileOnce(ctx, build.CodeKey, func() (*wasm.Module, error) {
		adapted, err := adapt()
		if err != nil {
			return nil, err
		}
		return adapted.Module, nil
	}, begin)
	if errors.As(err, new(vm.InvalidError)) {
		return nil, runtimeInvalid.at("compile", err)
	} else if err != nil {
		return nil, err
	}

	image, err := s.machine.ImageOnce(ctx, build.ImageKey, func() (*wasm.Module, error) {
		begin()
		adapted, err := adapt()
		if err != nil {
			return nil, err
		}
		return startPython(ctx, code, adapted, build.Library)
	})
	if err != nil {
		return nil, errors.Join(err, code.Close())
	}
	data, signal := python.Signal(image)
	return &cpython{code: code, library: build.Library, started: Program{
		sandbox: s, module: code.WithMemory(image.Memory.Min, data), start: python.RunExport, interpreted: true,
		ownBytes: int64(image.Memory.Min) * wasm.PageBytes, stackBytes: python.StackBytes, overran: signal,
	}}, nil
}

func (s *Sandbox) pythonCode(build *python.Build) (*python.Code, error) {
	code, err := build.Code()
	if err != nil {
		return nil, runtimeInvalid.at("read", err)
	}
	if err := s.machine.Link(code.Module); err != nil {
		return nil, runtimeInvalid.at("link", err)
	}
	return code, nil
}

func startPython(ctx context.Context, code *vm.Module, adapted *python.Code, library fileset.Set) (*wasm.Module, error) {
	if int64(adapted.Pages)*wasm.PageBytes > pythonStartBytes {
		return nil, runtimeInvalid.at("start", vm.ErrMemory)
	}
	fresh := code.WithMemory(adapted.Pages, adapted.Data)
	defer fresh.Close()
	guest, err := fresh.Instantiate(pythonStartBytes, python.StackBytes)
	if err != nil {
		return nil, err
	}
	defer guest.Close()

	outside := &offstage{log{most: maxMessageRunes - 100}}
	roots := []wasi.Root{wasi.Mount("/", nil), wasi.Mount(python.LibraryPath, library)}
	guest.Host = host(guest, wasi.NewSystem(guest, outside, 0, wasi.Setting{Roots: roots}), outside)
	guest.Allow(ctx, time.Time{}, pythonStartFuel)
	image, err := python.Start(guest, adapted)
	if err != nil && ctx.Err() == nil {
		return nil, runtimeInvalid.at("start", fmt.Errorf("%s (%w)", bytes.TrimSpace(outside.log.bytes()), err))
	}
	return image, err
}

// load has the interpreter itself check and compile the bot, as glue/_rung/admit.py says.
func (c *cpython) load(ctx context.Context, script entry.Entry) (*Program, error) {
	check, err := c.program(nil).With(script.Files, script.Main()).Start(ctx, terms.Terms{
		MaxActionBytes: pythonAnswerBytes,
		Program:        terms.ProgramTerms{StartFuel: pythonCheckFuel, MemoryBytes: pythonCheckBytes},
	}, 0, nil)
	if err != nil {
		return nil, err
	}
	defer check.Close()
	var answer struct {
		Code, Detail string
		Files        fileset.Set
	}
	if json.Unmarshal(check.output, &answer) != nil {
		return nil, programInvalid.at("compile", fmt.Errorf(
			"the Python is too large or too deeply nested to compile (%w); keep a big table in a data file", check.ended))
	}
	if answer.Code != "" {
		return nil, refusal.Invalid.New(answer.Code, "%s", oneLine(answer.Detail))
	}
	return c.program(answer.Files).With(script.Files), nil
}

// program returns the interpreter with more files in its library.
func (c *cpython) program(more fileset.Set) *Program {
	p, library := c.started, maps.Clone(c.library)
	maps.Copy(library, more)
	p.base = wasi.Setting{Args: []string{"python"}, Roots: []wasi.Root{wasi.Mount(python.LibraryPath, library)}}
	return &p
}

func (c *cpython) close() error { return errors.Join(c.started.module.Close(), c.code.Close()) }

// offstage is the world of an interpreter that is being started, which is in no turn.
type offstage struct{ log log }

func (*offstage) Input(int) ([]byte, error)   { return nil, nil }
func (o *offstage) Output(_ int, data []byte) { o.log.write(data) }
func (*offstage) Elapsed() time.Duration      { return 0 }
func (*offstage) Sleep(time.Duration) error   { return nil }
func (*offstage) FuelLeft() int64             { return 0 }
func (*offstage) BankLeft() int64             { return 0 }
func (*offstage) Throw([]byte)                {}
