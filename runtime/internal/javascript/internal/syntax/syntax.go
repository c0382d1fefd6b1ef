// Package syntax reads a file of JavaScript or TypeScript, to list its imports
// and to erase its types. Every line of the result keeps its number.
//
// It builds no tree, and accepts some programs that the engine will refuse. Its
// depth is bounded and its work is linear, whatever the file holds. What it
// writes decides a script's fuel, so a change to that is a new version of the semantics.
package syntax

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	// maxDepth bounds how statements, expressions and types nest.
	maxDepth = 500
	// maxEnumMembers bounds how much longer a file can become.
	maxEnumMembers = 10_000
	// Some text is read again when a guess at its meaning fails. These bound all the reading.
	stepsPerByte, spareSteps, stepsPerGuess = 8, 4096, 4
)

// A Script is a file that has been read.
type Script struct {
	// Code is plain JavaScript.
	Code string
	// IsModule says that it uses import, export or a top-level await. Otherwise it is CommonJS.
	IsModule bool
	Imports  []Import
	// Regexps has the line of each regular expression, by its text. The engine gives no line for a mistake in one.
	Regexps map[string]int
}

// An Import is a module that a script names.
type Import struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	// Optional says that the script may never come to ask for it.
	Optional bool `json:"optional"`

	offset int
}

// An Error is a mistake at a line, which counts from 1.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Read reads a file, as TypeScript if typed. It fails only with an [*Error].
func Read(source string, typed bool) (Script, error) {
	p := &parser{
		source: source, typed: typed, steps: stepsPerByte*len(source) + spareSteps,
		values: map[string]bool{}, types: map[string]bool{}, notArrow: map[int]bool{}, regexps: map[string]int{},
	}
	lineOf := lineFinder(source)
	if failed := p.catch(p.file); failed != nil {
		return Script{}, &Error{lineOf(failed.offset), failed.message}
	}
	slices.SortStableFunc(p.imports, func(a, b Import) int { return a.offset - b.offset })
	for i, wanted := range p.imports {
		p.imports[i].Line = lineOf(wanted.offset)
	}
	for text, offset := range p.regexps {
		p.regexps[text] = lineOf(offset)
	}
	return Script{p.edited(), p.isModule, p.imports, p.regexps}, nil
}

func lineFinder(source string) func(offset int) int {
	var breaks []int
	for at := range len(source) {
		if source[at] == '\n' {
			breaks = append(breaks, at)
		}
	}
	return func(offset int) int {
		before, _ := slices.BinarySearch(breaks, offset)
		return 1 + before
	}
}

// An edit replaces a span by text, and then by the line breaks that it held.
type edit struct {
	start, end int
	text       string
}

func (p *parser) edited() string {
	slices.SortStableFunc(p.edits, func(a, b edit) int { return a.start - b.start })
	var code bytes.Buffer
	done := 0
	for _, e := range p.edits {
		if e.start < done { // It lies within what was erased later.
			continue
		}
		code.WriteString(p.source[done:e.start])
		code.WriteString(e.text)
		code.WriteString(strings.Repeat("\n", strings.Count(p.source[e.start:e.end], "\n")))
		done = e.end
	}
	return code.String() + p.source[done:]
}
