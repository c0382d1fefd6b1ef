package ladderapi

import (
	"bytes"
	"context"
	"io"
	"mime"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/klauspost/compress/gzip"

	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// A storedFile is an answer that is sent from the database a part at a time.
type storedFile struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Size        int64  `header:"Content-Length"`
	Body        func(huma.Context)
}

func (r *Routes) download(ctx context.Context, digest, mediaType, name string) (*storedFile, error) {
	body, err := r.seasons.Blobs.Open(ctx, digest)
	if err != nil {
		return nil, store.OrUnknown(err, "file")
	}
	return &storedFile{mediaType, attachment(name), body.Size, web.Stream(body)}, nil
}

// Encodings is embedded in the input of a route that holds its answer gzipped.
type Encodings struct {
	Accepted string `header:"Accept-Encoding" hidden:"true"`
}

func (e Encodings) acceptsGzip() bool {
	for coding := range strings.SplitSeq(strings.ReplaceAll(e.Accepted, " ", ""), ",") {
		if name, weight, _ := strings.Cut(coding, ";q="); name == "gzip" && (weight == "" || strings.Trim(weight, "0.") != "") {
			return true
		}
	}
	return false
}

type zipped struct {
	Type     string `header:"Content-Type"`
	Encoding string `header:"Content-Encoding"`
	Vary     string `header:"Vary"`
	Body     func(huma.Context)
}

func (e Encodings) answer(body io.Reader) (*zipped, error) {
	out := &zipped{Type: "application/json", Vary: "Accept-Encoding"}
	if e.acceptsGzip() {
		out.Encoding, out.Body = "gzip", web.Stream(body)
		return out, nil
	}
	zip, err := gzip.NewReader(body)
	out.Body = web.Stream(io.LimitReader(zip, maxUnzipped))
	return out, err
}

// maxUnzipped is above the largest replay and the largest answer of frames.
const maxUnzipped = 128 << 20

func gunzip(body []byte) ([]byte, error) {
	zip, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(zip, maxUnzipped))
}

// A file is an answer that is not JSON of ours.
type file struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func attachment(name string) string {
	return mime.FormatMediaType("attachment", map[string]string{"filename": name})
}

// spreadsheet answers with rows as a CSV file.
func spreadsheet(name string, rows [][]any) (*file, error) {
	return &file{"text/csv; charset=utf-8", attachment(name), sheet.CSV(rows)}, nil
}

func blankIfZero(n int) any {
	if n == 0 {
		return ""
	}
	return n
}
