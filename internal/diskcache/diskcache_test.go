package diskcache

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestTrimKeepsTheNewestThatFit(t *testing.T) {
	const mib = 1 << 20
	for maxBytes, want := range map[int64][]string{
		0:                  {"newest"},
		2*mib + leastBytes: {"middle", "newest", "tiny"},
		2 * mib:            {"newest", "tiny"},
		9 * mib:            {"middle", "newest", "oldest", "tiny"},
	} {
		dirs := []string{t.TempDir(), t.TempDir()}
		sizes := map[string]int{"newest": mib, "tiny": 1, "middle": mib, "oldest": mib}
		for age, name := range []string{"newest", "tiny", "middle", "oldest"} {
			path := filepath.Join(dirs[age%2], name)
			if err := os.WriteFile(path, make([]byte, sizes[name]), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
		Trim(maxBytes, append(dirs, filepath.Join(dirs[0], "missing"))...)
		var left []string
		for _, file := range list(dirs) {
			left = append(left, file.Name())
		}
		if slices.Sort(left); !slices.Equal(left, want) {
			t.Errorf("%d bytes leave %v, want %v", maxBytes, left, want)
		}
	}
}
