package sandbox_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func start(t *testing.T, binary []byte, given terms.ProgramTerms, watch *guard.Guard) *sandbox.Process {
	t.Helper()
	process := must(must(newSandbox(t, config.Sandbox{}).LoadProgram(t.Context(), binary)).Start(t.Context(), terms.Terms{Program: given}, 0, watch))
	t.Cleanup(func() { process.Close() })
	return process
}

// hasty returns a guard with a tenth of the usual limits, which keeps a test short.
func hasty() *guard.Guard { return guard.New(0, func() float64 { return 0.1 }) }

func TestAStallerIsRuledTooSlow(t *testing.T) {
	for name, binary := range stallers() {
		t.Run(name, func(t *testing.T) {
			process := start(t, binary, terms.ProgramTerms{TurnFuel: 20 * terms.FuelPerMS}, hasty())
			var err error
			for range 5 { // On a machine with fast memory it first runs out of fuel.
				_, _, err = process.Ask(t.Context(), nil)
			}
			if !errors.Is(err, guard.TooSlow) || !errors.Is(process.Ruling(), guard.TooSlow) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestStallingAtTheStartIsRuledToo(t *testing.T) {
	binary := command(slices.Concat(layChain, times(1<<30, onLocal(follow(24)))), nil)
	process := start(t, binary, terms.ProgramTerms{StartFuel: 50 * terms.FuelPerMS}, hasty())
	if _, _, err := process.Ask(t.Context(), nil); !errors.Is(err, guard.TooSlow) {
		t.Errorf("got %v", err)
	}
}

func TestAProgramThatUsesAllItsFuelIsOnlyStruck(t *testing.T) {
	process := start(t, command(nil, forever), terms.ProgramTerms{TurnFuel: 20 * terms.FuelPerMS}, guard.New(64<<20, guard.Slowness))
	for range 10 {
		_, _, err := process.Ask(t.Context(), nil)
		if strike, ok := errors.AsType[*terms.Strike](err); !ok || strike.Cause != "fuel" {
			t.Fatalf("got %v", err)
		}
	}
}

// spiller recurses with frames that take the engine some 60 times their nominal size.
func spiller() []byte {
	const values, v128Load, v128Store = 500, 0xfd00, 0xfd0b
	var loads wasm.Code
	for i := range uint32(values) { // Each from another place, or a compiler would keep only one.
		loads = loads.I32(int32(1<<16+16*i)).I32(64).Op(v128Load, 0, 16*i)
	}
	call, stores := wasm.Code{}.Op(wasm.Call, firstHelper), slices.Repeat(wasm.Code{}.Op(v128Store, 0, 0), values)
	return command(nil, call, helper{signature: ":", body: slices.Concat(loads, call, stores)})
}

func TestTheEnginesOwnStackIsNoStrike(t *testing.T) {
	_, _, err := start(t, spiller(), terms.ProgramTerms{}, nil).Ask(t.Context(), nil)
	if err == nil || errors.As(err, new(*terms.Strike)) || errors.As(err, new(guard.Ruling)) {
		t.Errorf("with no guard, got %v", err)
	}
	// Only wazero has room for ten times the allowance.
	_, _, err = start(t, spiller(), terms.ProgramTerms{}, guard.New(0, guard.Slowness)).Ask(t.Context(), nil)
	if errors.As(err, new(*terms.Strike)) || errors.Is(err, guard.TooDeep) != (engineUnderTest != "wasmtime") {
		t.Errorf("with a guard, got %v", err)
	}
}
