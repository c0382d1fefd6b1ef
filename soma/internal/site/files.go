package site

import (
	"slices"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/internal/intake"
	"github.com/rung-ladder/rung/soma/internal/web"
	"github.com/rung-ladder/rung/soma/page"
)

// filesOf returns the files of one input, unread, and an error if there are none.
func filesOf(r *page.Request, input string) ([]intake.File, error) {
	files := slices.DeleteFunc(slices.Clone(web.FilesOf(r.Request)), func(file intake.File) bool { return file.Field != input })
	if len(files) == 0 {
		return nil, refusal.Invalid.New("no_file", "choose a file first")
	}
	return files, nil
}

// A sentFile is one of a form's, in memory.
type sentFile struct {
	Name string
	Data []byte
}

// readFiles is [filesOf] with the files read.
func readFiles(r *page.Request, input string) ([]sentFile, error) {
	sent, err := filesOf(r, input)
	files := make([]sentFile, len(sent))
	for i := 0; i < len(sent) && err == nil; i++ {
		files[i].Name = sent[i].Name
		files[i].Data, err = sent[i].Bytes()
	}
	return files, err
}
