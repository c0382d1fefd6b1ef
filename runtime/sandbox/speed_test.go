//go:build linux || darwin

package sandbox_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/pack"
)

// yielding is a context that tells when a guest asks it, as it does at each yield.
type yielding struct {
	context.Context
	tell func()
}

func (y yielding) Err() error {
	y.tell()
	return y.Context.Err()
}

// BenchmarkCollectingBesideAStaller times a collection, which has to stop every
// goroutine, while a program misses the cache. Any request may wait for one.
func BenchmarkCollectingBesideAStaller(b *testing.B) {
	for name, binary := range stallers() {
		b.Run(name, func(b *testing.B) {
			program := must(newSandbox(b, config.Sandbox{}).LoadProgram(b.Context(), binary))
			process := must(program.Start(b.Context(), terms.Terms{Program: terms.ProgramTerms{TurnFuel: 1 << 50}}, 0, nil))
			defer process.Close()
			ctx, stop := context.WithCancel(b.Context())
			var playing sync.WaitGroup
			defer playing.Wait()
			defer stop()
			running := make(chan struct{})
			playing.Go(func() { _, _, _ = process.Ask(yielding{ctx, sync.OnceFunc(func() { close(running) })}, nil) })
			<-running
			for b.Loop() {
				runtime.GC()
			}
		})
	}
}

// BenchmarkWorstFuel runs chains of the slowest instructions, and reports their
// best time as a multiple of the time that their fuel stands for.
func BenchmarkWorstFuel(b *testing.B) {
	const (
		i32RemU, i64DivS, f32Sqrt, f64Ceil, f64Sqrt, f64Mul, f64Div, f64Min = 0x70, 0x7f, 0x91, 0x9b, 0x9f, 0xa2, 0xa3, 0xa4
		f64x2Sqrt, f64x2Div, v128Load, v128Store                            = 0xfdef, 0xfdf3, 0xfd00, 0xfd0b
		i64Load, f32Load, f64Load, f32Store, f64Store                       = 0x29, 0x2a, 0x2b, 0x38, 0x39
	)
	type code = wasm.Code
	f64 := func(x float64) code { return code{}.Const(wasm.F64, math.Float64bits(x)) }
	// chain loads a value that has these bits, and stores it after fifty steps.
	chain := func(bits uint64, load, store wasm.Opcode, step code) code {
		fill := code{}.I32(64).I64(int64(bits)).Op(wasm.I64Store, 0, 0).I32(72).I64(int64(bits)).Op(wasm.I64Store, 0, 0)
		return slices.Concat(fill, code{}.I32(64).I32(64).Op(load, 0, 0), slices.Repeat(step, 50)).Op(store, 0, 0)
	}
	third := math.Float64bits(1. / 3)
	call := code{}.Op(wasm.Call, firstHelper)
	helpers := []helper{
		{signature: "i:i", body: code{}.Op(wasm.LocalGet, 0).Op(wasm.Call, firstHelper+1).Op(wasm.Call, firstHelper+1)},
		{signature: "i:i", body: code{}.Op(wasm.LocalGet, 0).I32(3).Op(wasm.I32Mul)},
	}
	for _, c := range []struct {
		name string
		body code
	}{
		{"plain arithmetic", onLocal(code{}.I32(31).Op(wasm.I32Mul).Op(wasm.LocalGet, 0).Op(wasm.I32Add))},
		{"small calls", onLocal(call)},
		{"i32.rem_u", chain(1<<31, wasm.I32Load, wasm.I32Store, code{}.I32(-1).Op(i32RemU))},
		{"i64.div_s", chain(1<<62, i64Load, wasm.I64Store, code{}.I64(1).Op(i64DivS))},
		{"f32.sqrt", chain(third, f32Load, f32Store, code{}.Op(f32Sqrt))},
		{"f64.sqrt", chain(third, f64Load, f64Store, code{}.Op(f64Sqrt))},
		{"f64x2.sqrt", chain(third, v128Load, v128Store, code{}.Op(f64x2Sqrt))},
		{"f64.div", chain(third, f64Load, f64Store, f64(1.1).Op(f64Div))},
		{"f64x2.div", chain(third, v128Load, v128Store, code{}.I32(64).Op(v128Load, 0, 0).Op(f64x2Div))},
		{"f64.ceil", chain(third, f64Load, f64Store, code{}.Op(f64Ceil))},
		{"f64.min", chain(third, f64Load, f64Store, f64(1.1).Op(f64Min))},
		{"f64.mul, subnormal", chain(1<<40, f64Load, f64Store, f64(1.0001).Op(f64Mul))},
		{"memory.fill, short", code{}.I32(64).I32(1).I32(127).Op(wasm.MemoryFill, 0)},
		{"memory.fill, long", code{}.I32(64).I32(1).I32(60<<20).Op(wasm.MemoryFill, 0)},
		{"memory.copy, long", code{}.I32(65).I32(64).I32(60<<20).Op(wasm.MemoryCopy, 0, 0)},
		{"fd_write, empty", code{}.I32(2).I32(8).I32(0).I32(32).Op(wasm.Call, fdWrite).Op(wasm.Drop)},
		{"cache misses", onLocal(follow(24))},
	} {
		b.Run(c.name, func(b *testing.B) {
			const fuel = 8 * terms.FuelPerMS
			program := must(newSandbox(b, config.Sandbox{}).LoadProgram(b.Context(), command(layChain, times(1<<30, c.body), helpers...)))
			process := must(program.Start(b.Context(), terms.Terms{Program: terms.ProgramTerms{TurnFuel: fuel}}, 0, nil))
			defer process.Close()
			best := time.Hour
			for b.Loop() {
				start := processorTime(b)
				if _, used, _ := process.Ask(b.Context(), nil); used != fuel {
					b.Fatalf("the turn used %d fuel", used)
				}
				best = min(best, processorTime(b)-start)
			}
			b.ReportMetric(best.Seconds()*1000*terms.FuelPerMS/fuel, "x-nominal")
		})
	}
}

// BenchmarkHonestFuel lets a Go program think in ordinary ways until its fuel is
// gone, and reports its worst turn as a multiple of the time that the fuel stands
// for. The guard allows ten.
func BenchmarkHonestFuel(b *testing.B) {
	const fuel = 500 * terms.FuelPerMS
	binary := must(pack.Program(b.Context(), must(pack.BuildCommand(b.Context(), "testdata/searcher"))))
	program := must(newSandbox(b, config.Sandbox{}).LoadProgram(b.Context(), binary))
	for _, way := range []string{"paths", "sorting", "tree", "map", "table"} {
		b.Run(way, func(b *testing.B) {
			watch, worst := guard.New(64<<20, guard.Slowness), time.Duration(0)
			process := must(program.Start(b.Context(), terms.Terms{Program: terms.ProgramTerms{TurnFuel: fuel}}, 0, watch))
			defer process.Close()
			for b.Loop() {
				before := watch.Spent()
				if _, used, err := process.Ask(b.Context(), []byte(way)); used != fuel {
					b.Fatalf("the turn used %d fuel: %v", used, err)
				}
				worst = max(worst, watch.Spent()-before)
			}
			b.ReportMetric(float64(worst)/float64(terms.FuelTime(fuel)), "x-nominal")
		})
	}
}

func processorTime(b *testing.B) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t); err != nil {
		b.Fatal(err)
	}
	return time.Duration(t.Nano())
}
