package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEntryIsNamedAlikeInEachForm(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{
		"scout/bot.py":                "scout",
		"scout/Main.ts":               "scout",
		"scout/entry.zip":             "scout",
		"scout/model.onnx":            "scout",
		"scout/v2.py":                 "v2",
		"scout/bot.wasm":              "bot",
		"scout.v2/":                   "scout.v2",
		"Downloads/bot.py":            "bot",
		"Downloads/scout (2).zip":     "scout",
		"Downloads/scout.v2.TAR.GZ":   "scout.v2",
		"Downloads/forager/main.cpp":  "forager",
		"Downloads/forager/north.cpp": "north",
	} {
		dir, file := filepath.Split(path)
		check(t, os.MkdirAll(dir, 0o700))
		if file != "" {
			check(t, os.WriteFile(path, nil, 0o600))
		}
		if got := entryName(path); got != want {
			t.Errorf("%s is named %q, want %q", path, got, want)
		}
	}
}
