package storage_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
)

type answer struct {
	status int
	body   string
}

func (a answer) want(t *testing.T, status int, text string) {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, text) {
		t.Errorf("got %d, want %d with %q: %.600s", a.status, status, text, a.body[max(0, strings.Index(a.body, "<main")):])
	}
}

func (l ladder) request(method, path, token, contentType string, body io.Reader) *http.Request {
	r := must(http.NewRequestWithContext(l.t.Context(), method, l.URL+path, body))
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("Authorization", "Bearer "+token)
	return r
}

// send follows no redirect.
func send(r *http.Request) answer {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	return answer{response.StatusCode, string(must(io.ReadAll(response.Body)))}
}

func (l ladder) get(path, token string) answer {
	return send(l.request(http.MethodGet, path, token, "", nil))
}

func (l ladder) post(path, token string, form url.Values) answer {
	return send(l.request(http.MethodPost, path, token, "application/x-www-form-urlencoded", strings.NewReader(form.Encode())))
}

// The two ways to send an entry.
const api, site = "/v1/submissions", "/submit"

// upload returns a request that sends a program of ada's one of the two ways.
func (l ladder) upload(path, model string, files client.Files) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(0, form.WriteField("game", game))
	must(0, form.WriteField("model", model))
	must(must(form.CreateFormFile(map[string]string{api: "program", site: "files"}[path], "bot.wasm")).Write(files.Program))
	must(0, form.Close())
	return l.request(http.MethodPost, path, l.token, form.FormDataContentType(), &body)
}
