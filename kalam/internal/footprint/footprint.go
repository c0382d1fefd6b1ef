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
	// Compiling a program takes this many times its size, and the result keeps that many.
	compileFactor, codeFactor = 48, 8
)

// A Need is the most memory that an entry holds between turns. Loading it, and
// each turn of a model, reserve what more they take while they last.
type Need struct {
	// Entry is held once, and Seat for each seat that it plays.
	Entry, Seat int64
}

// A Footprint is what is known of an entry's memory once it has been loaded.
type Footprint struct {
	Program bool
	// Files is their size, and Weights that of a model's constants.
	Files, Weights int64
}

// Bulk is the size by which a cache counts the entry. A tiny file can compute large weights.
func (f Footprint) Bulk() int { return int(max(f.Files, f.Weights)) }

// Need is for seats that keep so many bytes of a model's buffers between turns.
func (f Footprint) Need(terms terms.Terms, buffers int64) Need {
	if f.Program {
		return Need{Entry: codeFactor * f.Files, Seat: terms.Program.MemoryBytes + processBytes}
	}
	// Weights are kept a second time, packed for the kernels, at up to one and a half times their size.
	return Need{Entry: f.Files + f.Weights*5/2, Seat: buffers + inference.MaxCarriedBytes}
}

// Loading is the most that compiling an entry holds.
func Loading(files entry.Entry) int64 {
	size := int64(files.Size())
	if files.Kind == entry.KindProgram {
		return compileFactor * size
	}
	return 2*size + inference.MaxConstantBytes
}

// Admission is the most that measuring an entry holds.
func Admission(terms terms.Terms, files entry.Entry) int64 {
	if files.Kind == entry.KindProgram {
		return Loading(files) + terms.Program.MemoryBytes + processBytes
	}
	return Loading(files) + model.TurnBytes(terms.ModelMemoryBytes)
}
