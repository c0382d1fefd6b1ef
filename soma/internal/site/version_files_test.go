package site

import (
	"slices"
	"strings"
	"testing"
)

func TestAFileIsShownAsItRuns(t *testing.T) {
	for content, want := range map[string][]string{
		"\ufeffa\r\n\r\n\tb\r\n":              {"a", "", "\tb"},
		"# note\rhidden()":                    {"# note", "hidden()"},
		"a = 1 # \u202e1 = b":                 {"a = 1 # <U+202E>1 = b"},
		"caf\xe9":                             {"caf\ufffd"},
		"\x00asm":                             nil,
		strings.Repeat("\n", maxShownLines+1): nil,
	} {
		if got := linesOf([]byte(content)); !slices.Equal(got, want) {
			t.Errorf("%.30q: got %.30q, want %q", content, got, want)
		}
	}
}
