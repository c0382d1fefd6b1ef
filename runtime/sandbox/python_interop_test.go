//go:build interop

package sandbox_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
)

func TestInteropPythonAnswersAsNativePythonDoes(t *testing.T) {
	native := exec.CommandContext(t.Context(), testenv.Tool(t, "py/bin/python"), "testdata/python/ordinary.py")
	native.Stderr = t.Output()
	want := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(must(native.Output())), "\r", "")), "\n")

	bot := pythonFile(t, "ordinary.py")
	var samples []string
	listed, _ := converse(t, bot, terms.ProgramTerms{}, "null")
	if err := json.Unmarshal([]byte(listed[0]), &samples); err != nil || len(samples) != len(want) {
		t.Fatalf("the sandbox lists %s, and native Python gave %d answers", listed[0], len(want))
	}
	got, _ := converse(t, bot, terms.ProgramTerms{}, quoted(samples...)...)
	for i, sample := range samples {
		if got[i] != want[i] {
			t.Errorf("%s: the sandbox gave\n%s\nand native Python\n%s", sample, got[i], want[i])
		}
	}
}
