//go:build bench && unix

// Command live loads the Arcade over loopback, and times a call to JavaScript rules
// beside quickjs-emscripten on Node. Run it from the top of the checkout:
//
//	go run -tags bench ./tools/bench/live [-seconds N] [rules] [realtime] [tables] [spectators]
//
// The server is a process of its own with its own Postgres. The clients share the machine with it.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

var (
	ctx     = context.Background()
	seconds = flag.Int("seconds", 15, "how long each load lasts")
	profile = flag.String("cpuprofile", "", "write a profile of this process, in which the rules are timed, to this `file`")
)

func main() {
	flag.Parse()
	defer bench.Profile(*profile)()
	wanted := func(name string) bool { return flag.NArg() == 0 || slices.Contains(flag.Args(), name) }
	if wanted("rules") {
		timeRules()
	}
	if flag.NArg() == 1 && wanted("rules") {
		return
	}
	up := bench.Start(0, settings)
	defer up.Stop()
	s := host{client.NewArcade(up.URL+"/arcade", client.Options{Token: "local:bench"}), up}
	if wanted("realtime") {
		s.realtime(48, 0)
	}
	if wanted("spectators") {
		s.realtime(1, 1000)
	}
	if wanted("tables") {
		s.tables(1000)
	}
}

const settings = `
rates.off = true
arcade.local_actors = true
arcade.max_matches_per_owner = 2000
`

// A host is the server and a client of it.
type host struct {
	*client.Arcade
	server *bench.Server
}

// measure lets the load run, and prints what the server spent on it.
func (s host) measure() (elapsed float64) {
	before, began := s.server.Metrics(), time.Now()
	time.Sleep(time.Duration(*seconds) * time.Second)
	after, elapsed := s.server.Metrics(), time.Since(began).Seconds()
	rise := func(name string) float64 { return after[name] - before[name] }
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("  server: %.2f cores, %.0f MiB; the machine's load average is %.5s\n",
		rise("process_cpu_seconds_total")/elapsed, after["process_resident_memory_bytes"]/(1<<20), load)
	const lateness = "rung_live_tick_lateness_seconds"
	if ticks := rise(lateness + "_count"); ticks > 0 {
		fmt.Printf("  %.0f ticks a second; %.2f%% under one tick late, %.2f%% under 8 ms; %.0f µs of the server's CPU to a tick\n", ticks/elapsed,
			100*rise(lateness+`_bucket{le="0.033"}`)/ticks, 100*rise(lateness+`_bucket{le="0.008"}`)/ticks, 1e6*rise("process_cpu_seconds_total")/ticks)
	}
	return elapsed
}
