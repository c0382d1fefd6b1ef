package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(testenv.Watched{M: m}, map[string]func(){"rung": main})
}

// TestScripts runs testdata/script. In a script $ROOT is the checkout,
// $CACHE is the suite's cache,
// `needs-data` sets $DATA to the outside test data, `exits N rung ...` runs a
// command that must end with status N, and `bot FILE ACTION` writes a program
// that always gives that action.
func TestScripts(t *testing.T) {
	home := t.TempDir() // shared, so that each cartridge is compiled once
	goEnv := map[string]string{}
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		goEnv[name] = string(value[:len(value)-1])
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", testenv.Root(t))
			env.Setenv("RUNG_HOME", home)
			env.Setenv("CACHE", testenv.Home())
			for name, value := range goEnv {
				env.Setenv(name, value)
			}
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"bot": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), bottest.Bot{Answer: args[1]}.Wasm(), 0o600))
			},
			"needs-data": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Setenv("DATA", testenv.Data(ts.Value("t").(testing.TB)))
			},
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
