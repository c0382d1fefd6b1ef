package sandbox_test

import (
	"bytes"
	"os"
	"strconv"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// The guest's work grows its stack, collects garbage, switches goroutines and
// recovers from panics, all of which resume functions in the middle.
func TestRewrittenAgreesWithPlain(t *testing.T) {
	box := newSandbox(t, config.Sandbox{})
	plain := must(box.Load(t.Context(), "plain", must(pack.PlainComponent(t.Context(), must(pluginModule())))))
	rewritten := must(box.Load(t.Context(), "rewritten", must(pluginBinary())))
	plainReused, rewrittenReused := plain.Instance(), rewritten.Instance()
	defer plainReused.Close()
	defer rewrittenReused.Close()

	seeds := 40
	if os.Getenv("RUNG_LONG") != "" {
		seeds = 2000
	}
	var plainFuel, rewrittenFuel int64
	for seed := range seeds {
		input := []byte(strconv.Itoa(seed))
		want, before, err := plain.Measure(t.Context(), "work", input)
		if err != nil {
			t.Fatal(err)
		}
		got, after, err := rewritten.Measure(t.Context(), "work", input)
		if err != nil || !bytes.Equal(got, want) || after.MemoryBytes != before.MemoryBytes {
			t.Fatalf("seed %d: got %s in %d bytes, %v; want %s in %d", seed, got, after.MemoryBytes, err, want, before.MemoryBytes)
		}
		plainFuel, rewrittenFuel = plainFuel+before.Fuel, rewrittenFuel+after.Fuel

		for _, reused := range []*sandbox.Instance{plainReused, rewrittenReused} {
			if got, err := reused.Call(t.Context(), "work", input); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("seed %d on a used instance: got %s, %v; want %s", seed, got, err, want)
			}
		}
	}
	if rewrittenFuel >= plainFuel {
		t.Errorf("the rewritten guest used %d fuel and the plain one %d", rewrittenFuel, plainFuel)
	}
}
