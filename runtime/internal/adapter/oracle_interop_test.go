//go:build interop

package adapter

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// departs recognises the differences that docs/adapters.md lists.
func departs(short, theirError string, ourError error) bool {
	switch {
	case strings.Contains(short, `"bool")`) && (strings.Contains(theirError, "as bool (in operator: tensor)") || strings.Contains(short, "try(")):
		return true // We take 0 and 1 as bool elements everywhere.
	case strings.Contains(short, "sort(null") && strings.Contains(theirError, "operator: sort"):
		return true // We sort a written null like a computed one.
	case strings.Contains(short, "try(throw(") && theirError == "" && ourError == nil:
		return regexp.MustCompile(`try\(throw\(.*"([iufF]\d+|bool)"`).MatchString(short) // A tensor operator's failure has another type.
	}
	// We evaluate an argument that turns out not to be needed.
	return ourError != nil && regexp.MustCompile(`\.(tensor\[1\]|[/%]\[2\])\.`).MatchString(ourError.Error())
}

func TestInteropGeneratedProgramsAgreeWithDatalogic(t *testing.T) {
	shorts := programs(1, 60_000, 40)
	input := strings.ReplaceAll(document, "\n", "") + "\n"
	oracle := exec.CommandContext(t.Context(), testenv.Tool(t, "py/bin/python"), "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = strings.NewReader(input+expand(strings.Join(shorts, "\n"))+"\n"), os.Stderr
	output, err := oracle.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(bytes.NewReader(output))
	values, departures, differences := 0, 0, 0
	for _, short := range shorts {
		var theirs struct {
			Result any
			Error  string
		}
		if err := answers.Decode(&theirs); err != nil {
			t.Fatal(err)
		}
		text, _, err := evaluate(t, expand(short), 1_000_000)
		var ours any
		if err == nil {
			values++
			if err := json.Unmarshal([]byte(text), &ours); err != nil {
				t.Fatal(err)
			}
		}
		switch {
		case reflect.DeepEqual(ours, theirs.Result):
		case departs(short, theirs.Error, err):
			departures++
		default:
			want, _ := json.Marshal(theirs.Result)
			t.Errorf("%s\n\tours:   %s %v\n\ttheirs: %s %s", short, text, err, want, theirs.Error)
			if differences++; differences == 20 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d programs: %d gave values and the rest errors; %d met a known departure", len(shorts), values, departures)
	if values < len(shorts)/2 {
		t.Error("too few programs gave a value")
	}
}
