package component

import (
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The forms of type that the world uses.
const (
	typeString = 0x73
	typeRecord = 0x72
	typeEnum   = 0x6d
	typeResult = 0x6a
	typeFunc   = 0x40
)

// spelling is a type written out in full, so that equal types are equal strings.
type spelling string

const invokeType spelling = "func(function: string, input: string) -> " +
	"result<string, record { code: string, class: enum { caller-input, internal }, message: string }>"

// maxSpelling cuts off types that double in size with each definition.
const maxSpelling = 2 * len(invokeType)

func (s *scope) definedType(r *wasm.Reader) spelling {
	list := func(item func() string) string {
		var items []string
		r.Each("parts of a type", maxItems, func() { items = append(items, item()) })
		return strings.Join(items, ", ")
	}
	field := func() string { return r.Name() + ": " + s.valueType(r) }
	optional := func() string {
		if r.Byte() == 0 {
			return "_"
		}
		return s.valueType(r)
	}

	var text string
	switch form := r.Byte(); form {
	case typeString:
		text = "string"
	case typeRecord:
		text = "record { " + list(field) + " }"
	case typeEnum:
		text = "enum { " + list(r.Name) + " }"
	case typeResult:
		text = "result<" + optional() + ", " + optional() + ">"
	case typeFunc:
		text = "func(" + list(field) + ")"
		if r.Byte() == 0 {
			text += " -> " + s.valueType(r)
		} else {
			r.Byte()
		}
	default:
		s.refuse(r, "it defines a type of form %#x, which the plugin world does not use", form)
	}
	return spelling(text[:min(len(text), maxSpelling)])
}

func (s *scope) valueType(r *wasm.Reader) string {
	switch code := r.Signed(33); {
	case code == typeString-0x80:
		return "string"
	case code < 0:
		return "another primitive"
	default:
		t, _ := s.at(r, sortType, uint32(code)).(spelling)
		return string(t)
	}
}
