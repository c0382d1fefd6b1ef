//go:build bench

// Command clock measures the rates with which internal/terms says what a turn buys.
// It runs the same work in the sandbox, for its fuel, and natively, for its processor time.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

const here, python = "tools/bench/clock/", ".tools/py/bin/python"

// A language is the same work as an entry and as a native command.
type language struct {
	files  entry.Entry
	native []string
	// So many searches take under a second, in the sandbox and outside it.
	inside, outside int
}

func main() {
	only := flag.String("kind", "", "measure only this kind of entry")
	flag.Parse()
	ctx, dir := context.Background(), bench.Must(os.MkdirTemp("", "clock"))
	defer os.RemoveAll(dir)
	box := bench.Must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()

	fmt.Println("| Kind | Fuel for a step of the loop | Fuel for a native millisecond | Sandbox time, against native | Sandbox time, against what the fuel stands for |\n|---|--:|--:|--:|--:|")
	for _, l := range []language{
		compiled(ctx, dir),
		{script(entry.KindPython, "work.py"), []string{python, here + "work.py"}, 20, 30},
		{script(entry.KindJavaScript, "work.mjs"), []string{"node", here + "native.mjs"}, 10, 600},
	} {
		if *only == "" || *only == l.files.Kind {
			l.measure(ctx, box)
		}
	}
}

func script(kind, name string) entry.Entry {
	return entry.Entry{Kind: kind, Files: fileset.Set{name: bench.Must(os.ReadFile(here + name))}}
}

func compiled(ctx context.Context, dir string) language {
	native, wasm := filepath.Join(dir, "work"), filepath.Join(dir, "work.wasm")
	for _, args := range [][]string{{"-o", native}, {"-o", wasm, "-target", "wasm32-wasi"}} {
		build := exec.CommandContext(ctx, python, append([]string{"-m", "ziglang", "cc", "-O2", here + "testdata/work.c"}, args...)...)
		build.Stderr = os.Stderr
		bench.Check(build.Run())
	}
	return language{entry.Program(bench.Must(os.ReadFile(wasm))), []string{native}, 1000, 2000}
}

func ask(steps, searches int) []byte {
	return fmt.Appendf(nil, `{"loop":%d,"search":%d}`, steps, searches)
}

func (l language) measure(ctx context.Context, box *sandbox.Sandbox) {
	const steps, rounds = 1_000_000, 5
	allowed := bench.Ants().Terms().For(l.files.Kind).WithTurnMS(terms.MaxTurnMS)
	process := bench.Must(l.load(ctx, box).Start(ctx, allowed, 0, nil))
	defer process.Close()
	_, loopFuel, err := process.Ask(ctx, ask(steps, 0))
	bench.Check(err)

	var searchFuel int64
	var inside, outside int
	times := bench.Race(rounds, func() time.Duration {
		before := bench.CPU()
		answer, fuel, err := process.Ask(ctx, ask(0, l.inside))
		bench.Check(err)
		inside, searchFuel = bench.Must(strconv.Atoi(string(answer)))/l.inside, fuel/int64(l.inside)
		return (bench.CPU() - before) / time.Duration(l.inside)
	}, func() time.Duration {
		_, idle := l.runNatively(ctx, 0)
		answer, busy := l.runNatively(ctx, l.outside)
		outside = bench.Must(strconv.Atoi(answer)) / l.outside
		return (busy - idle) / time.Duration(l.outside)
	})
	if inside != outside {
		log.Panicf("%s answers %d in the sandbox and %d outside it", l.files.Kind, inside, outside)
	}
	fmt.Printf("| %s | %.0f | %.1f million | %.1fx | %.2fx |\n", l.files.Kind, float64(loopFuel)/steps,
		float64(searchFuel)/float64(times[1]), bench.Ratio(times[0], times[1]), bench.Ratio(times[0], terms.FuelTime(uint64(searchFuel))))
}

func (l language) load(ctx context.Context, box *sandbox.Sandbox) *sandbox.Program {
	if !entry.IsScript(l.files.Kind) {
		return bench.Must(box.LoadProgram(ctx, l.files.Wasm()))
	}
	build := bench.Must(testenv.Fetcher().Runtime(ctx, l.files.Kind, ""))
	return bench.Must(bench.Must(box.LoadRuntime(ctx, l.files.Kind, build, nil)).Load(ctx, l.files))
}

func (l language) runNatively(ctx context.Context, searches int) (answer string, spent time.Duration) {
	command := exec.CommandContext(ctx, l.native[0], l.native[1:]...)
	command.Stdin = bytes.NewReader(append(ask(0, searches), '\n'))
	answer = strings.TrimSpace(string(bench.Must(command.Output())))
	return answer, command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}
