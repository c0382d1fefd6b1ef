// Package meter rewrites a module so that it counts its own work and stack,
// asks the host before it grows, and computes the same bits on every machine.
//
// The counting is done by the module's own instructions, so every engine
// arrives at the same numbers.
package meter

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/unwind"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Version changes whenever [Rewrite] or [FuseBranches] writes anything else than before, so that
// a metered module is not taken from a cache that an earlier release filled.
const Version = 2

// What a metered module imports from HostModule.
const (
	HostModule = "rung:host"

	// RefuelImport is called when FuelExport is below zero. It is also where
	// a long call lets the host look at the clock and collect its garbage.
	RefuelImport, RefuelSignature = "refuel", ":"

	// GrowImport is given a number of pages, and returns 1 if memory may grow by it.
	GrowImport, GrowSignature = "grow", "i:i"

	// YieldImport is RefuelImport at the places that [Yields] adds. It must not
	// stop a guest for want of fuel, so that those places decide no result.
	YieldImport, YieldSignature = "yield", ":"
)

// What a metered module exports beside its own.
const (
	reserved = "rung:"

	FuelExport   = reserved + "fuel"   // an i64 that counts down
	StackExport  = reserved + "stack"  // an i32 of bytes left; below zero after an overflow
	PaceExport   = reserved + "pace"   // an i64 that counts down, once [Yields] are added
	ThrownExport = reserved + "thrown" // an i32 that an uncaught exception leaves other than zero; absent if there can be none
	MemoryExport = reserved + "memory"
	StartExport  = reserved + "start" // the start function, which no longer runs by itself
)

// meter holds the indexes of what is added to a module.
type meter struct {
	*wasm.Module
	fuel, stack  uint32 // globals
	refuel, grow uint32 // functions
	resultTypes  map[uint32]uint32
}

// Rewrite meters m in place. m must come from [wasm.Decode], which proves that
// it names nothing that is added here.
func Rewrite(m *wasm.Module) (Yields, error) {
	if err := checkNames(m); err != nil {
		return Yields{}, err
	}
	thrown, throws, err := unwind.Lower(m)
	if err != nil {
		return Yields{}, err
	}
	if throws {
		m.Exports = append(m.Exports, wasm.Export{Name: ThrownExport, Kind: wasm.KindGlobal, Index: thrown})
	}
	own := uint32(len(m.Imports))
	m.Renumber(func(function uint32) uint32 {
		if function < own {
			return function
		}
		return function + 3
	})
	m.Imports = append(m.Imports,
		wasm.Import{Module: HostModule, Name: RefuelImport, Type: m.AddType(wasm.Signature(RefuelSignature))},
		wasm.Import{Module: HostModule, Name: GrowImport, Type: m.AddType(wasm.Signature(GrowSignature))},
		wasm.Import{Module: HostModule, Name: YieldImport, Type: m.AddType(wasm.Signature(YieldSignature))})

	x := meter{Module: m, refuel: own, grow: own + 1, resultTypes: map[uint32]uint32{}}
	x.fuel = m.AddGlobal(wasm.I64, wasm.Code{}.I64(0))
	x.stack = m.AddGlobal(wasm.I32, wasm.Code{}.I32(0))
	yields := Yields{module: m, fuel: x.fuel, yield: own + 2}
	for i := range m.Funcs {
		yields.unseen = append(yields.unseen, x.rewrite(&m.Funcs[i]))
	}

	for i, table := range m.Tables {
		if !table.HasMax || table.Max > wasm.MaxTableEntries {
			m.Tables[i].Max, m.Tables[i].HasMax = wasm.MaxTableEntries, true
		}
	}
	m.Exports = append(m.Exports,
		wasm.Export{Name: FuelExport, Kind: wasm.KindGlobal, Index: x.fuel},
		wasm.Export{Name: StackExport, Kind: wasm.KindGlobal, Index: x.stack},
		wasm.Export{Name: MemoryExport, Kind: wasm.KindMemory})
	if m.Start != nil {
		m.Exports = append(m.Exports, wasm.Export{Name: StartExport, Kind: wasm.KindFunc, Index: *m.Start})
		m.Start = nil
		return yields, m.Require(StartExport, ":")
	}
	return yields, nil
}

func checkNames(m *wasm.Module) error {
	if m.Memory == nil {
		return errors.New("the module has no memory")
	}
	for _, i := range m.Imports {
		if strings.HasPrefix(i.Module, reserved) {
			return fmt.Errorf("the import of %v uses a reserved name", i)
		}
	}
	for _, e := range m.Exports {
		if strings.HasPrefix(e.Name, reserved) {
			return fmt.Errorf("the export %.64q uses a reserved name", e.Name)
		}
	}
	return nil
}

// resultType returns the type of a block that leaves what a function returns.
func (x *meter) resultType(function uint32) int64 {
	switch results := x.Types[function].Results; len(results) {
	case 0:
		return wasm.ShortType(wasm.Void)
	case 1:
		return wasm.ShortType(results[0])
	default:
		if _, ok := x.resultTypes[function]; !ok {
			x.resultTypes[function] = x.AddType(wasm.FuncType{Results: results})
		}
		return int64(x.resultTypes[function])
	}
}
