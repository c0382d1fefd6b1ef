package meter_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// onlooker is a context, which a guest asks at each yield.
type onlooker struct {
	context.Context
	look func()
}

func (o onlooker) Err() error {
	o.look()
	return nil
}

// Until a guest yields, the whole process may have to wait for it.
func TestNoGuestWorksLongWithoutYielding(t *testing.T) {
	// work makes n loads, and counts them at address 8.
	work := func(n int) code {
		return slices.Concat(code{}.I32(0), slices.Repeat(code{}.Op(wasm.I32Load, 0, 0), n),
			code{}.Op(wasm.Drop).I32(8).I32(8).Op(wasm.I32Load, 0, 0).I32(int32(n)).Op(wasm.I32Add).Op(wasm.I32Store, 0, 0))
	}
	const longLeaf, shortLeaf = 1, 2
	lessOne := code{}.Op(wasm.LocalGet, 0).I32(1).Op(wasm.I32Sub)
	loop := func(body code) code {
		return slices.Concat(code{}.Op(wasm.Loop, wasm.Void), body, lessOne).Op(wasm.LocalTee, 0).Op(wasm.BrIf, 0).Op(wasm.End).I32(0)
	}
	descent := func(body code) code {
		return slices.Concat(code{}.Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void), body, lessOne).Op(wasm.Call, 0).Op(wasm.Drop).Op(wasm.End).I32(0)
	}
	calls := func(leaf uint32) code { return slices.Repeat(code{}.Op(wasm.Call, leaf), 400) }

	machine := newMachine(t)
	for name, c := range map[string]struct {
		body   code
		rounds uint32
	}{
		"a loop":                    {loop(work(100)), 20_000},
		"a loop of long leaves":     {loop(calls(longLeaf)), 3},
		"a descent":                 {descent(work(2000)), 1000},
		"a descent of small frames": {descent(work(40)), 50_000},
		"a descent of long leaves":  {descent(calls(longLeaf)), 3},
		"a descent of short leaves": {descent(calls(shortLeaf)), 100},
	} {
		m := runnable(c.body)
		m.AddFunc(wasm.FuncType{}, work(2000))
		m.AddFunc(wasm.FuncType{}, work(50))
		guest := instantiate(t, machine, m, vm.Closely)
		var seen, longest uint32
		look := func() {
			done := binary.LittleEndian.Uint32(guest.Memory()[8:])
			seen, longest = done, max(longest, done-seen)
		}
		guest.Allow(onlooker{t.Context(), look}, time.Time{}, 1<<40)
		_, err := guest.Call("run", c.rounds)
		if look(); err != nil || seen < 2_000_000 || longest > 1<<16 {
			t.Errorf("%s: %d of %d loads were made without a yield; %v", name, longest, seen, err)
		}
	}
}

// Matches that were played before a yield was added must still conform.
func TestWatchingChangesNoFuelAndNoPause(t *testing.T) {
	crashesInDebt := runnable(wasm.Code{}.Op(wasm.Call, 1).Op(wasm.Call, 2).I32(0))
	idle := slices.Repeat(wasm.Code{}.I32(0).Op(wasm.Drop), 100)
	crashesInDebt.AddFunc(wasm.FuncType{}, idle)
	crashesInDebt.AddFunc(wasm.FuncType{}, slices.Concat(idle, wasm.Code{}.I32(-1).Op(wasm.I32Load, 0, 0).Op(wasm.Drop)))
	modules := []*wasm.Module{crashesInDebt}
	for seed := range uint64(30) {
		modules = append(modules, generate(randomBytes(seed), false, encoding(seed%3)))
	}

	machine := newMachine(t)
	history := func(m *wasm.Module, watch vm.Watch) string {
		const turnFuel = 50
		guest, pauses := instantiate(t, machine, m, watch), []int64{}
		guest.Dry = func() error {
			pauses = append(pauses, guest.Used())
			guest.Allow(t.Context(), time.Time{}, turnFuel)
			return nil
		}
		guest.Allow(t.Context(), time.Time{}, turnFuel)
		result, err := guest.Call("run", 5)
		return fmt.Sprint(uint32(result), errors.As(err, new(vm.Trap)), guest.Used(), pauses)
	}
	for i, m := range modules {
		want := history(m, vm.Loosely)
		for _, watch := range []vm.Watch{vm.Closely, vm.Runtime} {
			if got := history(m, watch); got != want {
				t.Errorf("module %d, watch %d: %.200s, want %.200s", i, watch, got, want)
			}
		}
	}
}
