package naming

import (
	"strings"
	"testing"
)

func TestSlug(t *testing.T) {
	for name, want := range map[string]string{
		"Spring 2027":           "spring-2027",
		" R&D_cup: Bob's! ":     "r-d-cup-bob-s",
		"春季大会":                  "chun-ji-da-hui",
		"Весна 2027":            "vesna-2027",
		"Осень 2027":            "osen-2027",
		"Équipe Rouge":          "equipe-rouge",
		"E\u0301quipe Rouge":    "equipe-rouge",
		"🐜🐜":                    "none",
		"":                      "none",
		strings.Repeat("大", 80): strings.Repeat("da-", 26) + "da",
	} {
		if got := Slug(name, "none"); got != want || !IsSlug(got) {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
	for _, text := range []string{"", "Spring", "a--b", "-a", "a_b", "a/b", "é", strings.Repeat("a", MaxSlug+1)} {
		if IsSlug(text) {
			t.Errorf("%q passes for a slug", text)
		}
	}
}
