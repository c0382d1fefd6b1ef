// Package digest names files by their content.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
)

var pattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// Of returns "sha256:" and the hash of data in lower-case hex. It is how every
// artifact is named.
func Of(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Valid reports whether text has the form that [Of] returns.
func Valid(text string) bool { return pattern.MatchString(text) }
