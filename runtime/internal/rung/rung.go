// Package rung is the import module of that name: what a program may ask of the
// match besides WASI. Scripts reach the same table by name, through "call".
package rung

import (
	"bytes"
	"math"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Module is the name under which the functions are imported.
const Module = "rung"

// Turn is the turn that a guest is in.
type Turn interface {
	// FuelLeft counts the bank too. It is 0 while the guest finishes a turn that it has lost.
	FuelLeft() int64
	// BankLeft is the part of FuelLeft that later turns could use instead.
	BankLeft() int64
	// Throw gives up the turn, with the strike "exception".
	Throw(message []byte)
}

// A function takes nothing, or the address and length of some bytes.
type function struct {
	name, signature string
	call            func(turn Turn, argument []byte) int64
}

var functions = []function{
	{"fuel_left", ":I", func(turn Turn, _ []byte) int64 { return turn.FuelLeft() }},
	{"bank_left", ":I", func(turn Turn, _ []byte) int64 { return turn.BankLeft() }},
	{"throw", "ii:", func(turn Turn, message []byte) int64 {
		turn.Throw(message)
		return 0
	}},
}

// ByName is the import that calls any of the others. It takes the address and
// length of a name, a space and the argument, and returns the function's result or -1.
const ByName, ByNameSignature = "call", "ii:I"

// The fuel of a call, and of each byte of its argument.
const (
	callPrice = 1000
	bytePrice = 2
)

// Imports declares the functions, in the order that [Serve] expects.
func Imports() []engine.Import {
	var imports []engine.Import
	for _, f := range functions {
		imports = append(imports, engine.Import{Module: Module, Name: f.name, Type: wasm.Signature(f.signature)})
	}
	return append(imports, engine.Import{Module: Module, Name: ByName, Type: wasm.Signature(ByNameSignature)})
}

// Serve answers one guest's calls.
func Serve(guest wasi.Guest, turn Turn) engine.Host {
	return func(index int, args []uint64) (uint64, error) {
		var argument []byte
		if index == len(functions) || functions[index].signature[0] == 'i' {
			argument = within(guest.Memory(), args[0], args[1])
		}
		if err := guest.Charge(callPrice + bytePrice*int64(len(argument))); err != nil {
			return 0, err
		}
		if index < len(functions) {
			return uint64(functions[index].call(turn, argument)), nil
		}
		name, argument, _ := bytes.Cut(argument, []byte(" "))
		for _, f := range functions {
			if f.name == string(name) {
				return uint64(f.call(turn, argument)), nil
			}
		}
		return math.MaxUint64, nil
	}
}

// within returns no bytes for a span that is outside memory.
func within(memory []byte, address, length uint64) []byte {
	if address+length > uint64(len(memory)) {
		return nil
	}
	return memory[address : address+length]
}
