package meter

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// A function looks at the gauge where it loops or returns, so a guest that only
// calls deeper and deeper could run for an hour between two looks. Until the guest
// returns to the host nothing can stop it, and a collection of Go's garbage holds
// up the whole process. Yields close that gap, and change no fuel.

// shortLeaf is the work under which a function with no calls needs no yield.
// Its caller makes at most mostUnchecked/8 calls between looks of its own.
const shortLeaf = 64

// unseen is the most work that a function hides from the host.
type unseen struct {
	atCall   int64 // not yet paid for, when it calls another
	atReturn int64 // done since it last looked at the gauge
}

// Yields are the places where a metered module can be made to yield more often.
type Yields struct {
	module      *wasm.Module
	fuel, yield uint32
	unseen      []unseen // by function
}

// Add makes each function that hides work look at the gauge as it starts. What
// it may leave unpaid is counted in PaceExport, which the host refills.
func (y Yields) Add() {
	m := y.module
	pace := m.AddGlobal(wasm.I64, wasm.Code{}.I64(0))
	m.Exports = append(m.Exports, wasm.Export{Name: PaceExport, Kind: wasm.KindGlobal, Index: pace})
	for i, work := range y.unseen {
		if work.atCall == 0 && work.atReturn < shortLeaf {
			continue
		}
		look := wasm.Code{}.Op(wasm.GlobalGet, y.fuel)
		if work.atCall > 0 {
			look = look.Op(wasm.GlobalGet, pace).I64(work.atCall).Op(wasm.I64Sub).Op(wasm.GlobalSet, pace).
				Op(wasm.GlobalGet, pace).Op(wasm.I64Or)
		}
		look = look.I64(0).Op(wasm.I64LtS).Op(wasm.If, wasm.Void).Op(wasm.Call, y.yield).Op(wasm.End)
		m.Funcs[i].Body = append(look, m.Funcs[i].Body...)
	}
}
