package gowasm

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// function is a body as a graph of segments.
type function struct {
	prologue wasm.Code
	segments []segment
}

type segment struct {
	steps  []step
	next   []int // the segments that it jumps or falls to
	lastPC int32 // the largest pc that selects it

	// resumable says that the runtime may enter the function here.
	resumable bool
}

// step is an instruction, or a branch that leaves the segment.
type step struct {
	wasm.Instruction
	leaves bool   // Op is then Br or BrIf
	to     int    // a segment, or unwind
	depth  uint32 // of the segment's own blocks around it
}

// unwind is the destination that returns 1.
const unwind = -1

// splitter cuts one function into segments.
type splitter struct {
	function
	final            map[uint32]bool
	table            []uint32 // the segment of each pc
	unwinds, hasLoop bool
}

func split(code []wasm.Instruction, final map[uint32]bool) (*function, bool) {
	s := splitter{final: final}
	if !hasPrefix(code, wasm.GlobalGet, wasm.LocalSet) {
		return nil, false
	}
	s.prologue = slices.Concat(code[0].Bytes, code[1].Bytes)
	code = code[2:]

	if s.unwinds = hasSuffix(code, wasm.Unreachable, wasm.End, wasm.I32Const, wasm.End); s.unwinds && code[0].Op == wasm.Block {
		code = code[1 : len(code)-4]
	} else if hasSuffix(code, wasm.Unreachable, wasm.End) {
		code = code[:len(code)-2]
	} else {
		return nil, false
	}
	if s.hasLoop = hasPrefix(code, wasm.Loop); s.hasLoop {
		code = code[1 : len(code)-1]
	}
	count := slices.IndexFunc(code, func(in wasm.Instruction) bool { return in.Op != wasm.Block })
	if count < 1 || !hasPrefix(code[count:], wasm.LocalGet, wasm.BrTable, wasm.End) || code[count].Index != pcLocal {
		return nil, false
	}
	s.table, code = code[count+1].Labels, code[count+3:]
	if !slices.IsSorted(s.table) || len(slices.Compact(slices.Clone(s.table))) != count || int(s.table[len(s.table)-1]) != count-1 {
		return nil, false
	}

	s.segments = make([]segment, count)
	s.segments[0].resumable = true
	for pc, index := range s.table {
		s.segments[index].lastPC = int32(pc)
	}
	for index := range s.segments {
		length := segmentLength(code)
		if !s.read(index, code[:length]) {
			return nil, false
		}
		code = code[min(length+1, len(code)):]
	}
	return &s.function, len(code) == 0
}

// segmentLength finds the end that closes a block which code did not open.
func segmentLength(code []wasm.Instruction) int {
	depth := 0
	for at, in := range code {
		if in.Op.Opens() {
			depth++
		} else if in.Op == wasm.End {
			if depth--; depth < 0 {
				return at
			}
		}
	}
	return len(code)
}

func (s *splitter) read(index int, code []wasm.Instruction) bool {
	this := &s.segments[index]
	var depth uint32
	leave := func(op wasm.Opcode, to int) {
		this.steps = append(this.steps, step{wasm.Instruction{Op: op}, true, to, depth})
		if to != unwind {
			this.next = append(this.next, to)
		}
	}

	// A recovered panic resumes at a segment that only calls deferreturn.
	if isBareCall(code) {
		this.resumable = true
	}
	for at := 0; at < len(code); at++ {
		in := code[at]
		loopLabel := depth + uint32(len(s.segments)-1-index)
		unwindLabel := loopLabel
		if s.hasLoop {
			unwindLabel++
		}

		if to, ok := s.jump(code[at:], loopLabel); ok {
			leave(wasm.Br, to)
			at += 2
		} else if to, ok := s.jump(code[at+1:], loopLabel+1); ok && in.Op == wasm.If && hasPrefix(code[at+4:], wasm.End) {
			leave(wasm.BrIf, to)
			at += 4
		} else if in.Op == wasm.BrIf && s.unwinds && in.Index == unwindLabel {
			// The only such calls inside an if are to morestack, which resumes at
			// the function's start, and to sigpanic.
			if depth > 0 || hasSuffix(code[:at], wasm.Call, wasm.GlobalGet, wasm.LocalSet) && s.final[code[at-3].Index] {
				leave(wasm.Br, unwind)
				continue
			}
			leave(wasm.BrIf, unwind)
			if index+1 < len(s.segments) {
				s.segments[index+1].resumable = true
			}
		} else if in.Op == wasm.BrTable || (in.Op == wasm.Br || in.Op == wasm.BrIf) && in.Index >= depth {
			return false
		} else if in.Op != wasm.Nop {
			if in.Op.Opens() {
				depth++
			} else if in.Op == wasm.End {
				depth--
			}
			this.steps = append(this.steps, step{Instruction: in})
		}
	}

	if n := len(this.steps); n > 0 && slices.Contains([]wasm.Opcode{wasm.Br, wasm.Return, wasm.Unreachable}, this.steps[n-1].Op) {
		return true
	}
	if index+1 < len(s.segments) {
		leave(wasm.Br, index+1)
	} else {
		this.steps = append(this.steps, step{Instruction: wasm.Instruction{Op: wasm.Unreachable, Bytes: wasm.Code{}.Op(wasm.Unreachable)}})
	}
	return true
}

// jump recognises the setting of the pc and a branch to the loop.
func (s *splitter) jump(code []wasm.Instruction, loopLabel uint32) (segment int, ok bool) {
	if !s.hasLoop || !hasPrefix(code, wasm.I32Const, wasm.LocalSet, wasm.Br) || code[1].Index != pcLocal || code[2].Index != loopLabel {
		return 0, false
	}
	return int(s.table[min(int(uint32(code[0].Value)), len(s.table)-1)]), true
}

// isBareCall recognises a direct call with no arguments to store.
func isBareCall(code []wasm.Instruction) bool {
	for hasPrefix(code, wasm.Nop) {
		code = code[1:]
	}
	return hasPrefix(code,
		wasm.LocalGet, wasm.I32Const, wasm.I32Sub, wasm.LocalTee, wasm.GlobalSet,
		wasm.LocalGet, wasm.I64Const, wasm.I64Store, wasm.I32Const, wasm.Call)
}
