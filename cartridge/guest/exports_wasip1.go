package guest

import "unsafe"

// This file is the core lowering of the orion:plugin@1.0.0 world.

// lent keeps alive the memory that the host holds by address alone.
var lent struct {
	arguments [][]byte
	output    []byte
	failure   *Error
}

// returnArea is result<string, plugin-error> as the canonical ABI lays it out.
var returnArea struct {
	failed  uint32
	text    span // the output, or the error's code
	class   uint32
	message span
}

type span struct{ address, length uint32 }

func spanOf(text string) span {
	return span{uint32(uintptr(unsafe.Pointer(unsafe.StringData(text)))), uint32(len(text))}
}

//go:wasmexport cabi_realloc
func realloc(old unsafe.Pointer, oldSize, align, size uint32) unsafe.Pointer {
	// Go aligns a block to the largest power of two, up to 8, that divides its size.
	block := make([]byte, (size+8)&^7)
	copy(block, unsafe.Slice((*byte)(old), min(oldSize, size)))
	lent.arguments = append(lent.arguments, block)
	return unsafe.Pointer(&block[0])
}

//go:wasmexport orion:plugin/functions@1.0.0#invoke
func invoke(function, input string) unsafe.Pointer {
	output, err := registered.Call(function, input)
	lent.arguments = nil
	if err == nil {
		lent.output = output
		returnArea.failed = 0
		returnArea.text = spanOf(unsafe.String(&output[0], len(output)))
		return unsafe.Pointer(&returnArea)
	}

	lent.failure = asError(err)
	returnArea.failed = 1
	returnArea.text = spanOf(lent.failure.Code)
	returnArea.message = spanOf(lent.failure.Message)
	returnArea.class = 0
	if lent.failure.Internal {
		returnArea.class = 1
	}
	return unsafe.Pointer(&returnArea)
}

//go:wasmexport cabi_post_orion:plugin/functions@1.0.0#invoke
func postReturn(uint32) {
	lent.output, lent.failure = nil, nil
}
