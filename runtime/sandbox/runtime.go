package sandbox

import (
	"context"
	"fmt"
	"io"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lend"
)

// The codes of a script's refusal, and of a runtime's.
const (
	runtimeInvalid loadCode = "RUNTIME_INVALID"
)

// A language is a compiled interpreter.
type language interface {
	// load returns a program that runs the script. Closing that program leaves the interpreter open.
	load(ctx context.Context, script entry.Entry) (*Program, error)
	close() error
}

// progress shows long work. What it returns is written size bytes in all, and then closed.
type progress = func(title string, size int64) io.WriteCloser

// languages opens a build of each kind of script's interpreter.
var languages = map[string]func(ctx context.Context, s *Sandbox, build []byte, show progress) (language, error){
	entry.KindPython:     openPython,
	entry.KindJavaScript: openJavaScript,
}

// Runtime is the interpreter of one kind of script. It is safe for concurrent use.
type Runtime struct {
	kind     string
	language language
	release  func()
}

// LoadRuntime compiles a build of the interpreter for a kind of script, which
// can take a minute unless the sandbox's cache has it. progress, unless it is
// nil, is called only for such work, and size may then be -1 for unknown.
// Runtimes of the same build share one interpreter.
//
// A build that can never run is refused as RUNTIME_INVALID. Any other error is a
// fault of the platform.
func (s *Sandbox) LoadRuntime(ctx context.Context, kind string, build []byte, progress func(title string, size int64) io.WriteCloser) (*Runtime, error) {
	if s.unfit != nil {
		return nil, s.unfit
	}
	open, known := languages[kind]
	if !known {
		return nil, runtimeInvalid.at("kind", fmt.Errorf("entries of the kind %q have no runtime", kind))
	}
	if progress == nil {
		progress = func(string, int64) io.WriteCloser { return unseen{} }
	}
	language, release, err := s.languages.Borrow(kind+" "+digest.Of(build), func() (language, int, error) {
		language, err := open(ctx, s, build, progress)
		return language, 1, err
	})
	if err != nil {
		return nil, err
	}
	return &Runtime{kind, language, release}, nil
}

// Load checks and compiles a script, without running any of it. The work has a
// fixed ceiling and is no seat's, so the outcome depends only on the script and the build.
//
// A script that can never run is refused as SYNTAX_ERROR, IMPORT_MISSING or
// PROGRAM_INVALID. Any other error is a fault of the platform.
func (r *Runtime) Load(ctx context.Context, script entry.Entry) (*Program, error) {
	if script.Kind != r.kind {
		return nil, fmt.Errorf("the %s runtime was given an entry of the kind %q", r.kind, script.Kind)
	}
	if script.Main() == "" {
		return nil, programInvalid.at("link", fmt.Errorf("the %s entry has no one main file", r.kind))
	}
	return r.language.load(ctx, script)
}

// Close frees the interpreter, unless another runtime shares it. Its programs must be closed first.
func (r *Runtime) Close() error {
	r.release()
	return nil
}

// shareLanguages returns a cache that keeps an interpreter only while a runtime has it.
func shareLanguages() *lend.Cache[string, language] {
	shared := lend.New[string](0, func(l language) { _ = l.close() }) // Nobody could act on a failure to free.
	shared.Close()
	return shared
}

// unseen is progress that nobody watches.
type unseen struct{}

func (unseen) Write(p []byte) (int, error) { return len(p), nil }
func (unseen) Close() error                { return nil }
