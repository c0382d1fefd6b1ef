package javascript

import (
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// traceCheck is how the interpreter's loop asks, before each bytecode, whether to print it.
// A bot cannot turn that on, and would pay up to an eighth of its fuel for the question.
var traceCheck = []wasm.Opcode{
	wasm.I32Load, i32Load8U, wasm.I32Const, wasm.I32And,
	wasm.If, wasm.LocalGet, wasm.LocalGet, wasm.LocalGet, wasm.I32Const, wasm.Call, wasm.End,
}

const (
	i32Load8U wasm.Opcode = 0x2d
	i64LtU    wasm.Opcode = 0x54
	i64GeU    wasm.Opcode = 0x5a
	traceFlag             = 0x80 // of the second byte of the runtime's dump flags
)

// dropTracing removes those checks from the longest function, which is that loop.
func dropTracing(m *wasm.Module) {
	loop := &m.Funcs[0]
	for i := range m.Funcs {
		if len(m.Funcs[i].Body) > len(loop.Body) {
			loop = &m.Funcs[i]
		}
	}
	var body wasm.Code
	for code := loop.Body.Decoded(); len(code) > 0; code = code[1:] {
		switch {
		case code[0].Op == wasm.LocalGet && isTraceCheck(code[1:]):
			code = code[len(traceCheck):]
		case isTraceCheck(code):
			body, code = body.Op(wasm.Drop), code[len(traceCheck)-1:]
		default:
			body = append(body, code[0].Bytes...)
		}
	}
	loop.Body = body
}

func isTraceCheck(code []wasm.Instruction) bool {
	return wasm.StartsWith(code, traceCheck...) && code[2].Value == traceFlag
}

// freeOnlyCounted puts the first test of JS_FreeValueRT, that the value is no mere
// number, in a function that is short enough to inline. Most values stop there.
func freeOnlyCounted(m *wasm.Module) {
	const runtime, value, testAt = 0, 1, 6 // after the frame is made
	free, ok := m.Exported("JS_FreeValueRT", wasm.KindFunc)
	if !ok || int(free) < len(m.Imports) {
		return
	}
	code := m.Funcs[int(free)-len(m.Imports)].Body.Decoded()
	test := code[min(testAt, len(code)):]
	if !wasm.StartsWith(test, wasm.LocalGet, wasm.I64Const, i64LtU, wasm.BrIf) || test[0].Index != value {
		return
	}
	guarded := m.NumFuncs()
	for i, f := range m.Funcs {
		m.Funcs[i].Body = f.Body.Replace(func(out wasm.Code, in *wasm.Instruction) wasm.Code {
			if in.Index == free {
				return out.Op(wasm.Call, guarded)
			}
			return append(out, in.Bytes...)
		}, wasm.Call)
	}
	m.AddFunc(m.TypeOf(free), join(local(value).I64(test[1].Value).Op(i64GeU).Op(wasm.If, wasm.Void),
		local(runtime), local(value).Op(wasm.Call, free).Op(wasm.End)))
}
