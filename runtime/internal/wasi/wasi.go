// Package wasi is WASI preview 1 for a guest with three standard streams, and
// the arguments and read-only files that it is given. It reaches nothing of the
// host's. Everything that it returns is a function of what the guest has done.
package wasi

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Module is the name under which WASI is imported.
const Module = "wasi_snapshot_preview1"

// Errno is WASI's result code.
type Errno uint64

const (
	Success      Errno = 0
	BadFile      Errno = 8
	Fault        Errno = 21
	Invalid      Errno = 28
	IsFolder     Errno = 31
	TooManyFiles Errno = 33
	NameTooLong  Errno = 37
	NoEntry      Errno = 44
	NotFolder    Errno = 54
	NotSupported Errno = 58
	ReadOnly     Errno = 69
	NotSeekable  Errno = 70
)

func (e Errno) Error() string { return fmt.Sprintf("WASI error %d", uint64(e)) }

// Exit is the error of a guest that ended itself, with its status.
type Exit uint32

func (e Exit) Error() string { return fmt.Sprintf("exited with status %d", uint32(e)) }

// The standard streams.
const (
	Stdin = iota
	Stdout
	Stderr
)

// Epoch is what a guest's clocks read as it starts: 2000-01-01 UTC, in nanoseconds.
const Epoch = 946_684_800 * uint64(time.Second)

// The fuel of a call, of each item in its lists, of each byte that it moves, and
// of each byte of a path.
const (
	callPrice     = 1000
	itemPrice     = 64
	bytePrice     = 2
	pathBytePrice = 16
)

// World is what lies outside a guest. An error from it stops the guest.
type World interface {
	// Input waits until there is input, and takes at most n bytes of it. None
	// means that it has ended.
	Input(n int) ([]byte, error)
	Output(stream int, data []byte)
	Elapsed() time.Duration
	Sleep(time.Duration) error
}

// Guest is the instance that a [System] serves.
type Guest interface {
	Memory() []byte
	Charge(fuel int64) error
}

// System answers one guest's calls.
type System struct {
	guest  Guest
	world  World
	random *rand.ChaCha8

	args, env []string
	files     []*openFile // by descriptor, from firstFile on; nil where one was closed
}

// ProgramName is a guest's first argument, unless it is given another.
const ProgramName = "program"

// Setting is what a guest finds as it starts.
type Setting struct {
	// Args start with the program's name. With none, that is [ProgramName].
	Args []string
	// Env has items of the form NAME=value.
	Env []string
	// Roots are open from descriptor 3 on. A C library remembers them, so a
	// snapshot must go on with the same paths in the same order, and no other open file.
	Roots []Root
}

func NewSystem(guest Guest, world World, seed uint64, setting Setting) *System {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	s := &System{guest: guest, world: world, random: rand.NewChaCha8(key), args: setting.Args, env: setting.Env}
	if len(s.args) == 0 {
		s.args = []string{ProgramName}
	}
	for i, root := range setting.Roots {
		s.files = append(s.files, &openFile{node: root.top, device: uint64(i + 1), mount: root.path})
	}
	return s
}

// Imports declares every function of preview 1, in the order that [System.Call] expects.
func Imports() []engine.Import {
	imports := make([]engine.Import, len(functions))
	for i, f := range functions {
		imports[i] = engine.Import{Module: Module, Name: f.name, Type: wasm.Signature(f.signature)}
	}
	return imports
}

// Call is an [engine.Host].
func (s *System) Call(function int, args []uint64) (uint64, error) {
	if err := s.guest.Charge(callPrice); err != nil {
		return 0, err
	}
	err := functions[function].call(s, args)
	if errno, ok := err.(Errno); ok { //nolint:errorlint // never wrapped
		return uint64(errno), nil
	}
	return uint64(Success), err
}

// bytes returns a part of the guest's memory.
func (s *System) bytes(address, length uint64) ([]byte, error) {
	memory := s.guest.Memory()
	if address+length > uint64(len(memory)) {
		return nil, Fault
	}
	return memory[address : address+length], nil
}

// store writes the low size bytes of value.
func (s *System) store(address, size, value uint64) error {
	to, err := s.bytes(address, size)
	copy(to, binary.LittleEndian.AppendUint64(nil, value))
	return err
}
