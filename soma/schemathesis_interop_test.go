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
		// Left out are the routes that would revoke its token, close its season or lead to a provider.
		"--header", "Authorization: Bearer "+c.AdminToken, "--exclude-path-regex", "arcade|^/v1/session$|^/v1/tokens/|/close$|^/v1/auth/",
		"--checks", "not_a_server_error,response_schema_conformance,content_type_conformance,status_code_conformance",
		"--phases", "fuzzing", "--max-examples", examples, "--seed", "1", "--no-shrink",
		"--suppress-health-check", "all", "--generation-database", "none", "--no-color")
	must(0, os.WriteFile(dir+"/hooks.py", []byte("import schemathesis\nschemathesis.serializer.alias('application/gzip', 'application/octet-stream')\n"), 0o600))
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "SCHEMATHESIS_HOOKS=hooks", "PYTHONPATH="+dir)
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Admin.Me(t.Context()); err != nil {
		t.Errorf("it lost its token, and so met only refusals: %v", err)
	}
}
