package meter_test

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// encoding is how a generated module writes its exceptions. The same
// choices give the same behaviour in both, so an engine need only know one.
type encoding int

const (
	noExceptions encoding = iota
	tryTables
	legacyTries
)

// tagValues are what the generated tags carry.
var tagValues = [][]wasm.ValueType{{wasm.I32}, {wasm.I64, wasm.F32}, {}}

// maxCatches is how many locals hold a caught exception.
const maxCatches = 6

func (g *generator) exceptional(depth int) {
	switch choice := g.pick(8); {
	case choice < 3 && depth < 5:
		g.tryAndCatch(depth + 1)
	case choice == 3 && depth < 5:
		g.tryAndDelegate(depth + 1)
	default:
		g.masked(0, 1)
		g.enter(wasm.If, wasm.ShortType(wasm.Void))
		if choice < 6 && len(g.catches) > 0 {
			g.rethrow(int(g.pick(len(g.catches))))
		} else {
			g.throw(g.pick(len(tagValues)))
		}
		g.leave()
	}
}

func (g *generator) throw(tag uint32) {
	for _, t := range tagValues[tag] {
		switch g.expression(2); t {
		case wasm.I64:
			g.op(wasm.I64ExtendU)
			g.emit(code{}.I64(20))
			g.op(wasm.I64Shl)
		case wasm.F32:
			g.op(wasm.F32FromBits)
		}
	}
	g.op(wasm.Throw, tag)
}

func (g *generator) rethrow(catch int) {
	if g.encoding == legacyTries {
		g.op(wasm.Rethrow, g.depth(g.catches[catch]))
		return
	}
	g.op(wasm.LocalGet, uint32(generatedLocals+catch))
	g.op(wasm.ThrowRef)
}

// delegable writes a body that a try inside it may delegate to. level is that of the try around it, or of the function.
func (g *generator) delegable(level int, body func()) {
	if g.encoding != tryTables {
		g.tries = append(g.tries, level)
		body()
	} else {
		g.enter(wasm.Block, wasm.ShortType(wasm.Void))
		g.tries = append(g.tries, g.enter(wasm.Block, wasm.ShortType(wasm.ExnRef)))
		body()
		g.op(wasm.Br, 1)
		g.leave()
		g.op(wasm.ThrowRef)
		g.leave()
	}
	g.tries = g.tries[:len(g.tries)-1]
}

func (g *generator) tryAndDelegate(depth int) {
	to := g.depth(g.tries[g.pick(len(g.tries))])
	level := g.enterTry(wasm.Clause{All: true, Ref: true, Label: to})
	g.delegable(level, func() { g.within(level, depth) })
	if g.encoding == tryTables {
		g.leave()
		return
	}
	g.code = g.code.Op(wasm.Delegate, to)
	g.open--
}

func (g *generator) enterTry(clauses ...wasm.Clause) (level int) {
	if g.encoding == legacyTries {
		return g.enter(wasm.Try, wasm.ShortType(wasm.Void))
	}
	g.code = g.code.TryTable(wasm.ShortType(wasm.Void), clauses...)
	g.open++
	return g.open
}

// tryAndCatch writes a try with up to three catches.
func (g *generator) tryAndCatch(depth int) {
	clauses := make([]wasm.Clause, g.pick(4))
	for i := range clauses {
		clauses[i] = wasm.Clause{All: i == len(clauses)-1 && g.pick(2) == 0, Ref: g.pick(2) == 0, Tag: g.pick(len(tagValues)), Label: uint32(i)}
	}
	g.expression(3) // It waits on the stack beneath.
	var out int
	if g.encoding == tryTables {
		out = g.enter(wasm.Block, wasm.ShortType(wasm.Void))
		for _, clause := range slices.Backward(clauses) {
			g.enter(wasm.Block, int64(g.module.AddType(wasm.FuncType{Results: caught(clause)})))
		}
	}
	level := g.enterTry(clauses...)
	if g.encoding == legacyTries {
		out = level
	}
	g.delegable(level, func() { g.within(out, depth) })
	if g.encoding == tryTables {
		g.leave()
	}
	for _, clause := range clauses {
		g.catch(clause, out, depth)
	}
	g.leave()
	g.mix()
}

func caught(clause wasm.Clause) (values []wasm.ValueType) {
	if !clause.All {
		values = slices.Clone(tagValues[clause.Tag])
	}
	if clause.Ref {
		values = append(values, wasm.ExnRef)
	}
	return values
}

func (g *generator) catch(clause wasm.Clause, out, depth int) {
	switch {
	case g.encoding == tryTables:
		g.op(wasm.Br, g.depth(out))
		if g.leave(); clause.Ref {
			g.op(wasm.LocalSet, uint32(generatedLocals+len(g.catches)))
		}
	case clause.All:
		g.op(wasm.CatchAll)
	default:
		g.op(wasm.Catch, clause.Tag)
	}
	for _, t := range slices.Backward(caught(clause)) {
		g.record(t)
	}
	before := g.catches
	if clause.Ref {
		g.catches = append(g.catches, out)
	}
	g.within(out, depth)
	g.catches = before
}

// record takes a number that was caught, and makes memory depend on it.
func (g *generator) record(t wasm.ValueType) {
	switch t {
	case wasm.ExnRef:
		return
	case wasm.I64:
		g.emit(code{}.I64(20))
		g.op(wasm.I64ShrU)
		g.op(wasm.I32Wrap)
	case wasm.F32:
		g.op(wasm.F32Bits)
	}
	g.mix()
}

// mix folds the i32 on the stack into a word of memory that nothing else writes.
func (g *generator) mix() {
	const trail = 1024
	g.constant(trail)
	g.op(wasm.I32Load, 2, 0)
	g.constant(31)
	g.op(wasm.I32Mul)
	g.op(wasm.I32Add)
	g.op(wasm.LocalSet, 1)
	g.constant(trail)
	g.op(wasm.LocalGet, 1)
	g.op(wasm.I32Store, 2, 0)
}
