//go:build interop

package site_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropAnUploadWaitsForABusyServer(t *testing.T) {
	l := somatest.Start(t, somatest.Options{Games: []string{"cycles"}, NoWorker: true})
	l.Season(t, "cycles", nil, client.Shipped{})
	session := check(l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: "ada", Password: somatest.Password}}))(t)
	browsertest.Run(t, "testdata/busy.mjs", map[string]any{
		"base": l.URL, "cookie": client.SessionCookie, "token": session.Token, "program": bottest.Bot{Answer: `["N"]`}.Wasm(),
	})
}
