// Package promise holds what users' programs rely on to the records in
// manifests/promises, which may only grow.
package promise

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// Recording reports whether `make promises` is running.
func Recording() bool { return os.Getenv("RUNG_PROMISE") == "1" }

// Keep fails the test if a line of the record is not among facts, or a fact is
// not in the record. While recording, it adds the new facts instead.
func Keep(t testing.TB, record string, facts []string) {
	t.Helper()
	path := testenv.Root(t, "manifests", "promises", record)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range without(promised, facts) {
		t.Errorf("%s promises what is gone: %s", record, line)
	}
	added := without(facts, promised)
	if !Recording() {
		for _, line := range added {
			t.Errorf("%s lacks this; `make promises` records it for good: %s", record, line)
		}
		return
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
	if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}
