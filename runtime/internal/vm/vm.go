// Package vm runs core modules under ceilings of fuel, stack, memory and time.
package vm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/meter"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The meter's imports come first in the engine's list.
const (
	importRefuel = iota
	importGrow
	importYield
	meterImports
)

// Machine compiles modules for one engine.
type Machine struct {
	engine  engine.Engine
	options engine.Options // as they were given
}

// New starts an engine. Modules may import options.Imports, which each
// instance's [Instance.Host] serves.
func New(options engine.Options) (*Machine, error) {
	given := options
	options.Imports = append([]engine.Import{
		importRefuel: {Module: meter.HostModule, Name: meter.RefuelImport, Type: wasm.Signature(meter.RefuelSignature)},
		importGrow:   {Module: meter.HostModule, Name: meter.GrowImport, Type: wasm.Signature(meter.GrowSignature)},
		importYield:  {Module: meter.HostModule, Name: meter.YieldImport, Type: wasm.Signature(meter.YieldSignature)},
	}, given.Imports...)
	e, err := engine.New(options)
	if err != nil {
		return nil, err
	}
	return &Machine{e, given}, nil
}

func (m *Machine) Close() error { return m.engine.Close() }

// Link reports whether the machine offers everything that module imports.
func (m *Machine) Link(module *wasm.Module) error {
next:
	for _, wanted := range module.Imports {
		for _, offered := range m.options.Imports {
			if offered.Module != wanted.Module || offered.Name != wanted.Name {
				continue
			}
			if t := module.Types[wanted.Type]; !t.Equal(offered.Type) {
				return fmt.Errorf("the module imports %v as %v; it is %v", wanted, t, offered.Type)
			}
			continue next
		}
		return fmt.Errorf("the module imports %v, which is not offered", wanted)
	}
	return nil
}

// Module is a metered, compiled module.
type Module struct {
	compiled engine.Module
	hasStart bool
	throws   bool
	memory   wasm.Limits
	watch    Watch
}

// InvalidError is a fault of the module, not of the platform.
type InvalidError struct{ error }

// Watch says how closely the host watches a module. It changes no fuel and no result.
type Watch int

const (
	// Loosely is for code that someone has vouched for.
	Loosely Watch = iota
	// Closely is for a stranger's code, which may be built to stall. It runs a few percent slower.
	Closely
	// Runtime is for an interpreter that the operator chose, which runs strangers' scripts. It may be far larger.
	Runtime
)

// Compile meters module, in place, and compiles it.
func (m *Machine) Compile(ctx context.Context, module *wasm.Module, watch Watch) (*Module, error) {
	if err := addMeter(module, watch); err != nil {
		return nil, InvalidError{err}
	}
	if name, large := nameIfLarge(module); large {
		defer m.takeTurn(ctx, name)()
	}
	return m.compileMetered(ctx, module, watch)
}

// nameIfLarge names a module whose compiling is worth another process's wait.
func nameIfLarge(module *wasm.Module) (name string, large bool) {
	hash, size := sha256.New(), 0
	for _, f := range module.Funcs {
		hash.Write(f.Body)
		size += len(f.Body)
	}
	return hex.EncodeToString(hash.Sum(nil)), size >= 1<<20
}

func (m *Machine) compileMetered(ctx context.Context, module *wasm.Module, watch Watch) (*Module, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	_, hasStart := module.Exported(meter.StartExport, wasm.KindFunc)
	_, throws := module.Exported(meter.ThrownExport, wasm.KindGlobal)
	compiled, err := m.engine.Compile(ctx, module)
	if invalid, ok := errors.AsType[engine.InvalidError](err); ok {
		return nil, InvalidError{invalid}
	} else if err != nil {
		return nil, err
	}
	return &Module{compiled, hasStart, throws, *module.Memory, watch}, nil
}

// addMeter checks the effort twice, since metering adds to it and takes some itself.
func addMeter(module *wasm.Module, watch Watch) error {
	if err := checkEffort(module, watch); err != nil {
		return err
	}
	yields, err := meter.Rewrite(module)
	if err != nil {
		return err
	}
	if err := checkEffort(module, watch); err != nil {
		return err
	}
	switch watch {
	case Closely:
		yields.Add()
	case Runtime:
		meter.FuseBranches(module)
	case Loosely:
	}
	return nil
}

func (m *Module) Close() error { return m.compiled.Close() }
