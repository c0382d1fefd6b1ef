package unwind

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// An exception cannot be changed or compared, so a copy is as good as a reference. An
// exnref becomes a vector of the tag and the values, and there is no store to fill or collect.
const (
	held = wasm.V128

	maxHeldWords = 3 // of 32 bits, beside the tag. C++, Rust and longjmp throw one.
	maxWords     = 16
)

// words is how many 32-bit words a value takes in flight.
var words = map[wasm.ValueType]int{wasm.I32: 1, wasm.F32: 1, wasm.I64: 2, wasm.F64: 2}

func checkTags(m *wasm.Module) error {
	most, why := maxWords, ""
	if len(m.Tags) > 0 && widest(m) > maxHeldWords && holds(m) {
		most, why = maxHeldWords, " in a module that throws exceptions again"
	}
	for tag, t := range m.Tags {
		values := m.Types[t].Params
		if i := slices.IndexFunc(values, func(t wasm.ValueType) bool { return words[t] == 0 }); i >= 0 {
			return fmt.Errorf("tag %d carries a value of type %v; an exception may carry only numbers", tag, values[i])
		}
		if n := width(values); n > most {
			return fmt.Errorf("tag %d carries %d bytes; the most is %d%s", tag, 4*n, 4*most, why)
		}
	}
	return nil
}

func width(values []wasm.ValueType) (n int) {
	for _, t := range values {
		n += words[t]
	}
	return n
}

func widest(m *wasm.Module) (n int) {
	for _, t := range m.Tags {
		n = max(n, width(m.Types[t].Params))
	}
	return n
}

// holds reports whether a module can throw an exception that it caught.
func holds(m *wasm.Module) bool { return m.Uses(wasm.ThrowRef, wasm.Rethrow) }

// flight is the globals that hold the exception in flight, and the functions that use them.
type flight struct {
	tag   uint32   // a global: 0, or 1 more than the tag's index
	words []uint32 // globals

	raise   []uint32 // by tag: takes its values and puts the exception in flight
	values  []uint32 // by tag: returns the values in flight
	hold    uint32   // returns a copy of what is in flight
	release uint32   // puts a copy in flight again, and traps on a null one
}

func addFlight(m *wasm.Module) *flight {
	f := &flight{tag: m.AddGlobal(wasm.I32, zero(nil, wasm.I32))}
	for range widest(m) {
		f.words = append(f.words, m.AddGlobal(wasm.I32, zero(nil, wasm.I32)))
	}
	for tag, t := range m.Tags {
		values := m.Types[t].Params
		f.raise = append(f.raise, m.AddFunc(wasm.FuncType{Params: values}, f.store(values).I32(int32(tag+1)).Op(wasm.GlobalSet, f.tag)))
		f.values = append(f.values, m.AddFunc(wasm.FuncType{Results: values}, f.load(values)))
	}

	hold, release := zero(nil, held), wasm.Code{}
	for lane, global := range append([]uint32{f.tag}, f.words[:min(len(f.words), maxHeldWords)]...) {
		hold = hold.Op(wasm.GlobalGet, global).Op(wasm.I32x4Replace, uint32(lane))
		release = release.Op(wasm.LocalGet, 0).Op(wasm.I32x4Extract, uint32(lane)).Op(wasm.GlobalSet, global)
	}
	release = release.Op(wasm.GlobalGet, f.tag).Op(wasm.BrIf, 0).Op(wasm.Unreachable)
	f.hold = m.AddFunc(wasm.FuncType{Results: []wasm.ValueType{held}}, hold)
	f.release = m.AddFunc(wasm.FuncType{Params: []wasm.ValueType{held}}, release)
	return f
}

// store returns code that moves a function's parameters into the words.
func (f *flight) store(values []wasm.ValueType) (c wasm.Code) {
	free := f.words
	for i, t := range values {
		bits := wasm.Code{}.Op(wasm.LocalGet, uint32(i))
		if op, float := map[wasm.ValueType]wasm.Opcode{wasm.F32: wasm.F32Bits, wasm.F64: wasm.F64Bits}[t]; float {
			bits = bits.Op(op)
		}
		if c = append(c, bits...); words[t] == 2 {
			c = c.I64(32).Op(wasm.I64ShrU).Op(wasm.I32Wrap).Op(wasm.GlobalSet, free[1])
			c = append(c, bits...).Op(wasm.I32Wrap)
		}
		c, free = c.Op(wasm.GlobalSet, free[0]), free[words[t]:]
	}
	return c
}

// load returns code that leaves what store stored.
func (f *flight) load(values []wasm.ValueType) (c wasm.Code) {
	left := f.words
	for _, t := range values {
		if c = c.Op(wasm.GlobalGet, left[0]); words[t] == 2 {
			c = c.Op(wasm.I64ExtendU).Op(wasm.GlobalGet, left[1]).Op(wasm.I64ExtendU).I64(32).Op(wasm.I64Shl).Op(wasm.I64Or)
		}
		if op, float := map[wasm.ValueType]wasm.Opcode{wasm.F32: wasm.F32FromBits, wasm.F64: wasm.F64FromBits}[t]; float {
			c = c.Op(op)
		}
		left = left[words[t]:]
	}
	return c
}
