// Package component reads and writes components of the orion:plugin@1.0.0 world.
//
// Neither engine loads components, so [Read] follows a component's exports to
// the core functions behind them, and the sandbox calls those itself.
package component

import (
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Interface is what a plugin exports.
const Interface = "orion:plugin/functions@1.0.0"

// The names that toolchains give to a plugin's core exports.
const (
	MemoryExport     = "memory"
	ReallocExport    = "cabi_realloc"
	InvokeExport     = Interface + "#invoke"
	PostReturnExport = "cabi_post_" + InvokeExport
	InitializeExport = "_initialize"
)

const preamble = "\x00asm\x0d\x00\x01\x00"

// The sections of a component, by id.
const (
	sectionCustom = iota
	sectionCoreModule
	sectionCoreInstance
	sectionCoreType
	sectionComponent
	sectionInstance
	sectionAlias
	sectionType
	sectionCanon
	sectionStart
	sectionImport
	sectionExport
)

// sort names an index space. A core one is its own byte; any other has 0x100 added.
type sort uint16

const (
	sortCoreFunc     sort = 0x00
	sortCoreMemory   sort = 0x02
	sortCoreModule   sort = 0x11
	sortCoreInstance sort = 0x12
	sortFunc         sort = 0x101
	sortType         sort = 0x103
	sortComponent    sort = 0x104
	sortInstance     sort = 0x105
)

// The options of a lifted function.
const (
	optionUTF8       = 0
	optionMemory     = 3
	optionRealloc    = 4
	optionPostReturn = 5
)

// Binding names the core exports that implement invoke.
type Binding struct {
	Memory, Realloc, Invoke string

	// PostReturn may be empty.
	PostReturn string

	// Initialize is called, in order, on each new instance.
	Initialize []string
}

// Conventional returns the binding of a module that uses the usual names.
func Conventional(m *wasm.Module) Binding {
	b := Binding{Memory: MemoryExport, Realloc: ReallocExport, Invoke: InvokeExport}
	if _, ok := m.Exported(PostReturnExport, wasm.KindFunc); ok {
		b.PostReturn = PostReturnExport
	}
	return b
}

// Check reports whether m has the exports, with the canonical ABI's types.
func (b Binding) Check(m *wasm.Module) error {
	if _, ok := m.Exported(b.Memory, wasm.KindMemory); !ok {
		return fmt.Errorf("the module exports no memory %.80q", b.Memory)
	}
	required := [][2]string{{b.Invoke, "iiii:i"}, {b.Realloc, "iiii:i"}}
	if b.PostReturn != "" {
		required = append(required, [2]string{b.PostReturn, "i:"})
	}
	for _, name := range b.Initialize {
		required = append(required, [2]string{name, ":"})
	}
	for _, export := range required {
		if err := m.Require(export[0], export[1]); err != nil {
			return err
		}
	}
	return nil
}

// LinkError is the refusal of a well-formed component that is not a plugin.
type LinkError struct{ error }

func unlinkable(format string, args ...any) error { return LinkError{fmt.Errorf(format, args...)} }
