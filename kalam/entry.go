package kalam

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// An executor is a way of running entries.
type executor interface {
	// compile refuses files that can never play, with admission's code.
	compile(ctx context.Context, on platform, files entry.Entry) (code, error)
	// measure tries the files on the reference observations.
	measure(ctx context.Context, m *measuring, files entry.Entry) error
	takesArgs() bool
}

// executors has every kind of entry. A script is a program that a runtime loads.
var executors = map[string]executor{
	entry.KindModel:      models{},
	entry.KindProgram:    programs{},
	entry.KindPython:     programs{},
	entry.KindJavaScript: programs{},
}

func executorOf(kind string, args []string) (executor, error) {
	e, known := executors[kind]
	switch {
	case !known:
		return nil, fmt.Errorf("this build of Rung knows no entries of the kind %q", kind)
	case len(args) > 0 && !e.takesArgs():
		return nil, fmt.Errorf("a %s takes no arguments, but it was given %q", kind, args)
	}
	return e, nil
}

// A platform is what an entry is compiled for.
type platform struct {
	box *sandbox.Sandbox
	// runtime is a script's, and build is its digest.
	runtime *sandbox.Runtime
	build   string
}

// code is an entry as its executor compiled it. Goroutines may share it.
type code interface {
	// sit is given the terms of the entry's kind.
	sit(ctx context.Context, e *loadedEntry, terms terms.Terms, head *model.Head, seat int) (Player, error)
	// weights is the memory of the constants that compiling worked out.
	weights() int64
	free()
}

// compiled is the part of an entry that all its borrowers share.
type compiled struct {
	code
	digests   entry.Digests
	footprint footprint.Footprint
	// build is the digest of a script's runtime, which stays loaded until leave is called.
	build string
	leave func()
}

func (c *compiled) close() {
	c.free()
	c.leave()
}

// A loadedEntry is an entry that is ready to play. Goroutines may share it.
type loadedEntry struct {
	*compiled
	args []string
	// maxWork is [Seat.MaxWork].
	maxWork int64
	// memory, if set, is the budget on which a model's turns draw.
	memory *budget.Memory
	// bufferBytes is what a model's seat may keep between turns.
	bufferBytes int64
	// patience stretches its limits of time. It is no part of the terms, since it decides no result.
	patience float64
}

func (e *loadedEntry) kind() string { return e.footprint.Kind }

// Sign implements [Entrant].
func (e *loadedEntry) Sign(record *envelope.Seat) {
	record.Kind, record.Digests, record.Args = e.kind(), e.digests, slices.Clone(e.args)
}

// Sit implements [Entrant].
func (e *loadedEntry) Sit(ctx context.Context, terms terms.Terms, seat int) (Player, error) {
	head, err := model.CompileHead(terms.Head)
	if err != nil {
		return nil, err
	}
	return e.sit(ctx, e, terms.Capped(e.kind(), e.maxWork), head, seat)
}

// withRuntimes returns the terms with the runtime of each script that is seated.
// It is an error if they already name another.
func withRuntimes(agreed terms.Terms, seats []Seat) (terms.Terms, error) {
	for i, seat := range seats {
		e, ok := seat.Entrant.(*loadedEntry)
		if !ok || e.build == "" {
			continue
		}
		if named := agreed.Runtimes[e.kind()]; named != "" && named != e.build {
			return agreed, fmt.Errorf("seat %d runs on the %s runtime %s, but the terms name %s", i, e.kind(), e.build, named)
		}
		agreed = agreed.WithRuntime(e.kind(), e.build)
	}
	return agreed, nil
}

// asRefusal gives a guard's ruling its code, and leaves any other error alone.
func asRefusal(err error) error {
	if ruling, ok := errors.AsType[guard.Ruling](err); ok {
		return &refusal.Error{Code: guard.Code, Detail: ruling.Error()}
	}
	return err
}
