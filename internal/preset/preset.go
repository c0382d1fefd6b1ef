// Package preset has the seasons that a season's file can start from.
package preset

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/rung-ladder/rung/manifests"
)

// Names lists the names that the key "preset" takes.
func Names() (names []string) {
	entries, _ := fs.ReadDir(manifests.Seasons(), ".") // They are embedded.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// Summary says in a line what a preset is for.
func Summary(name string) string {
	text, _ := Text(name)
	summary, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
	return summary
}

// Text returns a preset's text.
func Text(name string) ([]byte, error) {
	text, err := fs.ReadFile(manifests.Seasons(), strings.ToLower(name)+".toml")
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q; there are: %s", name, strings.Join(Names(), ", "))
	}
	return text, nil
}
