// Package form fills a struct from a document that a person wrote, in TOML or
// JSON, and reports every mistake in it by its key. The struct's tags say what
// is allowed: json names the key; minimum, maximum and enum bound its value;
// deadline makes a bare date the end of that day.
// The same tags describe the struct in the OpenAPI document.
package form

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Problem is one mistake, at a key such as "rules.pairing.burst".
type Problem struct {
	Key   string
	Cause string
}

func (p Problem) Error() string { return p.Key + ": " + p.Cause }

// Options are what the tags cannot say.
type Options struct {
	// Refused gives, by key, why a key that other software takes is refused.
	Refused map[string]string
	// Defaults is a value of the target's type. A null, or a table with
	// "enabled": false that has no Enabled field, takes its value from here.
	Defaults any
	// Zone is that of times without an offset.
	Zone *time.Location
}

// Fill sets the fields of *target that doc names and leaves the others alone.
// A list replaces the whole list. A table with an Enabled field is switched on
// by being named, unless it says otherwise. Each error is a [Problem].
func Fill(target any, doc map[string]any, opts Options) []error {
	f := filler{Options: opts}
	f.table(reflect.ValueOf(target).Elem(), reflect.ValueOf(opts.Defaults), doc, "")
	return f.problems
}

type filler struct {
	Options
	problems []error
}

func (f *filler) failf(key, format string, args ...any) {
	f.problems = append(f.problems, Problem{key, fmt.Sprintf(format, args...)})
}

func (f *filler) table(dst, defaults reflect.Value, doc map[string]any, path string) {
	fields := fieldsByKey(dst.Type())
	if enabled, ok := fields["enabled"]; ok {
		dst.FieldByIndex(enabled.Index).SetBool(true)
	}
	switchedOff := false
	spelt := map[string]string{}
	for _, written := range slices.Sorted(maps.Keys(doc)) {
		name, value := strings.ToLower(written), doc[written]
		key := strings.TrimPrefix(path+"."+name, ".")
		field, known := fields[name]
		switch {
		case spelt[name] != "":
			f.failf(key, "is given twice, as %q and %q", spelt[name], written)
		case known && value == nil:
			dst.FieldByIndex(field.Index).Set(defaults.FieldByIndex(field.Index))
		case known:
			f.value(dst.FieldByIndex(field.Index), defaults.FieldByIndex(field.Index), field.Tag, value, key)
		case name == "enabled" && path != "":
			enabled := true
			f.value(reflect.ValueOf(&enabled).Elem(), reflect.Value{}, "", value, key)
			switchedOff = !enabled
		case f.Refused[key] != "":
			f.failf(key, "%s", f.Refused[key])
		default:
			f.failf(key, "unknown key; known here: %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		spelt[name] = written
	}
	if switchedOff {
		dst.Set(defaults)
	}
}

func fieldsByKey(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func (f *filler) value(dst, defaults reflect.Value, tag reflect.StructTag, value any, key string) {
	if dst.Type() == reflect.TypeFor[time.Time]() {
		if when, err := Time(value, f.Zone, tag.Get("deadline") == "true"); err != nil {
			f.failf(key, "%v", err)
		} else {
			dst.Set(reflect.ValueOf(when))
		}
		return
	}
	switch dst.Kind() {
	case reflect.Struct:
		if doc, ok := value.(map[string]any); ok {
			f.table(dst, defaults, doc, key)
		} else {
			f.failf(key, "must be a table of keys")
		}
	case reflect.Slice:
		f.list(dst, tag, value, key)
	case reflect.Bool:
		if b, ok := value.(bool); ok {
			dst.SetBool(b)
		} else {
			f.failf(key, "must be true or false")
		}
	case reflect.String:
		f.text(dst, tag, value, key)
	default:
		f.number(dst, tag, value, key)
	}
}

const maxListLength = 1000

func (f *filler) list(dst reflect.Value, tag reflect.StructTag, value any, key string) {
	items := reflect.ValueOf(value)
	if items.Kind() != reflect.Slice {
		f.failf(key, "must be a list")
		return
	}
	if items.Len() > maxListLength {
		f.failf(key, "holds %d items; the limit is %d", items.Len(), maxListLength)
		return
	}
	dst.Set(reflect.MakeSlice(dst.Type(), items.Len(), items.Len()))
	zero := reflect.Zero(dst.Type().Elem())
	for i := range items.Len() {
		f.value(dst.Index(i), zero, tag, items.Index(i).Interface(), fmt.Sprintf("%s[%d]", key, i))
	}
}

func (f *filler) text(dst reflect.Value, tag reflect.StructTag, value any, key string) {
	text, ok := value.(string)
	if !ok {
		f.failf(key, "must be text in quotes")
		return
	}
	text = strings.TrimSpace(text)
	if strings.ContainsRune(text, 0) {
		f.failf(key, "must not hold a NUL character")
		return
	}
	if enum := tag.Get("enum"); enum != "" {
		text = strings.ToLower(text)
		if choices := strings.Split(enum, ","); !slices.Contains(choices, text) {
			f.failf(key, "%q is not one of %s", text, strings.Join(choices, ", "))
			return
		}
	}
	dst.SetString(text)
}

// number takes a value whose tag gives both a minimum and a maximum, which are
// within what a float64 holds exactly.
func (f *filler) number(dst reflect.Value, tag reflect.StructTag, value any, key string) {
	n := math.NaN()
	switch value := value.(type) {
	case int64:
		n = float64(value)
	case float64:
		n = value
	case json.Number:
		n, _ = value.Float64() // Out of range gives an infinity, which the bounds refuse.
	}
	low, _ := strconv.ParseFloat(tag.Get("minimum"), 64)
	high, _ := strconv.ParseFloat(tag.Get("maximum"), 64)
	switch {
	case math.IsNaN(n):
		f.failf(key, "must be a number, with no quotes around it")
	case n < low || n > high:
		f.failf(key, "%v is outside %s to %s", value, tag.Get("minimum"), tag.Get("maximum"))
	case dst.CanFloat():
		dst.SetFloat(n)
	case n != math.Trunc(n):
		f.failf(key, "must be a whole number")
	default:
		dst.SetInt(int64(n))
	}
}
