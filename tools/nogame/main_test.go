package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"host/a.go", "package a\nvar game = \"tb.bees.step\"", `host/a.go:2: "bees" is a game`},
		{"host/a.go", "func playBees() {}", `"bees" is a game`},
		{"host/a.go", "type view struct { N int `json:\"pollen,omitempty\"` }", `"pollen" is a field of the views of bees`},
		{"host/a.go", `var path = "pollen.rle"`, `"pollen" is a field`},
		{"host/a.js", "draw(view.pollen)", `"pollen" is a field`},
		{"host/a.sql", "SELECT 1 WHERE game = 'bees'", `"bees" is a game`},
		{"host/a.go", "// bees\nvar c = Command{Example: \"play \" + \"bees\"}; var frisbees, key = 1, \"to_move\"", ""},
		{"host/a.go", "func f() {\nc.Example = \"bees\"\nc.Use = \"pollen\"\n}", `host/a.go:3: "pollen"`},
		{"host/a_test.go", `var game = "bees"`, ""},
		{"tools/a.go", `var game = "bees"`, ""},
	} {
		findings, err := check(fstest.MapFS{
			"cartridge/games/bees/schemas/view.json": {Data: []byte(`{"properties":{"pollen":{},"to_move":{}}}`)},
			c.name:                                   {Data: []byte(c.source)},
		})
		if got := strings.Join(findings, "\n"); err != nil || !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
			t.Errorf("%s: got %q, %v; want %q", c.source, got, err, c.want)
		}
	}
}
