package bottest

import (
	"encoding/binary"
	"slices"
)

// A Vice is what a [Rogue] does in place of answering.
type Vice int

// The vices. Each goes on until the sandbox ends it.
const (
	Stall   Vice = iota + 1 // loads that each miss the cache, which take far longer than their fuel
	Hoard                   // asking for memory, and touching all that it gets
	Babble                  // an answer that never ends
	Chatter                 // a log that never ends
)

// A Rogue is a WASI program that gives one answer, until a view sets its vice off.
type Rogue struct {
	Answer string
	Vice   Vice
	// When is text of at least eight bytes that a view must hold to set it off. Empty means every view.
	When string
}

// A rogue's memory holds two iovecs and a count, the view, the answer, and the ring that it stalls on.
const (
	rogueViewVec, rogueAnswerVec, rogueCount = 0, 8, 16
	rogueView, rogueViewBytes                = 1 << 10, 60_000
	rogueAnswer                              = 1 << 16
	ringStart, ringSlots, ringStride         = 1 << 20, 1 << 19, 112
)

// The instructions that a rogue is made of. It has one local, which the first two get and set.
var (
	opGet, opSet      = []byte{0x20, 0}, []byte{0x21, 0}
	opLoop, opIf      = []byte{0x03, 0x40}, []byte{0x04, 0x40}
	opEnd, opReturn   = []byte{0x0b}, []byte{0x0f}
	opAgain, opWhile  = []byte{0x0c, 0}, []byte{0x0d, 0}
	opLoad, opLoad64  = []byte{0x28, 0, 0}, []byte{0x29, 0, 0}
	opStore, opFill   = []byte{0x36, 0, 0}, []byte{0xfc, 0x0b, 0}
	opAdd, opMul      = []byte{0x6a}, []byte{0x6c}
	opAnd, opIsZero   = []byte{0x71}, []byte{0x45}
	opBelow, opSame64 = []byte{0x49}, []byte{0x51}
	opGrow            = []byte{0x40, 0}
)

// Wasm assembles the program.
func (r Rogue) Wasm() []byte {
	const when = 24
	header := make([]byte, when)
	for i, word := range []int{rogueView, rogueViewBytes, rogueAnswer, len(r.Answer) + 1} {
		binary.LittleEndian.PutUint32(header[4*i:], uint32(word))
	}
	act := r.vice()
	if r.When != "" {
		found := constant(1)
		for at := range int32(len(r.When) - 7) {
			found = slices.Concat(found, opGet, constant(rogueView+at), opAdd, opLoad64, constant(when+at), opLoad64, opSame64, opAnd)
		}
		act = countTo(slices.Concat(constant(rogueCount), opLoad), slices.Concat(found, opIf, act, opEnd))
	}
	body := slices.Concat(
		[]byte{1, 1, 0x7f}, opLoop,
		transfer(0, rogueViewVec), constant(rogueCount), opLoad, opIsZero, opIf, opReturn, opEnd,
		act, transfer(1, rogueAnswerVec),
		opAgain, opEnd, opEnd)
	pages := uint64(3)
	if r.Vice == Stall {
		pages = (ringStart + ringSlots*ringStride) >> 16
	}
	return program(pages, body, segment(0, append(header, r.When...)), segment(rogueAnswer, []byte(r.Answer+"\n")))
}

func (r Rogue) vice() []byte {
	forever := func(code ...[]byte) []byte { return slices.Concat(opLoop, slices.Concat(code...), opAgain, opEnd) }
	switch r.Vice {
	case Stall:
		address := slices.Concat(constant(ringStride), opMul, constant(ringStart), opAdd)
		// This generator visits every slot once, in an order that no prefetcher follows.
		next := slices.Concat(opGet, constant(1103515245), opMul, constant(12345), opAdd, constant(ringSlots-1), opAnd)
		link := countTo(constant(ringSlots), slices.Concat(opGet, address, next, address, opStore))
		return slices.Concat(link, constant(ringStart), opSet, forever(opGet, slices.Repeat(opLoad, 50), opSet))
	case Hoard:
		return forever(constant(16), opGrow, constant(1<<16), opMul, constant(1), constant(1<<20), opFill)
	case Babble:
		return slices.Concat(constant(rogueView), constant('1'), constant(rogueViewBytes), opFill, forever(transfer(1, rogueViewVec)))
	case Chatter:
		return forever(transfer(2, rogueViewVec))
	}
	return nil
}

// countTo runs body with the local at each number from zero to below limit.
func countTo(limit, body []byte) []byte {
	return slices.Concat(constant(0), opSet, opLoop, body, opGet, constant(1), opAdd, opSet, opGet, limit, opBelow, opWhile, opEnd)
}

// transfer reads standard input into a vector, or writes the vector to another stream.
func transfer(stream, vector int32) []byte {
	const call, drop = 0x10, 0x1a
	return slices.Concat(constant(stream), constant(vector), constant(1), constant(rogueCount), []byte{call, byte(min(stream, 1)), drop})
}
