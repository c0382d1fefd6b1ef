// Package naming derives addresses from names. A name is kept as it was typed,
// in any script. Its address is ASCII, so that it can stand in a URL or a command.
package naming

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/gosimple/slug"
	"golang.org/x/text/unicode/norm"
)

// MaxSlug is the length of the longest slug, before [Free] numbers it.
const MaxSlug = 80

var (
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	notInSlug   = regexp.MustCompile(`[^a-z0-9]+`)
)

// Slug spells a name in a-z and 0-9, with one hyphen for each run of anything
// else: "Весна 2027" gives "vesna-2027". A name with nothing to spell gives fallback.
func Slug(name, fallback string) string {
	// The library would spell out "&" and keep "_".
	spelt := slug.Make(punctuation.ReplaceAllString(norm.NFC.String(name), " "))
	spelt = notInSlug.ReplaceAllString(spelt, "-")
	return cmp.Or(strings.Trim(spelt[:min(len(spelt), MaxSlug)], "-"), fallback)
}

// IsSlug reports whether text has the form that [Slug] gives.
func IsSlug(text string) bool { return text != "" && Slug(text, "") == text }

// Free returns the first of stem, stem-2, stem-3 and so on that is not taken.
func Free(stem string, taken func(string) bool) string {
	free := stem
	for n := 2; taken(free); n++ {
		free = stem + "-" + strconv.Itoa(n)
	}
	return free
}

// Key is the same for names that differ only in letter case, spacing or the encoding of accents.
func Key(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(name)), " "))
}

// Same reports whether two names have one [Key].
func Same(a, b string) bool { return Key(a) == Key(b) }
