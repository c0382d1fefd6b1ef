package unwind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The engine never sees the exceptions, and lowering could make wrong code right:
// an exnref could be added to a vector, and a try could leave too much on the stack.
// So the types of operands are checked here. The engine checks everything else.

// site is the place of an instruction: a function's body, and an offset in it.
type site struct{ body, offset int }

// check returns the places where ref.is_null is given an exnref.
func check(m *wasm.Module) (nullTests map[site]bool, err error) {
	if err := errors.Join(checkTags(m), checkDeclarations(m)); err != nil {
		return nil, err
	}
	nullTests = map[site]bool{}
	c := checker{Module: m}
	for i, f := range m.Funcs {
		t := m.Types[f.Type]
		c.locals, c.values = slices.Concat(t.Params, f.Locals), c.values[:0]
		c.open(wasm.Block, wasm.FuncType{Results: t.Results})
		offset := 0
		for in := range f.Body.All() {
			if in.Op == wasm.RefIsNull && c.peek(0) == wasm.ExnRef {
				nullTests[site{i, offset}] = true
			}
			if c.instruction(in); c.err != nil {
				return nil, fmt.Errorf("function body %d is invalid at byte %d of its code: %w", i, offset, c.err)
			}
			offset += len(in.Bytes)
		}
	}
	return nullTests, nil
}

func checkDeclarations(m *wasm.Module) error {
	for i, g := range m.Globals {
		if (g.Type == wasm.ExnRef) != g.Init.Decoded()[0].NamesExnRef() {
			return fmt.Errorf("the initial value of global %d is not of type %v", i, g.Type)
		}
	}
	names := map[string]bool{}
	for _, e := range m.Exports {
		if names[e.Name] {
			return fmt.Errorf("%.64q is exported twice", e.Name)
		}
		names[e.Name] = true
	}
	return nil
}

type checker struct {
	*wasm.Module
	operands
	locals []wasm.ValueType
}

func (c *checker) instruction(in *wasm.Instruction) {
	switch t := in.Op.Type(); {
	case t != nil:
		c.apply(*t)
	case in.Op.In(wasm.LocalGet, wasm.GlobalSet):
		c.variable(in)
	case in.Op.In(wasm.Drop, wasm.SelectTyped), in.Op > wasm.GlobalSet:
		c.ofAnyType(in)
	default:
		c.control(in)
	}
}

func (c *checker) variable(in *wasm.Instruction) {
	switch in.Op {
	case wasm.LocalGet:
		c.push(c.locals[in.Index])
	case wasm.LocalSet:
		c.pop(c.locals[in.Index])
	case wasm.LocalTee:
		c.pop(c.locals[in.Index])
		c.push(c.locals[in.Index])
	case wasm.GlobalGet:
		c.push(c.Globals[in.Index].Type)
	case wasm.GlobalSet:
		c.pop(c.Globals[in.Index].Type)
	}
}

func (c *checker) ofAnyType(in *wasm.Instruction) {
	switch in.Op {
	case wasm.Drop:
		c.pop(unknown)
	case wasm.Select:
		t := max(c.peek(1), c.peek(2))
		if t.IsReference() {
			c.fail("a select of references must name their type")
		}
		c.choose(t)
	case wasm.SelectTyped:
		if in.Value == 0 {
			c.fail("a select names no type")
			return
		}
		c.choose(c.BlockType(in.Value).Results[0])
	case wasm.RefNull:
		c.apply(c.BlockType(in.Value))
	case wasm.RefIsNull:
		if t := c.peek(0); t != unknown && !t.IsReference() {
			c.fail("an operand is %v; it must be a reference", t)
		}
		c.pop(unknown)
		c.push(wasm.I32)
	case wasm.RefFunc:
		c.push(wasm.FuncRef)
	case wasm.TableGet:
		c.pop(wasm.I32)
		c.push(c.Tables[in.Index].Type)
	case wasm.TableSet:
		c.pop(wasm.I32, c.Tables[in.Index].Type)
	case wasm.TableGrow:
		c.pop(c.Tables[in.Index].Type, wasm.I32)
		c.push(wasm.I32)
	case wasm.TableFill:
		c.pop(wasm.I32, c.Tables[in.Index].Type, wasm.I32)
	}
}

func (c *checker) choose(t wasm.ValueType) {
	c.pop(t, t, wasm.I32)
	c.push(t)
}

func (c *checker) control(in *wasm.Instruction) {
	switch in.Op {
	case wasm.Block, wasm.Loop, wasm.If, wasm.Try, wasm.TryTable:
		c.enter(in)
	case wasm.Else:
		t := c.close()
		c.open(in.Op, t, t.Params...)
	case wasm.Catch:
		c.open(in.Op, c.close(), c.carried(in.Index)...)
	case wasm.CatchAll:
		c.open(in.Op, c.close())
	case wasm.End, wasm.Delegate:
		c.end()
	case wasm.Br:
		c.stop(c.label(in.Index)...)
	case wasm.BrIf:
		c.pop(wasm.I32)
		c.apply(wasm.FuncType{Params: c.label(in.Index), Results: c.label(in.Index)})
	case wasm.BrTable:
		c.branchTable(in.Labels)
	case wasm.Return:
		c.stop(c.frames[0].Results...)
	case wasm.Call:
		c.apply(c.TypeOf(in.Index))
	case wasm.CallIndirect:
		c.pop(wasm.I32)
		c.apply(c.Types[in.Index])
	case wasm.Throw:
		c.stop(c.carried(in.Index)...)
	case wasm.ThrowRef:
		c.stop(wasm.ExnRef)
	case wasm.Unreachable, wasm.Rethrow:
		c.stop()
	}
}

func (c *checker) carried(tag uint32) []wasm.ValueType { return c.Types[c.Tags[tag]].Params }

func (c *checker) enter(in *wasm.Instruction) {
	for _, clause := range in.Clauses() {
		var values []wasm.ValueType
		if !clause.All {
			values = slices.Clone(c.carried(clause.Tag))
		}
		if clause.Ref {
			values = append(values, wasm.ExnRef)
		}
		if label := c.label(clause.Label); !slices.Equal(values, label) {
			c.fail("a catch gives %v to a label that takes %v", values, label)
		}
	}
	if in.Op == wasm.If {
		c.pop(wasm.I32)
	}
	t := c.BlockType(in.Value)
	c.pop(t.Params...)
	c.open(in.Op, t, t.Params...)
}

func (c *checker) branchTable(labels []uint32) {
	c.pop(wasm.I32)
	for _, label := range labels {
		if c.expect(c.label(label)...); len(c.label(label)) != len(c.label(labels[0])) {
			c.fail("the labels of a br_table take different numbers of values")
		}
	}
	c.stop()
}
