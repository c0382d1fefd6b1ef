package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

var briefTurns = terms.ProgramTerms{TurnFuel: 50 * terms.FuelPerMS, MemoryBytes: 16 << 20, MaxLogBytes: 100}

// converse returns each turn's action, or "!" and the cause of its strike, and each turn's fuel.
func converse(t *testing.T, program *sandbox.Program, given terms.ProgramTerms, views ...string) (answers []string, fuel []int64) {
	t.Helper()
	process := must(program.Start(t.Context(), terms.Terms{Program: given}, 0, nil))
	defer process.Close()
	for _, view := range views {
		action, used, err := process.Ask(t.Context(), []byte(view))
		if strike, ok := errors.AsType[*terms.Strike](err); ok {
			action = []byte("!" + strike.Cause)
		} else if err != nil {
			t.Fatal(err)
		}
		answers, fuel = append(answers, string(action)), append(fuel, used)
	}
	return answers, fuel
}

func TestProgram(t *testing.T) {
	bot := must(newSandbox(t, config.Sandbox{}).LoadProgram(t.Context(), must(botBinary())))
	for views, want := range map[string]string{
		"turn,turn,turn":                         "1,2,3",
		"file":                                   "true 0",
		"sleep 5,turn":                           "rested,2",
		"sleep 75,turn,turn":                     "!fuel,2,3",
		"sleep 125,turn,turn":                    "!fuel,!fuel,2",
		"sleep 999999999999,turn":                "!fuel,!fuel",
		"turn,spin,turn":                         "1,!fuel,!fuel",
		"flood,turn":                             "!action_size,!fuel",
		"silence,turn":                           "!no_action,2",
		"chatter,turn":                           "!extra_output,2",
		"eat,turn":                               "!memory,!memory",
		"exit 3,turn":                            "!exit,!exit",
		"throw oops,turn":                        "!exception,2",
		"die oops,turn":                          "!exception,!exception",
		"call throw oops,call fuel_left,call x":  "!exception,1,-1",
		"left,think 0,think 60,turn":             "5 0,thought,!fuel,4",
		"arguments":                              "[program]",
		"last,turn":                              "bye,!exit",
		"length " + strings.Repeat("x", 200_000): "200000",
	} {
		t.Run(fmt.Sprintf("%.30s", views), func(t *testing.T) {
			got, fuel := converse(t, bot, briefTurns, strings.Split(views, ",")...)
			if strings.Join(got, ",") != want {
				t.Errorf("got %q, want %s", got, want)
			}
			if again, fuelAgain := converse(t, bot, briefTurns, strings.Split(views, ",")...); !slices.Equal(got, again) || !slices.Equal(fuel, fuelAgain) {
				t.Errorf("one run gave %q for %d fuel and another %q for %d", got, fuel, again, fuelAgain)
			}
		})
	}

	t.Run("bank", func(t *testing.T) {
		banked := briefTurns
		banked.BankFuel = 100 * terms.FuelPerMS
		got, fuel := converse(t, bot, banked, "left", "sleep 110", "left", "sleep 100", "left")
		if want := []string{"15 10", "rested", "9 4", "!fuel", "4 0"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if drawn := fuel[1] + fuel[3] - 2*int64(banked.TurnFuel); drawn != int64(banked.BankFuel) {
			t.Errorf("the turns used %d, and so drew %d", fuel, drawn)
		}
	})

	t.Run("files and arguments", func(t *testing.T) {
		files := fileset.Set{"program.wasm": nil, "book.txt": []byte("e4"), "tables/end": []byte("draw")}
		got, _ := converse(t, bot.With(files, "--depth", "3"), briefTurns, "read book.txt", "read ./tables/end", "list *", "write book.txt", "arguments")
		want := []string{"e4 <nil>", "draw <nil>", "[book.txt tables] <nil>", "open book.txt: Read-only file system", "[program --depth 3]"}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		_, plain := converse(t, bot, briefTurns, "file")
		if _, alone := converse(t, bot.With(fileset.Set{"program.wasm": nil}), briefTurns, "file"); !slices.Equal(plain, alone) {
			t.Errorf("with only its own code the program used %d, and else %d", alone, plain)
		}
	})

	t.Run("seed and clock", func(t *testing.T) {
		run := func(seed uint64) []string {
			answers, _ := converse(t, bot, terms.ProgramTerms{Seed: seed}, "random", "clock", "clock")
			return answers
		}
		first, same, other := run(1), run(1), run(2)
		if !slices.Equal(first, same) || first[0] == other[0] || first[1] >= first[2] {
			t.Errorf("seeds 1, 1 and 2 gave %q, %q and %q", first, same, other)
		}
	})

	t.Run("failures to start", func(t *testing.T) {
		for want, terms := range map[string]terms.ProgramTerms{"!fuel": {StartFuel: 1000}, "!memory": {MemoryBytes: 1 << 16}} {
			if got, _ := converse(t, bot, terms, "turn", "turn"); !slices.Equal(got, []string{want, want}) {
				t.Errorf("%+v: got %q, want %s", terms, got, want)
			}
		}
	})

	t.Run("log", func(t *testing.T) {
		process := must(bot.Start(t.Context(), terms.Terms{Program: briefTurns}, 0, nil))
		_, _, err := process.Ask(t.Context(), []byte("log 5000"))
		process.Close()
		if got := string(process.Log()); err != nil || got != strings.Repeat("e", 10)+"\n[the middle of 5000 bytes is left out]\n"+strings.Repeat("e", 50) {
			t.Errorf("got %q, %v", got, err)
		}
	})

	t.Run("a deadline is no strike", func(t *testing.T) {
		process := must(bot.Start(t.Context(), terms.Terms{Program: terms.ProgramTerms{TurnFuel: 1 << 50}}, 0, nil))
		defer process.Close()
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if _, _, err := process.Ask(ctx, []byte("spin")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestProgramRefusals(t *testing.T) {
	command := func(imports ...wasm.Import) []byte {
		m := &wasm.Module{Memory: &wasm.Limits{}, Imports: imports}
		m.Exports = []wasm.Export{{Name: "_start", Index: m.AddFunc(wasm.FuncType{}, nil)}}
		return m.Encode()
	}
	box := newSandbox(t, config.Sandbox{})
	for want, binary := range map[string][]byte{
		"compile: this is a native executable":          []byte("\x7fELF"),
		`link: the module exports no function "_start"`: handMade(nil).Encode(),
		`"runtime.ticks" from "gojs", which is not`:     command(wasm.Import{Module: "gojs", Name: "runtime.ticks"}),
		`"refuel" from "rung:host", which is not`:       command(wasm.Import{Module: "rung:host", Name: "refuel"}),
		"as [] -> []; it is [i32 i32 i32 i32] -> [i32]": command(wasm.Import{Module: "wasi_snapshot_preview1", Name: "fd_read"}),
	} {
		_, err := box.LoadProgram(t.Context(), binary)
		if !refusedAs(err, "PROGRAM_INVALID", want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
