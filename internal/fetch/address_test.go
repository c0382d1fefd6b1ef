package fetch

import (
	"net/http"
	"strings"
	"testing"
)

func TestDownloadByAddress(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/nim.tar.gz" {
			w.WriteHeader(http.StatusNotFound)
		}
		must(w.Write([]byte(engine)))
	})
	f := New(Options{})
	if got := must(f.Download(t.Context(), server.URL+"/nim.tar.gz", "nim")); string(got) != engine {
		t.Errorf("got %q", got)
	}
	if _, err := f.Download(t.Context(), server.URL+"/gone.tar.gz", "gone"); err == nil || !strings.Contains(err.Error(), "/gone.tar.gz answered 404") {
		t.Errorf("got %v", err)
	}
}
