//go:build bench

// Package bench is what the benchmarks share. They run from the top of the
// checkout, and any error ends one.
package bench

import (
	"cmp"
	"context"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Check panics, so that what was deferred stops the benchmark's processes.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// CPU is the processor time of this process, the collector's included.
func CPU() time.Duration {
	var t unix.Timespec
	Check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t))
	return time.Duration(t.Nano())
}

func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func Ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// Race takes the contenders in turn, and returns the median time of each.
func Race(rounds int, contenders ...func() time.Duration) (medians []time.Duration) {
	times := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			times[i] = append(times[i], contender())
		}
	}
	for _, t := range times {
		medians = append(medians, Median(t))
	}
	return medians
}

// Profile writes a CPU profile to the file, if one is named, until stop is called.
func Profile(file string) (stop func()) {
	if file != "" {
		Check(pprof.StartCPUProfile(Must(os.Create(file))))
	}
	return pprof.StopCPUProfile
}

// Data is the path of some of the recorded test data.
func Data(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("RUNG_TESTDATA"), "../shared/data"), name)
}

// Ants is the committed bundle.
func Ants() *cartridge.Bundle { return Must(cartridge.Open("cartridge/games/ants/bundle")) }

// FreshAnts is that bundle with its engine compiled afresh, and made a component by wrap.
func FreshAnts(ctx context.Context, wrap func(context.Context, []byte) ([]byte, error)) *cartridge.Bundle {
	committed := Ants()
	files := map[string][]byte{}
	for _, name := range committed.Files() {
		files[name], _ = committed.File(name)
	}
	files["tb-ants.wasm"] = Must(wrap(ctx, Must(pack.BuildReactor(ctx, "cartridge/games/ants"))))
	return Must(cartridge.New(files))
}

// Mirrors returns a match between copies of an entry on each shipped board, fewest seats first.
func Mirrors(game *cartridge.Game, entry kalam.Entrant) (matches []kalam.Match) {
	for _, board := range slices.SortedFunc(slices.Values(game.Boards()), func(a, b cartridge.Board) int { return a.Players - b.Players }) {
		seats := slices.Repeat([]kalam.Seat{{Entrant: entry}}, board.Players)
		matches = append(matches, kalam.Match{Board: board, Seed: 1, Terms: game.Terms(), Seats: seats})
	}
	return matches
}

// Entrant compiles a model or a program for as long as the sandbox lasts.
func Entrant(ctx context.Context, box *sandbox.Sandbox, files entry.Entry) kalam.Entrant {
	entrant, _, err := kalam.NewLocalShelf(box, nil, nil).LendFiles(ctx, nil, files, terms.Terms{})
	return Must(entrant, err)
}
