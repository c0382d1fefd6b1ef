package kalam

import (
	"context"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

const (
	// RefereeBytes is the memory of a match apart from its seats: one call to the
	// cartridge under the default ceilings, and the deltas as they grow.
	RefereeBytes = 64<<20 + 2*envelope.MaxDeltaBytes

	// defaultBufferBytes spares all but very large models the making of their buffers on each turn.
	defaultBufferBytes = 32 << 20
	// lightBytes is the memory of a graph that a turn reserves for at first. Few are charged more.
	lightBytes = 16 << 20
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

// NeedOf returns an entrant's need. Only an [*Entry] has any in this process.
func NeedOf(entrant Entrant, terms terms.Terms) Need {
	if e, ok := entrant.(*Entry); ok {
		return e.footprint.need(terms)
	}
	return Need{}
}

// A footprint is what is known of an entry's memory once it has been loaded.
type footprint struct {
	program bool
	// loaded is its code or weights, and buffers what a model's seat may keep between turns.
	loaded, buffers int64
}

func (f footprint) need(terms terms.Terms) Need {
	if f.program {
		return Need{Entry: f.loaded, Seat: terms.Program.MemoryBytes + processBytes}
	}
	return Need{Entry: f.loaded, Seat: f.buffers + inference.MaxCarriedBytes}
}

func (e *Entry) footprintOf(files entry.Files) footprint {
	size := int64(files.Size())
	if e.program != nil {
		return footprint{program: true, loaded: codeFactor * size}
	}
	// Weights are kept a second time, packed for the kernels, at up to one and a half times their size.
	return footprint{loaded: size + e.model.ConstantBytes()*5/2, buffers: defaultBufferBytes}
}

// loadBytes is the most that [LoadEntry] holds.
func loadBytes(files entry.Files) int64 {
	size := int64(files.Size())
	if files.Kind() == entry.KindProgram {
		return compileFactor * size
	}
	return 2*size + inference.MaxConstantBytes
}

// AdmissionBytes is the most memory that [Measure] holds.
func AdmissionBytes(terms terms.Terms, files entry.Files) int64 {
	if files.Kind() == entry.KindProgram {
		return loadBytes(files) + terms.Program.MemoryBytes + processBytes
	}
	return loadBytes(files) + model.TurnBytes(terms.ModelMemoryBytes)
}

// A turnRoom is the memory that one turn of a model has reserved. Reserving the
// most that the terms allow would let few turns run at once, so it starts small.
type turnRoom struct {
	memory *budget.Memory
	// charged is the graph's memory that the reservation covers, and most that of the terms.
	charged, most int64
	release       func()
	// err is why it could not grow.
	err error
}

// fit reserves for a graph that has been charged so much.
func (r *turnRoom) fit(ctx context.Context, charged int64) error {
	if r.memory == nil || r.release != nil && charged <= r.charged {
		return nil
	}
	r.leave() // To wait while holding some could be to wait for ever.
	r.charged = min(lightBytes, r.most)
	if charged > r.charged {
		r.charged = max(charged, r.most)
	}
	r.release, r.err = r.memory.Burst(ctx, model.TurnBytes(r.charged))
	return r.err
}

func (r *turnRoom) leave() {
	if r.release != nil {
		r.release()
		r.release = nil
	}
}
