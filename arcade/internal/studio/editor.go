package studio

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/internal/editor"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/page"
)

// editorWait is how long a page waits for the editor before it makes do with a text area.
const editorWait = 10 * time.Second

// editorScript serves the code editor, which it bundles when it is first asked for.
type editorScript struct {
	fetcher *fetch.Fetcher
	// making admits one request at a time, and guards script.
	making *semaphore.Weighted
	script []byte
}

func (e *editorScript) get(ctx context.Context) (_ []byte, err error) {
	if err := e.making.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.making.Release(1)
	if e.script == nil {
		e.script, err = editor.Bundle(ctx, e.fetcher)
	}
	return e.script, err
}

func (e *editorScript) serve(r *page.Request) (page.Answer, error) {
	ctx, cancel := context.WithTimeout(r.Context(), editorWait)
	defer cancel()
	script, err := e.get(ctx)
	if err != nil && ctx.Err() != nil {
		err = refusal.Unavailable.New("unavailable", "The server is still trying to fetch it; load this page again in a minute")
	}
	if err != nil {
		return nil, err
	}
	return page.Raw(gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(script)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(script))
	})).ServeHTTP), nil
}
