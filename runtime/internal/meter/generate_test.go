package meter_test

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// generator turns any bytes into a valid module that ends. With counting set,
// the module also adds up the instructions that it runs.
type generator struct {
	choices  []byte
	counting bool
	encoding encoding

	module  *wasm.Module
	code    wasm.Code
	open    int   // how many blocks are open, which is the level of the innermost
	labels  []int // the levels that a branch may go to
	tries   []int // those that a delegate may go to
	catches []int // those whose exception may be thrown again
}

// The generated module's globals. Each loop and call takes a step, and none is made without one.
const (
	stepsGlobal = iota
	countGlobal
)

const (
	generatedFuncs  = 3
	generatedLocals = 4
)

func generate(choices []byte, counting bool, encoding encoding) *wasm.Module {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1, Max: 4, HasMax: true}, Tables: []wasm.Table{{Type: wasm.FuncRef, Limits: wasm.Limits{Min: 4}}}}
	m.AddGlobal(wasm.I32, wasm.Code{}.I32(300))
	m.AddGlobal(wasm.I64, wasm.Code{}.I64(0))
	g := generator{choices: choices, counting: counting, encoding: encoding, module: m}
	locals := slices.Repeat([]wasm.ValueType{wasm.I32}, generatedLocals-1)
	m.AddType(wasm.Signature("i:i"))
	if encoding != noExceptions {
		for _, values := range tagValues {
			m.Tags = append(m.Tags, m.AddType(wasm.FuncType{Params: values}))
		}
	}
	if encoding == tryTables {
		locals = append(locals, slices.Repeat([]wasm.ValueType{wasm.ExnRef}, maxCatches)...)
	}
	for range generatedFuncs {
		g.code = nil
		g.delegable(0, func() { g.statements(0) })
		g.expression(0)
		m.AddFunc(wasm.Signature("i:i"), g.code, slices.Clone(locals)...)
	}
	m.Elements = []wasm.Element{{Type: wasm.FuncRef, Items: []uint32{0, 1, 2, 0}}}
	m.Exports = []wasm.Export{{Name: "run"}, {Name: "count", Kind: wasm.KindGlobal, Index: countGlobal}}
	return m
}

func (g *generator) pick(n int) uint32 {
	if len(g.choices) == 0 {
		return 0
	}
	choice := g.choices[0]
	g.choices = g.choices[1:]
	return uint32(int(choice) % n)
}

func (g *generator) emit(instruction wasm.Code) {
	if op := wasm.Opcode(instruction[0]); g.counting && !slices.Contains([]wasm.Opcode{wasm.Block, wasm.Loop, wasm.Else, wasm.End}, op) {
		g.code = g.code.Op(wasm.GlobalGet, countGlobal).I64(1).Op(wasm.I64Add).Op(wasm.GlobalSet, countGlobal)
	}
	g.code = append(g.code, instruction...)
}

func (g *generator) op(op wasm.Opcode, operands ...uint32) { g.emit(wasm.Code{}.Op(op, operands...)) }

func (g *generator) constant(n int32) { g.emit(wasm.Code{}.I32(n)) }

func (g *generator) masked(depth int, mask int32) {
	g.expression(depth)
	g.constant(mask)
	g.op(wasm.I32And)
}

// step leaves whether there was a step left to take.
func (g *generator) step() {
	g.constant(0)
	g.op(wasm.GlobalGet, stepsGlobal)
	g.op(wasm.I32LtS)
	g.op(wasm.GlobalGet, stepsGlobal)
	g.constant(1)
	g.op(wasm.I32Sub)
	g.op(wasm.GlobalSet, stepsGlobal)
}

func (g *generator) expression(depth int) {
	choice := g.pick(9)
	if depth > 4 {
		choice %= 2
	}
	switch depth++; choice {
	case 0:
		g.op(wasm.LocalGet, g.pick(generatedLocals))
	case 1:
		g.constant(int32(g.pick(256)))
	case 2, 3, 4:
		g.expression(depth)
		g.expression(depth)
		g.op([]wasm.Opcode{wasm.I32Add, wasm.I32Sub, wasm.I32Mul, wasm.I32And, wasm.I32LtU}[g.pick(5)])
	case 5:
		g.masked(depth, 0xff)
		g.op(wasm.I32Load, 2, 0)
	case 6:
		g.masked(depth, 3)
		g.op(wasm.MemoryGrow, 0)
	default:
		g.step()
		g.op(wasm.If, uint32(wasm.I32))
		if g.expression(depth); choice == 7 {
			g.op(wasm.Call, g.pick(generatedFuncs))
		} else {
			g.masked(depth, 3)
			g.op(wasm.CallIndirect, 0, 0)
		}
		g.op(wasm.Else)
		g.constant(0)
		g.op(wasm.End)
	}
}

func (g *generator) statements(depth int) {
	for range g.pick(6) {
		g.statement(depth)
	}
}

func (g *generator) enter(op wasm.Opcode, blockType int64) (level int) {
	g.emit(wasm.Code{}.Op(op).Signed(blockType))
	g.open++
	return g.open
}

func (g *generator) leave() {
	g.op(wasm.End)
	g.open--
}

func (g *generator) depth(level int) uint32 { return uint32(g.open - level) }

// within writes statements that may branch to one more level.
func (g *generator) within(level, depth int) {
	g.labels = append(g.labels, level)
	g.statements(depth)
	g.labels = g.labels[:len(g.labels)-1]
}

func (g *generator) nested(op wasm.Opcode, depth int) {
	level := g.enter(op, wasm.ShortType(wasm.Void))
	if op == wasm.Loop { // return once the steps have run out
		g.op(wasm.LocalGet, 0)
		g.step()
		g.op(wasm.I32Eqz)
		g.op(wasm.BrIf, g.depth(0))
		g.op(wasm.Drop)
	}
	g.within(level, depth+1)
	if op == wasm.If && g.pick(2) == 0 {
		g.op(wasm.Else)
		g.within(level, depth+1)
	}
	g.leave()
}

func (g *generator) statement(depth int) {
	if g.encoding != noExceptions && g.pick(3) == 0 {
		g.exceptional(depth)
		return
	}
	label := func() uint32 { return g.depth(g.labels[len(g.labels)-1-int(g.pick(len(g.labels)))]) }
	switch choice := g.pick(16); {
	case choice < 2 && depth < 5:
		g.nested(wasm.Block, depth)
	case choice < 5 && depth < 5:
		g.nested(wasm.Loop, depth)
	case choice < 7 && depth < 5:
		g.masked(0, 1)
		g.nested(wasm.If, depth)
	case choice < 9 && depth > 0:
		g.masked(0, 3)
		g.op(wasm.BrIf, label())
	case choice == 9 && depth > 0:
		g.op(wasm.Br, label())
	case choice == 10 && depth > 0:
		g.masked(0, 3)
		g.emit(wasm.Code{}.BrTable([]uint32{label(), label(), label()}))
	case choice == 11 && depth > 1:
		g.expression(0)
		g.op(wasm.Return)
	case choice == 12:
		g.masked(0, 0xff)
		g.expression(0)
		g.masked(0, 7)
		g.op(wasm.MemoryFill, 0)
	case choice == 13:
		g.masked(0, 0xff)
		g.expression(0)
		g.op(wasm.I32Store, 2, 0)
	default:
		g.expression(0)
		g.op(wasm.LocalSet, g.pick(generatedLocals))
	}
}
