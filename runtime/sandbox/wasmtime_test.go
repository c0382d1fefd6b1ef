//go:build wasmtime

package sandbox_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// With the tag, every test in this package runs on wasmtime.
const engineUnderTest = "wasmtime"

func TestEnginesCountAlike(t *testing.T) {
	type outcome struct {
		output, failure string
		usage           sandbox.Usage
	}
	run := func(engine string) (outcomes []outcome) {
		config := config.Sandbox{Engine: engine, Limits: config.Limits{FuelBackstop: 500_000_000}}
		c := loadPlugin(t, config)
		call := func(function string, n int) {
			output, usage, err := c.Measure(t.Context(), function, []byte(strconv.Itoa(n)))
			o := outcome{output: string(output), usage: usage}
			if err != nil {
				o.failure = err.Error()
			}
			outcomes = append(outcomes, o)
		}
		for seed := range 10 {
			call("work", seed)
		}
		for _, function := range []string{"nan", "loop", "allocate", "panic", "wild", "fault"} {
			call(function, 70)
		}

		bot := must(newSandbox(t, config).LoadProgram(t.Context(), must(botBinary())))
		answers, fuel := converse(t, bot, briefTurns, "random", "clock", "sleep 75", "turn", "eat")
		for i, answer := range answers {
			outcomes = append(outcomes, outcome{output: answer, usage: sandbox.Usage{Fuel: fuel[i]}})
		}
		return outcomes
	}
	if got, want := run("wasmtime"), run("wazero"); !slices.Equal(got, want) {
		t.Errorf("wasmtime gave\n%+v\nand wazero\n%+v", got, want)
	}
}
