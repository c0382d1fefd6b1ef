package gowasm

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// emitter writes nested items as structured code.
type emitter struct {
	*function
	out    wasm.Code
	labels []label // innermost last
}

// label is an open block that ends where its item starts, or the item's own loop.
type label struct {
	item *item // nil for the block that unwinds, and for an if
	loop bool
}

func (f *function) emit() wasm.Code {
	whole := item{segments: f.reachable(), entered: map[int]bool{}}
	for _, s := range whole.segments[1:] {
		if f.segments[s].resumable {
			whole.entered[s] = true
		}
	}
	whole.body = f.nest(whole.segments, -1, whole.entered)

	e := emitter{function: f, out: slices.Clone(f.prologue)}
	e.open(wasm.Block, label{})
	e.sequence(&whole)
	e.close()
	return e.out.I32(1).Op(wasm.End)
}

func (e *emitter) open(op wasm.Opcode, l label) {
	e.out = e.out.Op(op, wasm.Void)
	e.labels = append(e.labels, l)
}

func (e *emitter) close() {
	e.out = e.out.Op(wasm.End)
	e.labels = e.labels[:len(e.labels)-1]
}

func (e *emitter) sequence(parent *item) {
	for i := range slices.Backward(parent.body) {
		e.open(wasm.Block, label{item: &parent.body[i]})
	}
	e.dispatch(parent)
	if first := &parent.body[0]; first.head != parent.head || len(first.entered) > 0 {
		e.branch(wasm.Br, parent.head, 0, true)
	}
	for i := range parent.body {
		e.close()
		if this := &parent.body[i]; this.body != nil {
			e.open(wasm.Loop, label{this, true})
			e.sequence(this)
			e.close()
			e.out = e.out.Op(wasm.Unreachable)
		} else {
			e.segment(this.head)
		}
	}
}

// dispatch goes, when the pc is not 0, to the item that holds the pc's segment.
// Resuming is rare, so a run of comparisons will do, and compiles faster than a table.
func (e *emitter) dispatch(parent *item) {
	if len(parent.entered) == 0 {
		return
	}
	e.out = e.out.Op(wasm.LocalGet, pcLocal)
	e.open(wasm.If, label{})
	entries := slices.DeleteFunc(slices.Clone(parent.segments), func(s int) bool { return s != parent.head && !parent.entered[s] })
	for i, s := range entries {
		depth, _ := e.find(s, true)
		if i == len(entries)-1 {
			e.out = e.out.Op(wasm.Br, depth)
		} else if following, _ := e.find(entries[i+1], true); following != depth {
			e.out = e.out.Op(wasm.LocalGet, pcLocal).I32(e.segments[s].lastPC+1).Op(wasm.I32LtU).Op(wasm.BrIf, depth)
		}
	}
	e.close()
}

// find returns the label to branch to for a segment: that of the item ahead
// which holds it, or unless forward is set, of the enclosing loop that it heads.
func (e *emitter) find(segment int, forward bool) (depth uint32, target *item) {
	for i, l := range slices.Backward(e.labels) {
		if l.item != nil && (l.loop && !forward && l.item.head == segment || !l.loop && l.item.holds(segment)) {
			return uint32(len(e.labels) - 1 - i), l.item
		}
	}
	panic("gowasm: a jump has no label")
}

// branch writes a br or br_if from inside that many of a segment's own blocks.
func (e *emitter) branch(op wasm.Opcode, to int, inside uint32, forward bool) {
	if to == unwind {
		e.out = e.out.Op(op, inside+uint32(len(e.labels)-1))
		return
	}
	depth, target := e.find(to, forward)
	if len(target.entered) > 0 {
		var pc int32
		if to != target.head {
			pc = e.segments[to].lastPC
		}
		e.out = e.out.I32(pc).Op(wasm.LocalSet, pcLocal)
	}
	e.out = e.out.Op(op, inside+depth)
}

func (e *emitter) segment(index int) {
	for _, s := range e.segments[index].steps {
		if s.leaves {
			e.branch(s.Op, s.to, s.depth, false)
		} else {
			e.out = append(e.out, s.Bytes...)
		}
	}
}
