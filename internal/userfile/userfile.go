// Package userfile reads the text files that people write, and words a
// mistake in one as "name:line:column: cause". Digests are taken over a file's
// exact bytes, so take them before calling anything here.
package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns data as UTF-8 without a byte-order mark.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Both decoders replace what they cannot read.
	return text
}

// JSON decodes one JSON value into v and ignores keys that v lacks, as
// TinyBrains' formats require.
func JSON(name string, data []byte, v any) error {
	return decodeJSON(name, Text(data), v, false)
}

// StrictJSON is JSON for Rung's own formats, where an unknown key is a mistake.
func StrictJSON(name string, data []byte, v any) error {
	return decodeJSON(name, Text(data), v, true)
}

func decodeJSON(name string, text []byte, v any, strict bool) error {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	if strict {
		dec.DisallowUnknownFields()
	}
	err := dec.Decode(v)

	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case err == nil:
		if rest := bytes.TrimLeft(text[dec.InputOffset():], " \t\r\n"); len(rest) > 0 {
			return at(name, text, len(text)-len(rest), "text follows the end of the JSON value")
		}
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s: the file is empty", name)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return at(name, text, len(text), "the JSON stops before its end")
	case errors.As(err, &syntax):
		return at(name, text, int(syntax.Offset)-1, "not JSON: "+syntax.Error())
	case errors.As(err, &mismatch):
		subject := "the file"
		if mismatch.Field != "" {
			subject = strconv.Quote(mismatch.Field)
		}
		return at(name, text, int(mismatch.Offset)-1, fmt.Sprintf("%s must hold %s, not %s", subject, describe(mismatch.Type), mismatch.Value))
	}
	// encoding/json has no type for this one. A test holds it to these words.
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return at(name, text, bytes.Index(text, []byte(key)), "unknown key "+key)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// TOML decodes data into v and refuses keys that v lacks.
func TOML(name string, data []byte, v any) error {
	text := Text(data)
	if offset := tooDeep(text); offset >= 0 {
		return at(name, text, offset, "this key is too long, or nested too deeply")
	}
	meta, err := toml.Decode(string(text), v)
	var parse toml.ParseError
	if errors.As(err, &parse) {
		return fmt.Errorf("%s:%d:%d: %s", name, parse.Position.Line, parse.Position.Col, parse.Message)
	}
	if err != nil {
		return fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	var unknown []error
	for _, key := range meta.Undecoded() {
		if !insideTable(reflect.TypeOf(v), key) {
			unknown = append(unknown, fmt.Errorf("%s: unknown key %q", name, key.String()))
		}
	}
	return errors.Join(unknown...)
}

// A Table takes a TOML value whole, so that no key inside it counts as unknown.
type Table struct{ Value any }

// UnmarshalTOML keeps value as it is.
func (t *Table) UnmarshalTOML(value any) error {
	t.Value = value
	return nil
}

// insideTable reports whether a key lies under a [Table]. The decoder counts
// those as unread when they are in an array of inline tables.
func insideTable(t reflect.Type, key toml.Key) bool {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[Table]():
		return true
	case kind == reflect.Pointer || kind == reflect.Slice:
		return insideTable(t.Elem(), key)
	case kind == reflect.Map && len(key) > 0:
		return insideTable(t.Elem(), key[1:])
	case kind == reflect.Struct && len(key) > 0:
		for field := range t.Fields() {
			if strings.EqualFold(field.Tag.Get("toml"), key[0]) {
				return insideTable(field.Type, key[1:])
			}
		}
	}
	return false
}

func at(name string, text []byte, offset int, cause string) error {
	before := text[:min(max(offset, 0), len(text))]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("%s:%d:%d: %s", name, line, column, cause)
}

// describe names a Go type as someone who writes JSON would.
func describe(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return "true or false"
	case kind >= reflect.Int && kind <= reflect.Int64:
		return "a whole number"
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return "a whole number from 0 up"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "a number"
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Slice || kind == reflect.Array:
		return "a list"
	}
	return "an object"
}

// Read returns a file's exact bytes, and refuses more than maxBytes of them
// without reading on, so a device or a pipe is safe too.
func Read(name string, maxBytes int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: the file is larger than %d bytes", name, maxBytes)
	}
	return data, err
}
