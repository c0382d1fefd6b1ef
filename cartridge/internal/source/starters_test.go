package source

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/fileset"
)

func TestStarters(t *testing.T) {
	for given, want := range map[string]string{
		"": "[]",
		"Python/bot.py Python/__pycache__/bot.pyc notes.txt": "[python/bot.py]",
		"rust/src/main.rs rust/src/board.rs":                 "[rust/src/board.rs rust/src/main.rs]",
		"rust/src/main.rs rust/Cargo.toml rust/target/bot":   "[rust/Cargo.toml rust/src/main.rs]",
		"cobol/bot.cob":               "is named for its language: python, javascript",
		"c/main.c":                    "has no bot.c",
		"js/bot.js javascript/bot.js": "a second starter in javascript",
	} {
		s, files := &Source{Dir: t.TempDir()}, fileset.Set{}
		for name := range strings.FieldsSeq(given) {
			files[name] = []byte("text")
		}
		lo.Must0(files.Write(filepath.Join(s.Dir, "starters")))
		starters, err := s.Starters()
		got := fmt.Sprint(starters.Names())
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
