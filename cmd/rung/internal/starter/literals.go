package starter

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/template"
)

// literals keep a cartridge's text from becoming code.
var literals = template.FuncMap{
	"golang": func(text string) string {
		if strconv.CanBackquote(text) {
			return "`" + text + "`"
		}
		return strconv.Quote(text)
	},
	"python": func(text string) string {
		if strings.Contains(text, `"`) && !strings.ContainsAny(text, `'\`) && strconv.CanBackquote(text) {
			return "'" + text + "'"
		}
		return strconv.Quote(text) // Python reads Go's escapes too.
	},
	"javascript": func(text string) string {
		quoted, _ := json.Marshal(text) // Every string has a JSON form.
		return string(quoted)
	},
	"c": cLiteral,
	"rust": func(text string) string {
		fence := "#"
		for strings.Contains(text, `"`+fence) {
			fence += "#"
		}
		return "r" + fence + `"` + text + `"` + fence
	},
}

// cLiteral escapes in octal, since a hex escape of C swallows the digits after it.
func cLiteral(text string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\' || b == '?':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}
