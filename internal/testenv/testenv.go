// Package testenv finds what tests need from outside their own package: the
// checkout, outside data and the tools that `make interop` installs.
package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Root returns the path of elem under the top of the checkout.
func Root(t testing.TB, elem ...string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(dir, "go.mod")) {
		if dir == filepath.Dir(dir) {
			t.Fatal("the working directory is outside the checkout")
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, filepath.Join(elem...))
}

// Data returns the path of elem under $RUNG_TESTDATA, by default ../shared/data.
// If it is missing the test is skipped.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("RUNG_TESTDATA")
	dir = cmp.Or(dir, filepath.Join("..", "shared", "data"))
	if !filepath.IsAbs(dir) {
		dir = Root(t, dir)
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	if !exists(path) {
		Skip(t, path+" is missing; set RUNG_TESTDATA to the folder of outside test data")
	}
	return path
}

// Tool returns the path of elem under .tools, such as "py/bin/python".
// If it is missing the test is skipped.
func Tool(t testing.TB, elem string) string {
	t.Helper()
	path := Root(t, ".tools", elem)
	if !exists(path) {
		Skip(t, path+" is missing; run `make interop-tools`")
	}
	return path
}

// Skip skips the test, or fails it under CI=true, where everything must run.
func Skip(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
