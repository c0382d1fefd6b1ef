package kalam

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// explain joins a message and the start of what the seat wrote, if it wrote anything.
func explain(message string, messageBytes int, wrote []byte, quoteBytes int) string {
	message = printable(message, messageBytes)
	if len(wrote) == 0 {
		return message
	}
	start := string(wrote[:min(len(wrote), quoteBytes+utf8.UTFMax)])
	return strings.TrimSuffix(message, ".") + "; the seat wrote: " + printable(start, quoteBytes)
}

// printable cuts text to about most bytes, and escapes what a terminal, a page
// or a database would not take as it is.
func printable(text string, most int) string {
	var out strings.Builder
	for text != "" {
		if out.Len() >= most {
			return out.String() + "…"
		}
		char, size := utf8.DecodeRuneInString(text)
		if char == utf8.RuneError || !unicode.IsPrint(char) {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteRune(char)
		}
		text = text[size:]
	}
	return out.String()
}

// quoted is [explain] at full length.
func quoted(message string, wrote []byte) string {
	return explain(message, fullMessage, wrote, fullQuote)
}
