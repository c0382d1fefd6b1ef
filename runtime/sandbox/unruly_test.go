package sandbox_test

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The functions of a module that command makes.
const (
	fdRead = iota
	fdWrite
	firstHelper
)

// A helper is a function that a hand-made program may call.
type helper struct {
	signature string
	body      wasm.Code
	locals    []wasm.ValueType
}

// command returns a program with 64 MiB of memory, which runs start once, and
// then answers each view with 0 after running turn. Both have two i32 locals.
func command(start, turn wasm.Code, helpers ...helper) []byte {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1024}}
	// The lists of buffers to read and to write, and the answer.
	m.Data = []wasm.Data{{Bytes: []byte("\x00\x01\x00\x00\x00\x01\x00\x00" + "\x10\x00\x00\x00\x02\x00\x00\x00" + "0\n")}}
	for _, name := range []string{"fd_read", "fd_write"} {
		m.Imports = append(m.Imports, wasm.Import{Module: "wasi_snapshot_preview1", Name: name, Type: m.AddType(wasm.Signature("iiii:i"))})
	}
	for _, h := range helpers {
		m.AddFunc(wasm.Signature(h.signature), h.body, h.locals...)
	}
	body := slices.Concat(start,
		wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(0).I32(0).I32(1).I32(32).Op(wasm.Call, fdRead).Op(wasm.Drop), turn,
		wasm.Code{}.I32(1).I32(8).I32(1).I32(32).Op(wasm.Call, fdWrite).Op(wasm.Drop).Op(wasm.Br, 0).Op(wasm.End))
	m.Exports = []wasm.Export{{Name: "_start", Index: m.AddFunc(wasm.FuncType{}, body, wasm.I32, wasm.I32)}}
	return m.Encode()
}

// times runs body while local 0 counts down from n to 1.
func times(n int32, body wasm.Code) wasm.Code {
	return slices.Concat(wasm.Code{}.I32(n).Op(wasm.LocalSet, 0).Op(wasm.Loop, wasm.Void), body,
		wasm.Code{}.Op(wasm.LocalGet, 0).I32(1).Op(wasm.I32Sub).Op(wasm.LocalTee, 0).Op(wasm.BrIf, 0).Op(wasm.End))
}

const (
	links, linkBytes = 1 << 19, 120
	chainAt          = 1 << 16
)

// layChain fills memory with one long cycle of addresses, each far from the last.
var layChain = times(links, wasm.Code{}.
	Op(wasm.LocalGet, 0).I32(links-1).Op(wasm.I32And).I32(linkBytes).Op(wasm.I32Mul).
	Op(wasm.LocalGet, 0).I32(1664525).Op(wasm.I32Mul).I32(1013904223).Op(wasm.I32Add).
	I32(links-1).Op(wasm.I32And).I32(linkBytes).Op(wasm.I32Mul).
	Op(wasm.I32Store, 0, chainAt))

// follow replaces the address on the stack by the one n links further on.
func follow(n int) wasm.Code { return slices.Repeat(wasm.Code{}.Op(wasm.I32Load, 0, chainAt), n) }

// onLocal passes local 1 through code.
func onLocal(code wasm.Code) wasm.Code {
	return slices.Concat(wasm.Code{}.Op(wasm.LocalGet, 1), code).Op(wasm.LocalSet, 1)
}

// stallers miss the cache with nearly all their fuel, each where the meter looks least often.
func stallers() map[string][]byte {
	const many = 1 << 30
	call := wasm.Code{}.Op(wasm.Call, firstHelper)
	leaf := helper{signature: "i:i", body: append(wasm.Code{}.Op(wasm.LocalGet, 0), follow(2000)...)}
	// It takes an address and a depth, and does its work on the way down.
	descent := helper{signature: "ii:i", body: slices.Concat(
		wasm.Code{}.Op(wasm.LocalGet, 1).Op(wasm.If, uint32(wasm.I32)).Op(wasm.LocalGet, 0), follow(2000),
		wasm.Code{}.Op(wasm.LocalGet, 1).I32(1).Op(wasm.I32Sub), call,
		wasm.Code{}.Op(wasm.Else).Op(wasm.LocalGet, 0).Op(wasm.End))}
	return map[string][]byte{
		"in a loop":    command(layChain, times(many, onLocal(follow(24)))),
		"in leaves":    command(layChain, times(many, onLocal(slices.Repeat(call, 500))), leaf),
		"in recursion": command(layChain, times(many, onLocal(append(wasm.Code{}.I32(10_000), call...))), descent),
	}
}
