package meter_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// idle is code that costs an even amount of fuel and does nothing.
func idle(fuel int) code { return slices.Repeat(code{}.I32(0).Op(wasm.Drop), fuel/2) }

func TestBranchesThatMeetPayForTheDearerUnlessItIsLong(t *testing.T) {
	machine := newMachine(t)
	const around = 3 // the condition, the if and the result
	for _, c := range []struct {
		first, second int
		condition     int32
		want          int64
	}{
		{first: 10, second: 4, condition: 1, want: around + 10},
		{first: 10, second: 4, condition: 0, want: around + 10},
		{first: 4, second: 10, condition: 1, want: around + 10},
		{first: 60, second: 4, condition: 0, want: around + 60},
		// With 64 owed the first arm pays for itself, and then shares the second's debt of 2+4.
		{first: 62, second: 4, condition: 0, want: around + 4},
		{first: 62, second: 4, condition: 1, want: around + 62 + 6},
	} {
		body := slices.Concat(code{}.I32(c.condition).Op(wasm.If, wasm.Void), idle(c.first).Op(wasm.Else), idle(c.second).Op(wasm.End)).I32(0)
		if got := fuelOf(t, machine, runnable(body)); got != c.want {
			t.Errorf("%+v: it costs %d", c, got)
		}
	}
}

func TestAnEarlyReturnAlsoPaysForTheFunctionsLastStretch(t *testing.T) {
	body := slices.Concat(idle(100).Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void).I32(0).Op(wasm.Return).Op(wasm.End), idle(1000)).I32(0)
	// Nothing is settled where the paths meet at a function's end, so only mostUnchecked bounds this.
	const taken, skipped = 104, 102 + 1001
	if got := fuelOf(t, newMachine(t), runnable(body)); got != taken+skipped {
		t.Errorf("it costs %d", got)
	}
}

func TestFuelFollowsThePathTaken(t *testing.T) {
	// Nine instructions a round, and a thousand more in an arm that never runs.
	body := wasm.Code{}.I32(1000).Op(wasm.LocalSet, 0).Op(wasm.Loop, wasm.Void).I32(0).Op(wasm.If, wasm.Void)
	body = append(body, slices.Repeat(wasm.Code{}.I32(0).Op(wasm.Drop), 500)...).Op(wasm.End).
		I32(0).Op(wasm.Drop).Op(wasm.LocalGet, 0).I32(1).Op(wasm.I32Sub).Op(wasm.LocalTee, 0).Op(wasm.BrIf, 0).Op(wasm.End).I32(0)
	guest, _, err := runMetered(t, newMachine(t), runnable(body).Encode())
	if want := int64(2 + 1000*9 + 1); err != nil || guest.Used() != want {
		t.Errorf("used %d fuel, %v; want %d", guest.Used(), err, want)
	}
}

func TestEveryFormOfEndlessLoopRunsDry(t *testing.T) {
	const takesAnI32 = 0 // the type of run itself
	for name, body := range map[string]wasm.Code{
		"br":           wasm.Code{}.Op(wasm.Loop, wasm.Void).Op(wasm.Br, 0).Op(wasm.End).I32(0),
		"br_if":        wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(1).Op(wasm.BrIf, 0).Op(wasm.End).I32(0),
		"br_table":     wasm.Code{}.Op(wasm.Loop, wasm.Void).I32(1).BrTable([]uint32{0}).Op(wasm.End).I32(0),
		"from a block": wasm.Code{}.Op(wasm.Loop, uint32(wasm.I32)).I32(7).Op(wasm.Block, wasm.Void).I32(1).Op(wasm.BrIf, 1).Op(wasm.End).Op(wasm.End),
		"with a value": wasm.Code{}.I32(7).Op(wasm.Loop, takesAnI32).I32(1).Op(wasm.BrIf, 0).Op(wasm.End),
	} {
		if _, _, err := runMetered(t, newMachine(t), runnable(body).Encode()); !errors.Is(err, vm.ErrFuel) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStraightCodeIsStoppedBeforeItsEnd(t *testing.T) {
	guest := instantiate(t, newMachine(t), runnable(idle(100_000).I32(0)), vm.Loosely)
	guest.Allow(t.Context(), time.Time{}, 10)
	if _, err := guest.Call("run", 0); !errors.Is(err, vm.ErrFuel) || guest.Used() != 4096 {
		t.Errorf("%v, after %d fuel", err, guest.Used())
	}
}

func TestTheStackHoldsAnExactNumberOfFrames(t *testing.T) {
	// run(n) calls run(n-1), in eleven instructions with its last end.
	descent := code{}.Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void).
		Op(wasm.LocalGet, 0).I32(1).Op(wasm.I32Sub).Op(wasm.Call, 0).Op(wasm.Drop).Op(wasm.End).I32(0).Op(wasm.Return)
	const frames = 100
	machine := newMachine(t)
	for _, locals := range []int{0, 20} {
		m := runnable(slices.Clone(descent), slices.Repeat([]wasm.ValueType{wasm.I64}, locals)...)
		compiled := must(machine.Compile(t.Context(), must(wasm.Decode(m.Encode())), vm.Loosely))
		guest := must(compiled.Instantiate(wasm.PageBytes, frames*(64+8*(1+locals)+11/8)))
		t.Cleanup(guest.Close)
		guest.Allow(t.Context(), time.Time{}, 1<<20)
		for range 2 { // Returning gives every frame back.
			if _, err := guest.Call("run", frames-1); err != nil {
				t.Errorf("with %d locals, a full stack: %v", locals, err)
			}
		}
		if _, err := guest.Call("run", frames); !errors.Is(err, vm.ErrStack) {
			t.Errorf("with %d locals, one frame more: %v", locals, err)
		}
	}
}
