package meter

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// opposites pairs each comparison of integers with the one that is true when it is false.
var opposites = func() map[wasm.Opcode]wasm.Opcode {
	pairs := map[wasm.Opcode]wasm.Opcode{}
	for _, eq := range []wasm.Opcode{wasm.I32Eq, wasm.I64Eq} {
		// After eq come ne, and then lt, gt, le and ge, each signed and unsigned.
		for i, opposite := range []wasm.Opcode{1, 0, 8, 9, 6, 7, 4, 5, 2, 3} {
			pairs[eq+wasm.Opcode(i)] = eq + opposite
		}
	}
	return pairs
}()

// FuseBranches turns each comparison that feeds a br_if into the opposite one and an if,
// whose else branches. wazero compiles that as a compare and a jump. For a br_if it first
// puts the answer in a register, and tests that. m must be metered already, so that no fuel changes.
func FuseBranches(m *wasm.Module) {
	for i, f := range m.Funcs {
		m.Funcs[i].Body = fuse(m, f)
	}
}

func fuse(m *wasm.Module, f wasm.Func) wasm.Code {
	out := make(wasm.Code, 0, len(f.Body)*9/8)
	bare := []bool{len(m.Types[f.Type].Results) == 0} // whether a branch to each open label carries nothing
	var last wasm.Opcode
	for in := range f.Body.All() {
		switch {
		case in.Op == wasm.Loop:
			bare = append(bare, in.Value < 0)
		case in.Op.Opens():
			bare = append(bare, in.Value == wasm.ShortType(wasm.Void))
		case in.Op == wasm.End:
			bare = bare[:len(bare)-1]
		}
		if in.Op == wasm.BrIf && bare[len(bare)-1-int(in.Index)] && (last == wasm.I32Eqz || opposites[last] != 0) {
			if out = out[:len(out)-1]; last != wasm.I32Eqz {
				out = out.Op(opposites[last])
			}
			out = out.Op(wasm.If, wasm.Void).Op(wasm.Else).Op(wasm.Br, in.Index+1).Op(wasm.End)
		} else {
			out = append(out, in.Bytes...)
		}
		last = in.Op
	}
	return out
}
