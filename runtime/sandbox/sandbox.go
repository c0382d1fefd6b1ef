// Package sandbox runs untrusted WebAssembly under ceilings.
//
// It runs two kinds of guest. A [Component] is a plugin of the
// orion:plugin@1.0.0 world, such as a cartridge: it imports nothing, and gets a
// fresh instance for every call. A [Program] is a WASI command that answers a
// line with a line, and lives for a match.
//
// Work is counted in fuel, by instructions that are added to the guest, so the
// count is the same on every machine and engine.
package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Sandbox loads guests and holds what they share. It is safe for concurrent use.
type Sandbox struct {
	config    config.Sandbox
	machine   *vm.Machine
	instances chan struct{} // one token for each live instance of a component
	languages *lend.Cache[string, language]
	unfit     error // why it has no machine
}

// New returns a sandbox, or an error that lists every setting out of range, or says
// why this process cannot run WebAssembly as every other does.
func New(config config.Sandbox) (*Sandbox, error) {
	config, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	machine, err := vm.New(engine.Options{
		Name:              config.Engine,
		CacheDir:          config.CacheDir,
		CacheBytes:        config.CacheBytes,
		KeepResidentBytes: config.LinearMemoryKeepResidentBytes,
		Imports:           imports(),
	})
	if errors.Is(err, engine.ErrUnfit) && config.Optional {
		return &Sandbox{config: config, unfit: err}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Sandbox{config: config, machine: machine, instances: make(chan struct{}, config.MaxLiveInstances), languages: shareLanguages()}, nil
}

// Config returns the settings in force, with the defaults filled in.
func (s *Sandbox) Config() config.Sandbox { return s.config }

// Close frees everything that was loaded. No call may be in progress.
func (s *Sandbox) Close() error {
	if s.unfit != nil {
		return nil
	}
	return s.machine.Close()
}

func (s *Sandbox) mayLoad(binary []byte, tooLarge loadCode) error {
	if s.unfit != nil {
		return s.unfit
	}
	if most := s.config.MaxComponentBytes; len(binary) > most {
		return tooLarge.at("size", fmt.Errorf("the file is %d bytes; the most is %d", len(binary), most))
	}
	return nil
}

func (s *Sandbox) compile(ctx context.Context, module *wasm.Module, watch vm.Watch, invalid loadCode) (*vm.Module, error) {
	compiled, err := s.machine.Compile(ctx, module, watch)
	if errors.As(err, new(vm.InvalidError)) {
		return nil, invalid.at("compile", err)
	}
	return compiled, err
}
