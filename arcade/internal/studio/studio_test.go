//go:build interop

package studio_test

import (
	"os"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropAGameIsWrittenMendedPublishedAndPlayed(t *testing.T) {
	l := arcadetest.Start(t, somatest.Options{NoWorker: true})
	l.User(t, "ada")
	session, err := l.Anonymous.SignIn(t.Context(), "ada", somatest.Password)
	if err != nil {
		t.Fatal(err)
	}
	browsertest.Run(t, "testdata/studio.mjs", map[string]string{"base": l.URL, "token": session.Token, "screenshots": os.Getenv("RUNG_SCREENSHOTS")})
}
