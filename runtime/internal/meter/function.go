package meter

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Charging every basic block would cost more than the blocks themselves.
// Instead a path carries what it owes as a number known while rewriting, and
// pays where it loops or returns. Paths that join owe the most that any of
// them did, so work is never undercounted.
const (
	// mostCarried is the debt from which a path pays before it joins another.
	// It bounds what a cheap path is charged for a dear one.
	mostCarried = 64

	// mostUnchecked is how much work a function does, at most, between looks at the gauge.
	mostUnchecked = 4096
)

// debt is the state of the paths that reach a point in the code.
type debt struct {
	owed      int64 // not yet subtracted from the gauge
	unchecked int64 // done since the gauge was last compared with zero
}

func (d *debt) join(other debt) {
	d.owed, d.unchecked = max(d.owed, other.owed), max(d.unchecked, other.unchecked)
}

// label is an open block, loop or if.
type label struct {
	op       wasm.Opcode
	bareLoop bool // a loop that takes no values
	entry    debt // of an if, for the path that skips its first arm
	arrivals debt // of the branches to its end
}

type function struct {
	*meter
	debt
	out     wasm.Code
	labels  []label
	def     *wasm.Func
	scratch map[wasm.ValueType]uint32
	unseen  unseen
}

// rewrite puts the body in a block, so that every way out passes one epilogue.
func (x *meter) rewrite(def *wasm.Func) unseen {
	code := def.Body.Decoded()
	f := function{meter: x, def: def, scratch: map[wasm.ValueType]uint32{}, labels: []label{{op: wasm.Block}}}
	f.out = make(wasm.Code, 0, len(def.Body)*5/4+64)

	frame := frameBytes(len(x.Types[def.Type].Params)+len(def.Locals), len(code))
	calls := slices.ContainsFunc(code, func(in wasm.Instruction) bool {
		return in.Op == wasm.Call || in.Op == wasm.CallIndirect
	})
	if calls {
		f.moveStack(-frame)
		f.out = f.out.Op(wasm.GlobalGet, x.stack).I32(0).Op(wasm.I32LtS).
			Op(wasm.If, wasm.Void).Op(wasm.Unreachable).Op(wasm.End)
	}
	f.out = f.out.Op(wasm.Block).Signed(x.resultType(def.Type))
	for i := range code {
		f.instruction(&code[i])
		if s := makesNaN(code[i].Op); s != nil && !s.hidesNaN(code[i+1].Op) {
			f.out = s.canonicalise(f.out, f.local(s.value))
		}
	}
	if calls {
		f.moveStack(frame)
		f.check()
	} else {
		f.pay() // its caller will look at the gauge soon enough
	}
	def.Body = f.out.Op(wasm.End)
	f.unseen.atReturn = f.unchecked
	return f.unseen
}

func (f *function) instruction(in *wasm.Instruction) {
	if f.unchecked >= mostUnchecked {
		f.check()
	}
	f.owed += price(in.Op)
	f.unchecked += price(in.Op)

	switch in.Op {
	case wasm.Block, wasm.If:
		f.labels = append(f.labels, label{op: in.Op, entry: f.debt})
	case wasm.Loop:
		f.pay()
		f.labels = append(f.labels, label{op: in.Op, bareLoop: in.Value < 0})
	case wasm.Else:
		f.branch(0)
		innermost := f.label(0)
		innermost.op, f.debt = wasm.Else, innermost.entry
	case wasm.End:
		f.end()
	case wasm.Br, wasm.BrIf:
		if f.label(in.Index).bareLoop {
			f.repeat(in.Op == wasm.BrIf, in.Index)
			return
		}
		if f.branch(in.Index); in.Op == wasm.Br {
			f.debt = debt{}
		}
	case wasm.BrTable:
		f.branch(in.Labels...)
		f.debt = debt{}
	case wasm.Return:
		outermost := uint32(len(f.labels) - 1)
		f.branch(outermost)
		f.debt = debt{}
		f.out = f.out.Op(wasm.Br, outermost)
		return
	case wasm.Call, wasm.CallIndirect:
		f.unseen.atCall = max(f.unseen.atCall, f.owed)
	case wasm.Unreachable:
		f.debt = debt{}
	case wasm.MemoryGrow:
		f.growMemory()
		return
	}
	if shift, bulk := lengthShift(in.Op); bulk {
		f.chargeLength(shift)
	}
	f.out = append(f.out, in.Bytes...)
}

func (f *function) label(depth uint32) *label { return &f.labels[len(f.labels)-1-int(depth)] }

// branch settles what must be settled before a jump to any of the labels.
func (f *function) branch(depths ...uint32) {
	if slices.ContainsFunc(depths, func(depth uint32) bool { return f.label(depth).op == wasm.Loop }) {
		f.check()
	} else if f.owed >= mostCarried {
		f.pay()
	}
	for _, depth := range depths {
		f.label(depth).arrivals.join(f.debt)
	}
}

// repeat is a check and a branch to a loop in one, so that while there is fuel
// a round of the loop takes one jump and passes no call.
func (f *function) repeat(conditional bool, depth uint32) {
	f.pay()
	if conditional {
		f.out, depth = f.out.Op(wasm.If, wasm.Void), depth+1
	}
	f.out = f.out.Op(wasm.GlobalGet, f.fuel).I64(0).Op(wasm.I64GeS).Op(wasm.BrIf, depth).
		Op(wasm.Call, f.refuel).Op(wasm.Br, depth)
	if conditional {
		f.out = f.out.Op(wasm.End)
	} else {
		f.debt = debt{}
	}
}

func (f *function) end() {
	if closed := f.label(0); closed.op != wasm.Loop {
		if len(f.labels) > 1 {
			f.branch(0)
		}
		f.join(closed.arrivals)
		if closed.op == wasm.If {
			f.join(closed.entry)
		}
	}
	f.labels = f.labels[:len(f.labels)-1]
}

// pay subtracts the debt from the gauge.
func (f *function) pay() {
	if f.owed > 0 {
		f.out = f.out.Op(wasm.GlobalGet, f.fuel).I64(f.owed).Op(wasm.I64Sub).Op(wasm.GlobalSet, f.fuel)
		f.owed = 0
	}
}

// check pays, and calls the host if the gauge is below zero.
func (f *function) check() {
	f.pay()
	f.out = f.out.Op(wasm.GlobalGet, f.fuel).I64(0).Op(wasm.I64LtS).
		Op(wasm.If, wasm.Void).Op(wasm.Call, f.refuel).Op(wasm.End)
	f.unchecked = 0
}

// chargeLength charges for the length on top of the stack, before it is used.
func (f *function) chargeLength(shift int64) {
	length := f.local(wasm.I32)
	f.out = f.out.Op(wasm.LocalTee, length).
		Op(wasm.GlobalGet, f.fuel).
		Op(wasm.LocalGet, length).Op(wasm.I64ExtendU).I64(shift).Op(wasm.I64ShrU).
		Op(wasm.I64Sub).Op(wasm.GlobalSet, f.fuel)
	f.check()
}

func (f *function) growMemory() {
	pages := f.local(wasm.I32)
	f.out = f.out.Op(wasm.LocalTee, pages).Op(wasm.Call, f.grow).
		Op(wasm.If, uint32(wasm.I32)).Op(wasm.LocalGet, pages).Op(wasm.MemoryGrow, 0).
		Op(wasm.Else).I32(-1).Op(wasm.End)
}

func (f *function) moveStack(bytes int32) {
	f.out = f.out.Op(wasm.GlobalGet, f.stack).I32(bytes).Op(wasm.I32Add).Op(wasm.GlobalSet, f.stack)
}

// local returns the function's scratch local of a type.
func (f *function) local(t wasm.ValueType) uint32 {
	if _, ok := f.scratch[t]; !ok {
		f.scratch[t] = uint32(len(f.Types[f.def.Type].Params) + len(f.def.Locals))
		f.def.Locals = append(f.def.Locals, t)
	}
	return f.scratch[t]
}
