package site

import "github.com/rung-ladder/rung/soma/page"

// A sentFile is one of a form's, in memory.
type sentFile struct {
	Name string
	Data []byte
}

// readFiles is [page.Request.Sent] with the files read.
func readFiles(r *page.Request, input string) ([]sentFile, error) {
	sent, err := r.Sent(input)
	files := make([]sentFile, len(sent))
	for i := 0; i < len(sent) && err == nil; i++ {
		files[i].Name = sent[i].Name
		files[i].Data, err = sent[i].Bytes()
	}
	return files, err
}
