//go:build bench && linux

// Ladder measures "rung up", on a durable Postgres: how fast
// the queue turns with a trivial game, how busy workers stay with a real one, and
// what a second slot gives. Run it from the top of the checkout.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// A workload is copies of one baseline that play without end.
type workload struct {
	name, game, board, baseline string
	turns, copies, slots        int
}

var workloads = []workload{
	{"trivial", "cycles", "duel-2p", "swerver", 1, 64, 4},
	{"ants-1", "ants", "basic-tiny-2p", "nano", 1000, 8, 1},
	{"ants-2", "ants", "basic-tiny-2p", "nano", 1000, 8, 2},
	{"eight-seats", "ants", "basic-xlarge-8p", "nano", 20, 8, 1},
	{"eight-seats-whole", "ants", "basic-xlarge-8p", "nano", 1000, 8, 4},
}

func main() {
	span := flag.Duration("for", 15*time.Second, "how long to measure each workload")
	flag.Parse()
	for _, w := range workloads {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), w.name) {
			w.run(*span)
		}
	}
}

func (w workload) run(span time.Duration) {
	ctx, s := context.Background(), bench.Start(w.slots, "")
	defer s.Stop()

	admin := client.New(s.URL, client.Options{Token: s.AdminToken})
	id := bench.Must(admin.CreateSeason(ctx, w.game, map[string]any{
		"name": "Bench", "submissions_close_at": time.Now().Add(time.Hour),
		"rules": map[string]any{"execution": map[string]any{"max_turns": w.turns}, "rounds": map[string]any{"games": 100_000}},
	})).ID()
	files, _ := bench.Must(cartridge.Open("cartridge/games/" + w.game + "/bundle")).Baseline(w.baseline)
	for i := range w.copies {
		bench.Must(admin.UploadBaseline(ctx, id, fmt.Sprint("copy", i), client.Files(files.Parts()), true))
	}
	bench.Must(admin.AddShipped(ctx, id, client.Shipped{Boards: []string{w.board}}))
	rated := func() float64 { return float64(bench.Must(admin.Season(ctx, id)).MatchesPlayed) }
	for rated() < 4 {
		time.Sleep(100 * time.Millisecond)
	}

	sample := func() [5]float64 {
		metrics := s.Metrics()
		return [5]float64{float64(time.Now().UnixMicro()) / 1e6, rated(), metrics["rung_worker_playing_seconds_total"],
			metrics["process_cpu_seconds_total"], postgresSeconds(s.Data)}
	}
	before := sample()
	var resident []string
	for range 5 {
		time.Sleep(span / 5)
		resident = append(resident, fmt.Sprintf("%.0f", s.Metrics()["process_resident_memory_bytes"]/(1<<20)))
	}
	d := sample()
	for i := range d {
		d[i] -= before[i]
	}
	seconds, matches, playing, own, postgres := d[0], d[1], d[2], d[3], d[4]
	fmt.Printf("%s, %d slots: %.0f matches, %.1f a second on %.2f cores; slots playing %.1f%% of the time\n",
		w.name, w.slots, matches, matches/seconds, (own+postgres)/seconds, 100*playing/seconds/float64(w.slots))
	fmt.Printf("  CPU for each match: %.2f ms in Rung, %.2f ms in Postgres; resident MiB over time: %s\n",
		1000*own/matches, 1000*postgres/matches, strings.Join(resident, " "))
}

// postgresSeconds adds up the CPU time of the postmaster and its children, dead ones too.
func postgresSeconds(data string) (seconds float64) {
	const ticksPerSecond = 100
	master := strings.Fields(string(bench.Must(os.ReadFile(filepath.Join(data, "postgres/data/postmaster.pid")))))[0]
	for _, name := range bench.Must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, _ := os.ReadFile(name) // A process may end meanwhile.
		pid, _, _ := strings.Cut(string(stat), " ")
		_, rest, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(rest); len(fields) > 14 && (pid == master || fields[1] == master) {
			for _, ticks := range fields[11:15] {
				seconds += bench.Must(strconv.ParseFloat(ticks, 64)) / ticksPerSecond
			}
		}
	}
	return seconds
}
