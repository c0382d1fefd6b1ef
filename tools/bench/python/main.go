//go:build bench && linux

// Command python measures the Python runtime on one core: how soon a seat is ready, its speed
// against native CPython, what seats add to memory, and `rung play` with a cold and a warm cache.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

const work = "tools/bench/python/work.py"

var (
	native = flag.String("python", ".tools/py/bin/python", "the native Python, which has numpy")
	rounds = flag.Int("rounds", 5, "how often each time is taken")
	play   = flag.Bool("play", true, "measure rung play too, which compiles Python afresh")

	plainWork = []string{"breadth_first", "cheapest_paths", "minimax", "tree_search"}
	numpyWork = []string{"numpy_diffusion", "numpy_network"}
)

func main() {
	flag.Parse()
	ctx := context.Background()
	box := bench.Must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	before := residentMiB()
	python := bench.Must(box.LoadRuntime(ctx, entry.KindPython, bench.Must(testenv.Fetcher().Get(ctx, fetch.Python)), nil))
	defer python.Close()
	fmt.Printf("The loaded runtime holds %d MiB\n", residentMiB()-before)

	runtime.GOMAXPROCS(1)
	bot := bench.Must(python.Load(ctx, entry.Entry{Kind: entry.KindPython, Files: fileset.Set{"bot.py": bench.Must(os.ReadFile(work))}}))
	measureMemory(ctx, bot)
	measureSeat(ctx, bot)
	measureSpeed(ctx, bot)
	if *play {
		measurePlay()
	}
}

func seat(ctx context.Context, bot *sandbox.Program) *sandbox.Process {
	return bench.Must(bot.Start(ctx, terms.Terms{}.For(entry.KindPython).WithTurnMS(terms.MaxTurnMS), 0, nil))
}

func ask(ctx context.Context, process *sandbox.Process, name string) (answer string, fuel int64) {
	action, fuel, err := process.Ask(ctx, []byte(strconv.Quote(name)))
	bench.Check(err)
	return string(action), fuel
}

// residentMiB counts a page that is mapped many times once.
func residentMiB() int {
	debug.FreeOSMemory()
	_, rest, _ := strings.Cut(string(bench.Must(os.ReadFile("/proc/self/smaps_rollup"))), "\nPss:")
	return bench.Must(strconv.Atoi(strings.Fields(rest)[0])) >> 10
}

func measureMemory(ctx context.Context, bot *sandbox.Program) {
	before := residentMiB()
	for range 8 {
		process := seat(ctx, bot)
		defer process.Close()
		ask(ctx, process, "breadth_first")
		ask(ctx, process, "numpy_diffusion")
	}
	fmt.Printf("Eight seats that have searched and used numpy add %d MiB (target: under 400)\n", residentMiB()-before)
}

func measureSeat(ctx context.Context, bot *sandbox.Program) {
	ready := bench.Race(5**rounds, func() time.Duration {
		before := bench.CPU()
		process := seat(ctx, bot)
		defer process.Close()
		ask(ctx, process, "")
		return bench.CPU() - before
	})
	fmt.Printf("A seat starts, imports numpy and answers in %v (target: under 50 ms)\n", ready[0].Round(100*time.Microsecond))
}

func measureSpeed(ctx context.Context, bot *sandbox.Program) {
	fmt.Printf("\n| Work | Native %s, ms | Sandbox, ms | Ratio | Fuel, millions |\n|---|--:|--:|--:|--:|\n",
		strings.TrimSpace(string(bench.Must(exec.Command(*native, "--version").Output()))))
	product := 1.0
	for _, name := range plainWork {
		product *= race(ctx, bot, name)
	}
	for _, name := range numpyWork {
		race(ctx, bot, name)
	}
	fmt.Printf("\nPlain Python takes %.2fx native's time, by the geometric mean (target: at most 4.5)\n", math.Pow(product, 1/float64(len(plainWork))))
}

func race(ctx context.Context, bot *sandbox.Program, name string) (ratio float64) {
	var inside string
	var fuel int64
	var outside struct {
		Answer json.Number
		Spent  time.Duration
	}
	times := bench.Race(*rounds, func() time.Duration {
		command := exec.Command(*native, work, name)
		command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1")
		bench.Check(json.Unmarshal(bench.Must(command.Output()), &outside))
		return outside.Spent
	}, func() time.Duration {
		process := seat(ctx, bot)
		defer process.Close()
		before := bench.CPU()
		inside, fuel = ask(ctx, process, name)
		return bench.CPU() - before
	})
	if inside != outside.Answer.String() {
		log.Panicf("%s gives %s in the sandbox and %s outside it", name, inside, outside.Answer)
	}
	ratio = bench.Ratio(times[1], times[0])
	fmt.Printf("| `%s` | %d | %d | %.1f | %d |\n", name, times[0].Milliseconds(), times[1].Milliseconds(), ratio, fuel/1e6)
	return ratio
}

const oneTurn = `{"game": "ants", "vars": {"max_turns": 1}, "rows": [
	{"id": "start", "seed": 1, "map": "basic-tiny-2p", "seats": [{"entry": "bot.py"}, {"entry": "bot.py"}]}]}`

// measurePlay times the whole command, for a match of one turn.
func measurePlay() {
	home := bench.Must(os.MkdirTemp("", "rung-bench"))
	defer os.RemoveAll(home)
	rung, bot := bench.Build(home), filepath.Join(home, "bot.py")
	bench.Check(os.WriteFile(bot, []byte("import numpy\ndef act(view): return numpy.full(len(view['mine']), 'N')\n"), 0o600))
	bench.Check(os.WriteFile(filepath.Join(home, "match.json"), []byte(oneTurn), 0o600))
	run := func(args ...string) (spent time.Duration, peakMiB int64) {
		command := exec.Command(rung, args...)
		command.Dir, command.Env = home, append(os.Environ(), "RUNG_HOME="+home, "GOMAXPROCS=1")
		if output, err := command.CombinedOutput(); err != nil {
			log.Panicf("rung %s: %v\n%s", args, err, output)
		}
		state := command.ProcessState
		return state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	}
	run("fetch")
	cold, peak := run("play", "match.json")
	fmt.Printf("rung play with nothing compiled takes %.1f s and %d MiB (target: under 60 s and 1 GB)\n", cold.Seconds(), peak)
	warm := bench.Race(*rounds, func() time.Duration {
		spent, _ := run("play", "match.json")
		return spent
	})
	fmt.Printf("rung play with a warm cache takes %.2f s (target: under 2 s)\n", warm[0].Seconds())
}
