package naming

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Line returns text as one line that holds nothing to steer a terminal or reorder a page.
func Line(text string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToValidUTF8(text, "?")), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	return strings.Join(words, " ")
}
