package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// inProcess returns a function that runs a command, and holds what it prints and what it says to patterns.
func inProcess(t *testing.T) func(command, wantOut, wantSaid string) string {
	return func(command, wantOut, wantSaid string) string {
		t.Helper()
		var out, said bytes.Buffer
		root := rootCommand()
		root.SetArgs(strings.Fields(command))
		root.SetOut(&out)
		root.SetErr(&said)
		if err := root.ExecuteContext(t.Context()); err != nil {
			said.WriteString("error: " + err.Error())
		}
		if !regexp.MustCompile(wantOut).Match(out.Bytes()) || !regexp.MustCompile(wantSaid).Match(said.Bytes()) {
			t.Fatalf("%s printed:\n%s\nand said:\n%s", command, &out, &said)
		}
		return out.String()
	}
}

func TestAClassListFromTheCommandLine(t *testing.T) {
	l := startLadder(t, somatest.Options{Games: []string{"cycles"}, NoWorker: true})
	l.Season(t, "cycles", map[string]any{"visibility": "private"}, client.Shipped{})
	l.User(t, "ann")
	l.User(t, "ben")
	t.Setenv("RUNG_HOME", t.TempDir())
	t.Setenv("RUNG_SERVER", l.URL)
	t.Setenv("RUNG_TOKEN", l.AdminToken)
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("class.csv", []byte("Login;Name;Section;Mark\nann;Zo\xeb;A;1\nben;=Ben;A;2\n"), 0o600))
	rung := inProcess(t)

	const invite = "admin invite cycles/test class.csv --encoding windows-1252 --columns team=Section"
	rung("admin invite cycles/test class.csv", `^$`, `class.csv: .*line 2: the text is not UTF-8`)
	rung(invite+" --dry-run", "\nann-2,,Zoë,A,,A,\n", `(?s)Columns ignored: Mark.*dry run`)
	links := rung(invite, "^\ufeffhandle,participant_id,name,team,invitation_url(?s).*\nben-2,,'=Ben,A,http", `(?s)2 added.*confirm cycles/test ann-2`)
	rung("admin participants confirm cycles/test ben", `^$`, `^$`)
	t.Setenv("RUNG_TOKEN", succeed(l.Anonymous.SignIn(t.Context(), "ann", somatest.Password)).Token)
	rung("join "+regexp.MustCompile(`http[^,]+`).FindString(links), `^ann is now in Test`, `^$`)
	t.Setenv("RUNG_TOKEN", l.AdminToken)
	rung("admin participants cycles/test", `\nann +Zoë +A +true *\nben +=Ben +A +true`, `^$`)
}
