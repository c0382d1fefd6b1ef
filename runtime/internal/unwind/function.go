package unwind

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// A try of either kind becomes two blocks, and its handlers follow the inner one:
//
//	block          the try's own label
//	  block        where an exception lands
//	    ...body
//	    br 1
//	  end
//	  if the tag is a catch's: take the exception, and run the catch or branch to it
//	  br to where an exception lands outside this try
//	end
//
// A function that may throw is wrapped in the same way. What lands there returns zeros.

// scope is an open construct of the original code. A level counts the blocks
// of the new code that are around a block.
type scope struct {
	op      wasm.Opcode // the last that opened or divided it
	label   int         // the level of its label
	landing int         // the level of the block that an exception inside it leaves
	catches int         // how many catches are open, with its own
	clauses []wasm.Clause
}

type function struct {
	*lowering
	def      *wasm.Func
	at       site // of the instruction in hand
	out      wasm.Code
	level    int // of the next block to open
	scopes   []scope
	rethrows bool
	caught   []uint32 // a local for each depth of catches, which holds what a rethrow throws
}

func (x *lowering) rewrite(index int) {
	def := &x.Funcs[index]
	f := function{lowering: x, def: def, at: site{body: index}, out: make(wasm.Code, 0, len(def.Body)*9/8+16)}
	for in := range def.Body.All() {
		f.rethrows = f.rethrows || in.Op == wasm.Rethrow
	}
	results := x.Types[def.Type].Results
	throws := x.throwers.throws[len(x.Imports)+index]

	// Level 0 is the function's own label. If it cannot throw, nothing lands there.
	if f.level = 1; throws {
		f.open(wasm.Block, wasm.ShortType(wasm.Void))
	}
	f.scopes = []scope{{op: wasm.Block, landing: f.level - 1}}
	for in := range def.Body.All() {
		if in.Op != wasm.End || len(f.scopes) > 1 {
			f.instruction(in)
		}
		f.at.offset += len(in.Bytes)
	}
	if throws {
		f.out = f.out.Op(wasm.Return).Op(wasm.End)
		for _, t := range results {
			f.out = zero(f.out, t)
		}
	}
	def.Body = f.out.Op(wasm.End)
}

func (f *function) instruction(in *wasm.Instruction) {
	if in.NamesExnRef() {
		in.Value = wasm.ShortType(held)
	}
	switch in.Op {
	case wasm.Block, wasm.Loop, wasm.If, wasm.Try, wasm.TryTable:
		f.enter(in)
	case wasm.Catch, wasm.CatchAll:
		f.catch(in)
	case wasm.End:
		f.leave(0)
	case wasm.Delegate:
		f.leave(in.Index)
	case wasm.Br, wasm.BrIf:
		f.jump(in.Op, f.scope(in.Index).label)
	case wasm.BrTable:
		for i, label := range in.Labels {
			in.Labels[i] = f.depth(f.scope(label).label)
		}
		f.out = f.out.BrTable(in.Labels)
	case wasm.Call, wasm.CallIndirect:
		if f.out = append(f.out, in.Bytes...); f.throwers.mayThrow(in) {
			f.out = f.out.Op(wasm.GlobalGet, f.tag)
			f.jump(wasm.BrIf, f.scope(0).landing)
		}
	case wasm.Throw:
		f.throw(f.raise[in.Index])
	case wasm.Rethrow:
		f.out = f.out.Op(wasm.LocalGet, f.caught[f.scope(in.Index).catches-1])
		f.throw(f.release)
	case wasm.ThrowRef:
		f.throw(f.release)
	default:
		f.plain(in)
	}
}

// plain copies an instruction that changes only if it works on an exnref.
func (f *function) plain(in *wasm.Instruction) {
	switch onHeld := in.Value == wasm.ShortType(held); {
	case onHeld && in.Op == wasm.RefNull:
		f.out = zero(f.out, held)
	case onHeld && in.Op == wasm.SelectTyped:
		f.out = f.out.Op(wasm.SelectTyped, 1, uint32(held))
	case in.Op == wasm.RefIsNull && f.nullTests[f.at]:
		f.out = f.out.Op(wasm.I32x4Extract, 0).Op(wasm.I32Eqz)
	default:
		f.out = append(f.out, in.Bytes...)
	}
}

func (f *function) scope(depth uint32) *scope { return &f.scopes[len(f.scopes)-1-int(depth)] }

func (f *function) depth(level int) uint32 { return uint32(f.level - 1 - level) }

func (f *function) jump(op wasm.Opcode, level int) { f.out = f.out.Op(op, f.depth(level)) }

func (f *function) open(op wasm.Opcode, blockType int64) {
	f.out = f.out.Op(op).Signed(blockType)
	f.level++
}

func (f *function) close() {
	f.out = f.out.Op(wasm.End)
	f.level--
}

func (f *function) throw(putInFlight uint32) {
	f.out = f.out.Op(wasm.Call, putInFlight)
	f.jump(wasm.Br, f.scope(0).landing)
}

func (f *function) enter(in *wasm.Instruction) {
	outer := f.scope(0)
	s := scope{op: in.Op, label: f.level, landing: outer.landing, catches: outer.catches, clauses: in.Clauses()}
	if in.Op == wasm.Try || in.Op == wasm.TryTable {
		f.open(wasm.Block, in.Value)
		s.landing = f.level
		f.open(wasm.Block, f.blockType(wasm.FuncType{Params: f.BlockType(in.Value).Params}))
	} else {
		f.open(in.Op, in.Value)
	}
	f.scopes = append(f.scopes, s)
}

// endArm ends the body of a try, or one of its catches.
func (f *function) endArm() {
	f.jump(wasm.Br, f.scope(0).label)
	f.close()
}

// take opens a block that runs if the clause matches, with the exception no longer
// in flight and its values on the stack. It leaves a copy too, if the clause asks.
func (f *function) take(clause wasm.Clause) {
	if clause.All {
		f.open(wasm.Block, wasm.ShortType(wasm.Void))
	} else {
		f.out = f.out.Op(wasm.GlobalGet, f.tag).I32(int32(clause.Tag + 1)).Op(wasm.I32Eq)
		f.open(wasm.If, wasm.ShortType(wasm.Void))
		f.out = f.out.Op(wasm.Call, f.values[clause.Tag])
	}
	if clause.Ref {
		f.out = f.out.Op(wasm.Call, f.hold)
	}
	f.out = f.out.I32(0).Op(wasm.GlobalSet, f.tag)
}

func (f *function) catch(in *wasm.Instruction) {
	f.endArm()
	s, outer := f.scope(0), f.scope(1)
	s.op, s.landing, s.catches = in.Op, outer.landing, outer.catches+1
	f.take(wasm.Clause{All: in.Op == wasm.CatchAll, Tag: in.Index, Ref: f.rethrows})
	if !f.rethrows {
		return
	}
	if len(f.caught) < s.catches {
		f.caught = append(f.caught, uint32(len(f.Types[f.def.Type].Params)+len(f.def.Locals)))
		f.def.Locals = append(f.def.Locals, held)
	}
	f.out = f.out.Op(wasm.LocalSet, f.caught[s.catches-1])
}

// leave ends a construct. What a try does not catch goes on as if it
// were thrown in the scope that is so many out from the one around it.
func (f *function) leave(delegate uint32) {
	if s := f.scope(0); !s.op.In(wasm.Block, wasm.If) {
		f.endArm()
		for _, clause := range s.clauses {
			f.take(clause)
			f.jump(wasm.Br, f.scope(1+clause.Label).label)
			f.close()
		}
		f.passOn(f.scope(1 + delegate).landing)
	}
	f.close()
	f.scopes = f.scopes[:len(f.scopes)-1]
}

func (f *function) passOn(landing int) {
	if landing == 0 {
		f.out = f.out.Op(wasm.Unreachable)
	} else {
		f.jump(wasm.Br, landing)
	}
}
