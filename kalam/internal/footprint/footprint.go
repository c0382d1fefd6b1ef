// Package footprint estimates the most memory that an entry can take, so that it can be reserved first.
package footprint

import (
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

const (
	// AmpleBuffers spares all but very large models the making of their buffers on each turn.
	AmpleBuffers = 32 << 20

	// processBytes is what a program holds beside its own memory: stack, view, action and log.
	processBytes = 4 << 20
)

// factors give the memory of one kind.
type factors struct {
	// Compiling takes so many times the size of the files, and the result keeps so many.
	compile, keep int64
	// checkerBytes is for the interpreter that looks for a script's syntax errors, and
	// ownBytes is a seat's copy of the interpreter's memory, which the terms' cap leaves out.
	checkerBytes, ownBytes int64
}

// sandboxed has the kinds that run as a process. A script is compiled inside one, and kept as files.
var sandboxed = map[string]factors{
	entry.KindProgram:    {compile: 48, keep: 8},
	entry.KindPython:     {compile: 8, keep: 4, checkerBytes: 256 << 20, ownBytes: 16 << 20},
	entry.KindJavaScript: {compile: 24, keep: 4, checkerBytes: 128 << 20},
}

// A Need is the most memory that an entry holds between turns. Loading it, and
// each turn of a model, reserve what more they take while they last.
type Need struct {
	// Entry is held once, and Seat for each seat that it plays. A script's runtime is in neither.
	Entry, Seat int64
}

// A Footprint is what is known of an entry's memory once it has been loaded.
type Footprint struct {
	Kind string
	// Files is their size, and Weights that of a model's constants.
	Files, Weights int64
}

// Bulk is the size by which a cache counts the entry. A tiny file can compute large weights.
func (f Footprint) Bulk() int { return int(max(f.Files, f.Weights)) }

// Need is for a match's terms, and for seats that keep so many bytes of a model's buffers between turns.
func (f Footprint) Need(terms terms.Terms, buffers int64) Need {
	if by, ok := sandboxed[f.Kind]; ok {
		return Need{Entry: by.keep * f.Files, Seat: terms.For(f.Kind).Program.MemoryBytes + by.ownBytes + processBytes}
	}
	// Weights are kept a second time, packed for the kernels, at up to one and a half times their size.
	return Need{Entry: f.Files + f.Weights*5/2, Seat: buffers + inference.MaxCarriedBytes}
}

// Loading is the most that compiling an entry holds.
func Loading(files entry.Entry) int64 {
	size := int64(files.Size())
	if by, ok := sandboxed[files.Kind]; ok {
		return by.compile*size + by.checkerBytes
	}
	return 2*size + inference.MaxConstantBytes
}

// Admission is the most that measuring an entry holds, under the terms of its kind.
func Admission(terms terms.Terms, files entry.Entry) int64 {
	if by, ok := sandboxed[files.Kind]; ok {
		return Loading(files) + terms.Program.MemoryBytes + by.ownBytes + processBytes
	}
	return Loading(files) + model.TurnBytes(terms.ModelMemoryBytes)
}

// Runtime is the most that compiling a build of that size holds, and what it keeps while it is loaded.
func Runtime(buildBytes int) (loading, resident int64) {
	const least = 32 << 20
	return least + 24*int64(buildBytes), least + 6*int64(buildBytes)
}
