// Package manifests holds the presets for seasons.
package manifests

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed seasons/*.toml
var files embed.FS

// Presets lists the names that the key "preset" of a season's file takes.
func Presets() (names []string) {
	entries, _ := files.ReadDir("seasons") // They are embedded.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// Summary says in a line what a preset is for.
func Summary(name string) string {
	text, _ := Preset(name)
	summary, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
	return summary
}

// Preset returns a preset's text.
func Preset(name string) ([]byte, error) {
	text, err := files.ReadFile("seasons/" + strings.ToLower(name) + ".toml")
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q; there are: %s", name, strings.Join(Presets(), ", "))
	}
	return text, nil
}
