package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

const maxActionBytes = 1 << 20

// Head says when a seat is asked, what it may choose, and how a model's
// outputs become its action. It is immutable. There are three kinds:
//
//	{"kind": "units", "output": "policy", "units": "mine", "size": "size", "choices": ["N", "S", "-"], "idle": "-"}
//	{"kind": "choice", "output": "policy", "choices": [0, 1, 2], "legal": "legal"}
//	{"kind": "program", "outputs": ["speed"], "action": {"to_list": {"var": "speed"}}}
//
// The first makes a list, with one choice for each unit of the view. The
// second makes one choice, among those that the view lists. The third runs an
// adapter-language program on the view, with the outputs added by name.
// "units", "size" and "legal" are dotted paths in the view. Any head may have
// "asks", a path or a program whose value is falsy when the seat is not to move.
type Head struct {
	source  *terms.Head
	kind    string
	outputs []string

	units, size, legal path
	choices            []json.RawMessage
	index              map[string]int // of each choice, by its canonical JSON
	idle               json.RawMessage
	asks, action       *adapter.Program
}

// ParseHead reads a head from its JSON.
func ParseHead(data []byte) (*Head, error) {
	source := new(terms.Head)
	if err := source.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	return CompileHead(source)
}

// CompileHead readies the head of some terms, and gives nil for nil. Keep the
// result: it is too slow to make on every turn.
func CompileHead(source *terms.Head) (*Head, error) {
	if source == nil {
		return nil, nil
	}
	file := source.Fields()
	h := &Head{
		source: source, kind: file.Kind, outputs: file.Outputs, idle: file.Idle,
		units: parsePath(file.Units), size: parsePath(file.Size), legal: parsePath(file.Legal),
	}
	var compiler adapter.Compiler
	var err error
	if asks := file.Asks; asks != nil {
		if asks[0] == '"' {
			asks = fmt.Appendf(nil, `{"var":%s}`, asks)
		}
		if h.asks, err = compiler.Compile("asks", asks); err != nil {
			return nil, err
		}
	}
	if h.kind == terms.ProgramHead {
		if h.action, err = compiler.Compile("action", file.Action); err != nil {
			return nil, err
		}
		return h, nil
	}
	h.outputs = []string{cmp.Or(file.Output, "policy")}
	if err := h.setChoices(file.Choices); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *Head) setChoices(choices []json.RawMessage) error {
	h.choices, h.index = choices, make(map[string]int, len(choices))
	var arena value.Arena
	for i, text := range choices {
		choice, err := arena.Parse(text)
		if err != nil {
			return fmt.Errorf("choices[%d]: %w", i, err)
		}
		key := string(appendKey(nil, choice))
		if _, twice := h.index[key]; twice {
			return fmt.Errorf("choices[%d]: %s is listed twice", i, choice.Brief())
		}
		h.index[key] = i
	}
	if h.idle != nil && !slices.ContainsFunc(choices, func(c json.RawMessage) bool { return bytes.Equal(c, h.idle) }) {
		return errors.New("idle must be one of the choices")
	}
	return nil
}

// appendKey appends a choice's JSON with the keys of its objects in order.
func appendKey(key []byte, choice value.Value) []byte {
	switch choice.Kind() {
	case value.Array:
		key = append(key, '[')
		for _, item := range choice.Items() {
			key = append(appendKey(key, item), ',')
		}
		return append(key, ']')
	case value.Object:
		key = append(key, '{')
		for _, member := range slices.SortedFunc(slices.Values(choice.Members()), func(a, b value.Member) int {
			return strings.Compare(a.Key.Text(), b.Key.Text())
		}) {
			key = append(appendKey(append(appendKey(key, member.Key), ':'), member.Value), ',')
		}
		return append(key, '}')
	}
	key, _ = value.Append(key, choice, terms.MaxHeadBytes) // One that is too long matches no choice.
	return key
}

// Source is the head as terms and manifests hold it, or nil for nil.
func (h *Head) Source() *terms.Head {
	if h == nil {
		return nil
	}
	return h.source
}

// Kind is "units", "choice" or "program".
func (h *Head) Kind() string { return h.kind }

// Choices lists the JSON of each choice, which the caller must not change. A
// program head has none.
func (h *Head) Choices() []json.RawMessage { return h.choices }

// perCell reports whether units stand on cells, so that a policy may be a map.
func (h *Head) perCell() bool { return h.size != nil }
