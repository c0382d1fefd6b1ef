//go:build interop

package studio_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropAGameIsWrittenMendedPublishedAndPlayed(t *testing.T) {
	write(t, "testdata/studio.mjs", testenv.Fetcher())
}

func TestInteropWithNoNetworkATextAreaEdits(t *testing.T) {
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	offline := fetch.New(fetch.Options{Dir: t.TempDir(), Environ: []string{"npm_config_registry=" + registry.URL}})
	engine, err := testenv.Fetcher().Get(t.Context(), fetch.QuickJS)
	if err := errors.Join(err, offline.Add(fetch.QuickJS, engine)); err != nil {
		t.Fatal(err)
	}
	write(t, "testdata/offline.mjs", offline)
}

func write(t *testing.T, script string, fetcher *fetch.Fetcher) {
	l := arcadetest.Start(t, somatest.Options{NoWorker: true, Fetcher: fetcher})
	l.User(t, "ada")
	session, err := l.Anonymous.SignIn(t.Context(), "ada", somatest.Password)
	if err != nil {
		t.Fatal(err)
	}
	browsertest.Run(t, script, map[string]string{"base": l.URL, "token": session.Token, "screenshots": os.Getenv("RUNG_SCREENSHOTS")})
}
