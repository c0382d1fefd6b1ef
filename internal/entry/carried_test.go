package entry

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/fileset"
)

// emptyModule has a custom section of another name.
const emptyModule = wasmHeader + "\x00\x05\x04name"

func TestOneFileGivesTheSameEntryAgain(t *testing.T) {
	for _, others := range []fileset.Set{{}, {"source/bot.c": []byte("alone in a folder")}, {"book.txt": {1}, "source/bot.py": {2}}} {
		others[ProgramFile] = []byte(emptyModule)
		want := Entry{KindProgram, others}
		file := lo.Must(want.OneFile())
		if got, err := FromFile("forager.wasm", file); err != nil || !reflect.DeepEqual(got, want) || !bytes.HasPrefix(file, want.Wasm()) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestFileBesideTheCodeWinsOverACarriedOne(t *testing.T) {
	file := lo.Must(Entry{KindProgram, fileset.Set{ProgramFile: []byte(emptyModule), "book.txt": []byte("old")}}.OneFile())
	if got, err := Of(fileset.Set{"bot.wasm": file, "book.txt": []byte("new")}); err != nil || string(got.Files["book.txt"]) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadCarriedFilesAreRefused(t *testing.T) {
	carrying := func(code []byte, name string) []byte {
		return lo.Must(Entry{KindProgram, fileset.Set{ProgramFile: code, name: []byte("text")}}.OneFile())
	}
	for want, file := range map[string][]byte{
		"twice":          carrying(carrying([]byte(emptyModule), "a"), "b"),
		"../up":          carrying([]byte(emptyModule), "../up"),
		"cannot be read": []byte(wasmHeader + "\x00\x0f" + carriedName + "junk"),
	} {
		if _, err := FromFile("bot.wasm", file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCutModuleCarriesNothing(t *testing.T) {
	file := lo.Must(Entry{KindProgram, fileset.Set{ProgramFile: []byte(emptyModule), "a": nil}}.OneFile())
	for end := range file {
		if code, _, carries := cutCarried(file[:end]); carries || len(code) != end {
			t.Fatalf("the first %d bytes carry files", end)
		}
	}
}
