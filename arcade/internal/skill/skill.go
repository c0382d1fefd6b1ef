// Package skill holds the one text that teaches a language model to use Rung.
package skill

import (
	_ "embed"
	"strings"
)

// Text is SKILL.md.
//
//go:embed SKILL.md
var Text string

// Section returns the part of Text under a second-level heading.
func Section(heading string) string {
	_, rest, _ := strings.Cut(Text, "\n## "+heading+"\n")
	body, _, _ := strings.Cut(rest, "\n## ")
	return strings.TrimSpace(body)
}
