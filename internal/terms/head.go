package terms

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
)

// The kinds of head.
const (
	UnitsHead   = "units"
	ChoiceHead  = "choice"
	ProgramHead = "program"
)

const (
	MaxHeadBytes = 1 << 20
	maxOutputs   = 32
	maxChoices   = 1 << 16
)

// A Head is the canonical JSON of a game's head: the same bytes for heads that differ
// only in spacing and in the order of keys. Package runtime/model compiles and runs it.
type Head struct{ canonical []byte }

// HeadFields are the keys of a head, in their canonical order.
type HeadFields struct {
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

// MarshalJSON gives the canonical bytes.
func (h *Head) MarshalJSON() ([]byte, error) { return slices.Clone(h.canonical), nil }

// UnmarshalJSON refuses a head whose keys do not suit its kind.
func (h *Head) UnmarshalJSON(data []byte) error {
	if len(data) > MaxHeadBytes {
		return fmt.Errorf("a head has at most %d bytes", MaxHeadBytes)
	}
	var document any
	if err := userfile.JSON("head", data, &document); err != nil {
		return err
	}
	if err := userfile.StrictJSON("head", data, new(HeadFields)); err != nil {
		return err
	}
	// Keys are sorted first, so that a head behaves and encodes alike however it was stored.
	sorted, err := rawjson.Encode(document)
	if err != nil {
		return err
	}
	var fields HeadFields
	if err := json.Unmarshal(sorted, &fields); err != nil {
		return err
	}
	if err := fields.check(); err != nil {
		return err
	}
	h.canonical, err = rawjson.Encode(fields)
	return err
}

// Fields takes the head apart. A nil head has none.
func (h *Head) Fields() (fields HeadFields) {
	if h != nil {
		_ = json.Unmarshal(h.canonical, &fields) // It was encoded from them.
	}
	return fields
}

func (f *HeadFields) check() error {
	fields := []struct {
		name        string
		given       bool
		needs, kind []string
	}{
		{"output", f.Output != "", nil, []string{UnitsHead, ChoiceHead}},
		{"choices", len(f.Choices) > 0, []string{UnitsHead, ChoiceHead}, nil},
		{"units", f.Units != "", []string{UnitsHead}, nil},
		{"size", f.Size != "", nil, []string{UnitsHead}},
		{"legal", f.Legal != "", nil, []string{ChoiceHead}},
		{"outputs", len(f.Outputs) > 0, []string{ProgramHead}, nil},
		{"action", f.Action != nil, []string{ProgramHead}, nil},
	}
	if f.Kind != UnitsHead && f.Kind != ChoiceHead && f.Kind != ProgramHead {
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
