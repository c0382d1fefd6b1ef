package unwind

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// throwers says which calls may end in an exception. It errs only toward yes. Since a look
// after a call costs fuel, a change to how it decides is a new version of the semantics.
//
// It is a graph with a node for each function, and after those one for each distinct
// type, which stands for every function of that type that a table can hold.
type throwers struct {
	types   []uint32   // the node of each type
	callers [][]uint32 // by node
	throws  []bool     // by node
}

func findThrowers(m *wasm.Module) throwers {
	nodes := int(m.NumFuncs()) + len(m.Types)
	g := throwers{callers: make([][]uint32, nodes), throws: make([]bool, nodes)}
	distinct := map[string]uint32{}
	for i, t := range m.Types {
		if _, ok := distinct[t.Key()]; !ok {
			distinct[t.Key()] = m.NumFuncs() + uint32(i)
		}
		g.types = append(g.types, distinct[t.Key()])
	}
	g.spread(g.link(m))
	return g
}

// link fills in the callers, and returns the functions that have a throw of their own.
func (g *throwers) link(m *wasm.Module) (sources []uint32) {
	referred := func(function uint32) {
		if own := int(function) - len(m.Imports); function != wasm.Null && own >= 0 {
			g.add(g.types[m.Funcs[own].Type], function)
		}
	}
	for _, e := range m.Elements {
		for _, item := range e.Items {
			referred(item)
		}
	}
	for _, global := range m.Globals {
		if in := global.Init.Decoded()[0]; in.Op == wasm.RefFunc {
			referred(in.Index)
		}
	}
	for i, f := range m.Funcs {
		function := uint32(len(m.Imports) + i)
		for in := range f.Body.All() {
			switch in.Op {
			case wasm.Call:
				g.add(function, in.Index)
			case wasm.CallIndirect:
				g.add(function, g.types[in.Index])
			case wasm.RefFunc:
				referred(in.Index)
			case wasm.Throw, wasm.ThrowRef, wasm.Rethrow:
				sources = append(sources, function)
			}
		}
	}
	return sources
}

func (g *throwers) add(caller, callee uint32) {
	if list := g.callers[callee]; len(list) == 0 || list[len(list)-1] != caller {
		g.callers[callee] = append(list, caller)
	}
}

func (g *throwers) spread(pending []uint32) {
	for i := 0; i < len(pending); i++ {
		if node := pending[i]; !g.throws[node] {
			g.throws[node] = true
			pending = append(pending, g.callers[node]...)
		}
	}
}

// mayThrow is asked of a call or a call_indirect.
func (g *throwers) mayThrow(call *wasm.Instruction) bool {
	if call.Op == wasm.CallIndirect {
		return g.throws[g.types[call.Index]]
	}
	return g.throws[call.Index]
}
