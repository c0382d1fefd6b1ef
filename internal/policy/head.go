// Package policy holds a game's head, which says when a seat is asked, what it may
// choose, and how a model's outputs become its action.
package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/adapter"
	"github.com/rung-ladder/rung/internal/adapter/value"
	"github.com/rung-ladder/rung/internal/userfile"
)

const (
	unitsHead   = "units"
	choiceHead  = "choice"
	programHead = "program"

	maxHeadBytes   = 1 << 20
	maxOutputs     = 32
	maxChoices     = 1 << 16
	maxActionBytes = 1 << 20
)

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
	source  []byte
	kind    string
	outputs []string

	units, size, legal path
	choices            []json.RawMessage
	index              map[string]int // of each choice, by its canonical JSON
	idle               json.RawMessage
	asks, action       *adapter.Program
}

type headFile struct {
	Kind    string            `json:"kind"`
	Output  string            `json:"output,omitempty"`
	Outputs []string          `json:"outputs,omitempty"`
	Units   string            `json:"units,omitempty"`
	Size    string            `json:"size,omitempty"`
	Choices []json.RawMessage `json:"choices,omitempty"`
	Legal   string            `json:"legal,omitempty"`
	Action  json.RawMessage   `json:"action,omitempty"`
	Idle    json.RawMessage   `json:"idle,omitempty"`
	Asks    json.RawMessage   `json:"asks,omitempty"`
}

// ParseHead reads a head from its JSON.
func ParseHead(data []byte) (*Head, error) {
	if len(data) > maxHeadBytes {
		return nil, fmt.Errorf("a head has at most %d bytes", maxHeadBytes)
	}
	// Keys are sorted first, so that a head behaves and encodes alike however it was stored.
	var document any
	if err := userfile.JSON("head", data, &document); err != nil {
		return nil, err
	}
	var file headFile
	if err := userfile.StrictJSON("head", data, &file); err != nil {
		return nil, err
	}
	file = headFile{}
	if err := json.Unmarshal(value.Compact(document), &file); err != nil {
		return nil, err
	}
	if err := file.check(); err != nil {
		return nil, err
	}

	h := &Head{
		source: value.Compact(file), kind: file.Kind, outputs: file.Outputs, idle: file.Idle,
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
	if h.kind == programHead {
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

func (f *headFile) check() error {
	fields := []struct {
		name        string
		given       bool
		needs, kind []string
	}{
		{"output", f.Output != "", nil, []string{unitsHead, choiceHead}},
		{"choices", len(f.Choices) > 0, []string{unitsHead, choiceHead}, nil},
		{"units", f.Units != "", []string{unitsHead}, nil},
		{"size", f.Size != "", nil, []string{unitsHead}},
		{"legal", f.Legal != "", nil, []string{choiceHead}},
		{"outputs", len(f.Outputs) > 0, []string{programHead}, nil},
		{"action", f.Action != nil, []string{programHead}, nil},
	}
	if f.Kind != unitsHead && f.Kind != choiceHead && f.Kind != programHead {
		return fmt.Errorf(`kind must be "units", "choice" or "program", not %.32q`, f.Kind)
	}
	for _, field := range fields {
		switch needed := slices.Contains(field.needs, f.Kind); {
		case needed && !field.given:
			return fmt.Errorf("a %s head needs %q", f.Kind, field.name)
		case field.given && !needed && !slices.Contains(field.kind, f.Kind):
			return fmt.Errorf("a %s head takes no %q", f.Kind, field.name)
		}
	}
	if len(f.Choices) > maxChoices || len(f.Outputs) > maxOutputs {
		return fmt.Errorf("a head has at most %d choices and %d outputs", maxChoices, maxOutputs)
	}
	return nil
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
	key, _ = value.Append(key, choice, maxHeadBytes) // One that is too long matches no choice.
	return key
}

// MarshalJSON gives the same bytes for heads that differ only in spacing and
// in the order of keys.
func (h *Head) MarshalJSON() ([]byte, error) { return slices.Clone(h.source), nil }

// UnmarshalJSON is ParseHead.
func (h *Head) UnmarshalJSON(data []byte) error {
	parsed, err := ParseHead(data)
	if err == nil {
		*h = *parsed
	}
	return err
}

// Equal reports whether two heads, either of which may be nil, are the same.
func (h *Head) Equal(other *Head) bool {
	return h == other || h != nil && other != nil && bytes.Equal(h.source, other.source)
}

// Kind is "units", "choice" or "program".
func (h *Head) Kind() string { return h.kind }

// Choices lists the JSON of each choice, which the caller must not change. A
// program head has none.
func (h *Head) Choices() []json.RawMessage { return h.choices }

// Outputs names the outputs of a model that the head reads. The caller must not change it.
func (h *Head) Outputs() []string { return h.outputs }

// PerCell reports whether units stand on cells, so that a policy may be a map.
func (h *Head) PerCell() bool { return h.size != nil }
