package entry

import (
	"fmt"
	"testing"

	"github.com/rung-ladder/rung/internal/fileset"
)

func TestNamesHoldNoDataForFree(t *testing.T) {
	if size := Model([]byte("graph"), []byte("{}")).Size(); size != 7 {
		t.Errorf("a model of 7 bytes weighs %d", size)
	}
	files := fileset.Set{"bot.py": []byte("pass")}
	for i := range 100 {
		files[fmt.Sprintf("%0200d", i)] = nil
	}
	if size, want := (Entry{Kind: KindPython, Files: files}).Size(), 4+len("bot.py")+100*200-1024; size != want {
		t.Errorf("a bot with 20,000 bytes in the names of empty files weighs %d, want %d", size, want)
	}
}
