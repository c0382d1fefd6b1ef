package unwind

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// unknown is the type of what code that cannot be reached takes from an empty stack.
const unknown wasm.ValueType = 0

// operands is the pair of stacks in the specification's algorithm of validation.
// It keeps the first fault, so a caller looks once for each instruction.
type operands struct {
	values []wasm.ValueType
	frames []frame
	err    error
}

type frame struct {
	wasm.FuncType
	op          wasm.Opcode
	height      int
	unreachable bool
}

func (s *operands) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

func (s *operands) frame(depth uint32) *frame { return &s.frames[len(s.frames)-1-int(depth)] }

// label returns what a branch carries.
func (s *operands) label(depth uint32) []wasm.ValueType {
	f := s.frame(depth)
	if f.op == wasm.Loop {
		return f.Params
	}
	return f.Results
}

func (s *operands) push(types ...wasm.ValueType) { s.values = append(s.values, types...) }

// peek returns the type that has so many others above it.
func (s *operands) peek(above int) wasm.ValueType {
	f := s.frame(0)
	if at := len(s.values) - 1 - above; at >= f.height {
		return s.values[at]
	}
	if !f.unreachable {
		s.fail("an operand is missing")
	}
	return unknown
}

// expect checks the top of the stack, and leaves it there.
func (s *operands) expect(types ...wasm.ValueType) {
	for i, want := range types {
		if got := s.peek(len(types) - 1 - i); got != want && got != unknown && want != unknown {
			s.fail("an operand is %v; it must be %v", got, want)
		}
	}
}

func (s *operands) pop(types ...wasm.ValueType) {
	s.expect(types...)
	s.values = s.values[:max(len(s.values)-len(types), s.frame(0).height)]
}

func (s *operands) apply(t wasm.FuncType) {
	s.pop(t.Params...)
	s.push(t.Results...)
}

// stop takes the operands of an instruction after which nothing runs.
func (s *operands) stop(types ...wasm.ValueType) {
	s.expect(types...)
	f := s.frame(0)
	s.values, f.unreachable = s.values[:f.height], true
}

// open starts a block, or an arm of one, with the values on its stack.
func (s *operands) open(op wasm.Opcode, t wasm.FuncType, values ...wasm.ValueType) {
	s.frames = append(s.frames, frame{FuncType: t, op: op, height: len(s.values)})
	s.push(values...)
}

// close ends a block, or an arm of one, and takes its results.
func (s *operands) close() wasm.FuncType {
	f := *s.frame(0)
	if s.pop(f.Results...); len(s.values) > f.height {
		s.fail("a block leaves more than %v", f.Results)
	}
	s.frames = s.frames[:len(s.frames)-1]
	return f.FuncType
}

func (s *operands) end() {
	if f := s.frame(0); f.op == wasm.If && !slices.Equal(f.Params, f.Results) {
		s.fail("an if that leaves %v has no else", f.Results)
	}
	s.push(s.close().Results...)
}
