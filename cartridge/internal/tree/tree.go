// Package tree walks a decoded JSON or TOML document and collects every
// problem with its path, where a decoder would stop at the first.
package tree

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/refusal"
)

// Codes of problems.
const (
	Invalid   = "INVALID"
	Required  = "REQUIRED"
	Duplicate = "DUPLICATE_FIELD"
)

// maxProblems keeps a report shorter than the file that caused it.
const maxProblems = 100

// Node is one place in a document. Reading an absent node gives a zero value
// and reports nothing. JSON's null counts as absent.
type Node struct {
	Value    any
	file     string
	path     string
	problems *[]refusal.Problem
	// orphan is set under a value that is already reported or is absent.
	orphan bool
}

// Root starts a walk that appends to problems.
func Root(file string, value any, problems *[]refusal.Problem) Node {
	return Node{Value: value, file: file, problems: problems}
}

func (n Node) Present() bool { return n.Value != nil }

// Report records a problem at the node.
func (n Node) Report(code, format string, args ...any) {
	if len(*n.problems) < maxProblems {
		*n.problems = append(*n.problems, refusal.Problem{File: n.file, Path: n.path, Code: code, Message: fmt.Sprintf(format, args...)})
	}
}

// Require reports the node if it is absent.
func (n Node) Require() Node {
	if !n.Present() && !n.orphan {
		n.Report(Required, "is missing")
	}
	return n
}

// Object reports a node that is not an object. With known keys, it also
// reports every other key.
func (n Node) Object(known ...string) Node {
	object, _ := as[map[string]any](n, "an object")
	if len(known) == 0 {
		return n
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, key) {
			n.Key(key).Report(Invalid, "unknown key; the keys here are %s", strings.Join(known, ", "))
		}
	}
	return n
}

func (n Node) Key(name string) Node {
	object, ok := n.Value.(map[string]any)
	return n.child(strings.TrimPrefix(fmt.Sprintf("%s.%.64s", n.path, name), "."), object[name], !ok)
}

func (n Node) child(path string, value any, orphan bool) Node {
	return Node{Value: value, file: n.file, path: path, problems: n.problems, orphan: orphan}
}

// Items returns the elements of a list.
func (n Node) Items() []Node {
	list, _ := as[[]any](n, "a list")
	return lo.Map(list, func(value any, i int) Node { return n.child(fmt.Sprintf("%s[%d]", n.path, i), value, false).Require() })
}

// Text returns a string, and whether there is one.
func (n Node) Text() (string, bool) { return as[string](n, "a string") }

// Words is Text for a string that must not be blank.
func (n Node) Words() (string, bool) {
	text, ok := n.Text()
	if ok && strings.TrimSpace(text) == "" {
		n.Report(Invalid, "is blank")
		return "", false
	}
	return text, ok
}

// OneOf reports a string that is not among the choices.
func (n Node) OneOf(choices ...string) {
	if text, ok := n.Text(); ok && !slices.Contains(choices, text) {
		n.Report(Invalid, "%.64q is not one of %s", text, strings.Join(choices, ", "))
	}
}

func (n Node) Bool() bool {
	value, _ := as[bool](n, "true or false")
	return value
}

// Int returns a whole number from least to most, and whether there is one.
func (n Node) Int(least, most int64) (int64, bool) {
	number, ok := as[json.Number](n, "a whole number")
	if !ok {
		return 0, false
	}
	value, err := number.Int64()
	if err != nil || value < least || value > most {
		n.Report(Invalid, "must be a whole number from %d to %d, not %.32s", least, most, number)
		return 0, false
	}
	return value, true
}

func as[T any](n Node, kind string) (T, bool) {
	value, ok := n.Value.(T)
	if !ok && n.Present() {
		n.Report(Invalid, "must be %s", kind)
	}
	return value, ok
}
