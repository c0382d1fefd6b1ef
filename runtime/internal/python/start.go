package python

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// bootSource is a C string.
const bootSource = "import sys; sys.path.append('" + LibraryPath + "/glue/'); import _rung.boot; _rung.boot.prepare()\x00"

// overrunSignal is SIGINT, which glue/_rung/overrun.py handles.
const overrunSignal = 2

// Start runs a fresh instance of the code until it is ready for a bot. It returns a
// module that is only the memory then, and a passive segment for [Signal].
//
// The result is the same everywhere: until it runs a bot, the build
// reads constants from its clocks, its entropy and its files' times.
func Start(guest *vm.Instance, code *vm.Unstarted) (*wasm.Module, error) {
	if err := boot(guest); err != nil {
		return nil, err
	}
	stackTop := stackTop(code.Module)
	memory := slices.Clone(guest.Memory())
	clear(memory[:min(stackTop, len(memory))])

	if _, err := guest.Call(sendSignal, overrunSignal); err != nil {
		return nil, err
	}
	var signal []byte
	for at, now := range guest.Memory()[:len(memory)] {
		if set := now &^ memory[at]; set != 0 && at >= stackTop {
			signal = append(binary.LittleEndian.AppendUint32(signal, uint32(at)), set)
		}
	}
	return &wasm.Module{
		Memory: &wasm.Limits{Min: uint32(len(memory) / wasm.PageBytes)},
		Data:   append([]wasm.Data{{Mode: wasm.Passive, Bytes: signal}}, wasm.Segments(memory)...),
	}, nil
}

func boot(guest *vm.Instance) error {
	const fixedHashes = 1
	if _, err := guest.Call(initialize); err != nil {
		return err
	}
	if _, err := guest.Call(startPython, fixedHashes); err != nil {
		return err
	}
	result, err := guest.Call(allocate, uint32(len(bootSource)))
	if err != nil {
		return err
	}
	source := int(uint32(result))
	if source+len(bootSource) > len(guest.Memory()) {
		return errors.New("it allocates outside its memory")
	}
	copy(guest.Memory()[source:], bootSource)
	if _, err := guest.Call(runSource, uint32(source)); err != nil {
		return err
	}
	_, err = guest.Call(forgetFolders)
	return err
}

// Signal splits what [Start] returned into its memory, and a function that tells a paused
// interpreter that its turn has run out. That sets the bits which sending the signal was seen to set.
func Signal(image *wasm.Module) (data []wasm.Data, send func(memory []byte)) {
	const itemBytes = 5
	bits := slices.Clone(image.Data[0].Bytes)
	return image.Data[1:], func(memory []byte) {
		for item := range slices.Chunk(bits, itemBytes) {
			memory[binary.LittleEndian.Uint32(item)] |= item[4]
		}
	}
}
