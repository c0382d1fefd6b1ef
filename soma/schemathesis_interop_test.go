//go:build interop

package soma_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// Schemathesis calls every route of the ladder with requests made from
// /openapi.json, sound and not, as an admin and with the ids of a real season.
func TestInteropSchemathesis(t *testing.T) {
	program, c := testenv.Tool(t, "py/bin/schemathesis"), startCourse(t)
	examples, dir := "3", t.TempDir()
	if os.Getenv("RUNG_LONG") != "" {
		examples = "100"
	}
	must(0, os.WriteFile(dir+"/schemathesis.toml", []byte("[parameters]\ngame = 'cycles'\nslug = '"+c.season.Slug+"'\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "run", c.URL+"/openapi.json",
		"--header", "Authorization: Bearer "+c.AdminToken, "--exclude-path-regex", "arcade|^/v1/session$|/close$|^/v1/auth/",
		"--checks", "not_a_server_error,response_schema_conformance,content_type_conformance,status_code_conformance",
		"--phases", "fuzzing", "--max-examples", examples, "--seed", "1", "--no-shrink",
		"--suppress-health-check", "all", "--generation-database", "none", "--no-color")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}
