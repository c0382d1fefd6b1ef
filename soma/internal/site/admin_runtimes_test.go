package site_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/testenv"
)

func (w *world) testRuntimes(t *testing.T) {
	w.Worker(t, "checker")
	const customSection = "\x00\x02\x01x"
	file := string(check(testenv.Fetcher().Get(t.Context(), fetch.QuickJS))(t)) + customSection
	build, season := digest.Of([]byte(file)), "/admin/seasons/"+w.season.String()
	w.post(t, "ada", "/admin/runtimes", "build=ours.wasm", file).want(t, 403)
	w.post(t, "root", "/admin/runtimes", "build=notes.txt", "x").want(t, 422, "notes.txt is neither")
	w.post(t, "root", "/admin/runtimes", "build=<b>ours.WASM", file).want(t, 303)
	check(w.Admin.AwaitRuntime(t.Context(), build, nil))(t)
	w.get(t, "root", "/admin/runtimes").want(t, 200, "<b>ours.WASM", "wasi-python", build+"/remove")
	w.get(t, "root", season+"/remedies").want(t, 200, `value="`+build)
	w.post(t, "root", season+"/runtime", "build", build).want(t, 303)
	w.get(t, "root", season+"/audit").want(t, 200, "javascript")
	w.post(t, "root", "/admin/runtimes/"+build+"/remove").want(t, 409, "season uses that build")
}
