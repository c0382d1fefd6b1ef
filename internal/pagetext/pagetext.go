// Package pagetext writes addresses, numbers, sizes and times as the site's pages show them.
package pagetext

import (
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Funcs returns the functions that every page's template has. Times are told relative to now.
func Funcs(now func() time.Time) template.FuncMap {
	return template.FuncMap{
		"hasSuffix": strings.HasSuffix,
		"join":      strings.Join,
		"list":      func(items ...any) []any { return items },
		"dict":      dict,
		"path":      Path,
		"query":     Query,
		"json":      func(v any) (string, error) { data, err := json.Marshal(v); return string(data), err },
		"number":    number,
		"count":     Count,
		"bytes":     func(n any) string { return ByteSize(reflect.ValueOf(n).Int()) },
		"short":     short,
		"words":     words,
		"sentence":  sentence,
		"ago":       func(t time.Time) template.HTML { return timeElement(t, "ago", relative(t.Sub(now()))) },
		// zoned is a time that has been worded in a zone of its own, such as a season's.
		"zoned": func(t time.Time, text string) template.HTML { return timeElement(t, "zoned", text) },
		"date": func(t time.Time) template.HTML {
			return timeElement(t, "date", t.UTC().Format("2 Jan 2006, 15:04 UTC"))
		},
	}
}

func dict(pairs ...any) map[string]any {
	m := map[string]any{}
	for i := 0; i+1 < len(pairs); i += 2 {
		m[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return m
}

// Path joins segments into a path, escaping each.
func Path(segments ...any) string {
	var b strings.Builder
	for _, segment := range segments {
		b.WriteString("/" + url.PathEscape(fmt.Sprint(segment)))
	}
	return b.String()
}

// Query adds names and values to a path, and leaves out those that are empty.
func Query(path string, pairs ...any) string {
	values := url.Values{}
	for name, value := range dict(pairs...) {
		if text := fmt.Sprint(value); value != nil && text != "" {
			values.Set(name, text)
		}
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}

func number(n any) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

// Count gives "1 seat" or "2 seats". A plural that is more than an s follows the singular.
func Count(n any, noun string, plural ...string) string {
	switch {
	case number(n) == "1":
	case len(plural) > 0:
		noun = plural[0]
	default:
		noun += "s"
	}
	return number(n) + " " + noun
}

// ByteSize gives a size such as "1.5 MiB".
func ByteSize(n int64) string {
	size, units := float64(n), []string{"B", "KiB", "MiB", "GiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + "\u00a0" + units[0]
}

// short gives the first digits of a digest.
func short(digest string) string { return fmt.Sprintf("%.12s", strings.TrimPrefix(digest, "sha256:")) }

// words turns a code such as LONE_SURVIVOR into words.
func words(code string) string { return strings.ToLower(strings.ReplaceAll(code, "_", " ")) }

// sentence gives text a capital.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// timeElement is a time that site.js can restate or explain in the reader's zone.
func timeElement(t time.Time, class, text string) template.HTML {
	return template.HTML(fmt.Sprintf(`<time class="%s" datetime="%s">%s</time>`, class, t.UTC().Format(time.RFC3339), template.HTMLEscapeString(text)))
}

func relative(ahead time.Duration) string {
	const year = 365 * 24 * time.Hour
	var text string
	switch d := ahead.Abs(); {
	case d < time.Minute && ahead <= 0:
		return "just now"
	case d < time.Minute:
		text = Count(int(d.Seconds())+1, "second")
	case d < time.Hour:
		text = fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		text = Count(int(d.Hours()), "hour")
	case d < 2*year:
		text = Count(int(d.Hours()/24), "day")
	default:
		text = Count(int(d/year), "year")
	}
	if ahead > 0 {
		return "in " + text
	}
	return text + " ago"
}
