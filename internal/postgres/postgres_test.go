package postgres

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The archives' checksums are fixed, so a mirror here can only serve a wrong one.
func TestADownloadIsAskedOfTheMirrorAndHeldToItsChecksum(t *testing.T) {
	asked := make(chan string, 10)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		_, _ = w.Write([]byte("not Postgres"))
	}))
	defer mirror.Close()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())

	c := &cluster{Config: Config{Mirror: mirror.URL + "/pg"}}
	_, err := c.download(t.Context(), "16")
	if err == nil || len(asked) == 0 {
		t.Fatalf("%d requests, then %v", len(asked), err)
	}
	if path := <-asked; !strings.HasPrefix(path, "/pg/16.") || !strings.HasSuffix(path, ".tar.gz") || !strings.Contains(err.Error(), "SHA-256 mismatch") {
		t.Errorf("asked for %s, then %v", path, err)
	}
}

func TestDataOfAnotherMajorVersionIsNeverReset(t *testing.T) {
	c := &cluster{Config: Config{Dir: t.TempDir()}}
	version := filepath.Join(c.dataPath(), "PG_VERSION")
	if err := os.MkdirAll(c.dataPath(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(version, []byte("8\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := c.findPrograms(t.Context()); err == nil || !strings.Contains(err.Error(), "was made by Postgres 8") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(version); err != nil {
		t.Error(err)
	}
}
