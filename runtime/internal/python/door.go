package python

import (
	"errors"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/rung"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// openDoor leads the build's import host.call, which Python has as _host.call, to the module rung.
// It is given a request, and the places to put the address and the length of an answer that it allocates.
func (p *interpreter) openDoor() error {
	door := slices.IndexFunc(p.Imports, func(i wasm.Import) bool { return i.Module == "host" && i.Name == "call" })
	if door < 0 || !p.TypeOf(uint32(door)).Equal(wasm.Signature("iiii:i")) {
		return errors.New("it does not import host.call")
	}
	malloc, err := p.function(allocate, "i:i")
	if err != nil {
		return err
	}
	const request, requestBytes, answerAt, answerBytesAt, answer = 0, 1, 2, 3, 4
	const answerBytes, failed = 8, -2
	body := wasm.Code{}.I32(answerBytes).Op(wasm.Call, malloc).Op(wasm.LocalTee, answer).
		Op(wasm.I32Eqz).Op(wasm.If, wasm.Void).I32(failed).Op(wasm.Return).Op(wasm.End).
		Op(wasm.LocalGet, answerAt).Op(wasm.LocalGet, answer).Op(wasm.I32Store, 2, 0).
		Op(wasm.LocalGet, answerBytesAt).I32(answerBytes).Op(wasm.I32Store, 2, 0).
		Op(wasm.LocalGet, answer).
		Op(wasm.LocalGet, request).Op(wasm.LocalGet, requestBytes).Op(wasm.Call, uint32(door)).
		Op(wasm.I64Store, 3, 0).I32(0)

	relay := p.NumFuncs()
	p.Renumber(func(function uint32) uint32 {
		if function == uint32(door) {
			return relay
		}
		return function
	})
	p.AddFunc(wasm.Signature("iiii:i"), body, wasm.I32)
	p.Imports[door] = wasm.Import{Module: rung.Module, Name: rung.ByName, Type: p.AddType(wasm.Signature(rung.ByNameSignature))}
	return nil
}
