//go:build bench && unix

// Command live loads the Arcade over loopback, and times a call to JavaScript rules
// beside quickjs-emscripten on Node. Run it from the top of the checkout:
//
//	go run -tags bench ./tools/bench/live [-seconds N] [rules] [realtime] [tables] [spectators]
//
// The server is a process of its own with its own Postgres. The clients share the machine with it.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
)

var (
	ctx     = context.Background()
	seconds = flag.Int("seconds", 15, "how long each load lasts")
	profile = flag.String("cpuprofile", "", "write a profile of the server, or of the rules if they run alone, to this `file`")
	data    = flag.String("serve", "", "be the server, in this folder")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func main() {
	flag.Parse()
	if *profile != "" && (*data != "" || slices.Equal(flag.Args(), []string{"rules"})) {
		must(0, pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	if *data != "" {
		serve()
		return
	}
	wanted := func(name string) bool { return flag.NArg() == 0 || slices.Contains(flag.Args(), name) }
	if wanted("rules") {
		timeRules()
	}
	if flag.NArg() == 1 && wanted("rules") {
		return
	}
	s, stop := startServer()
	defer stop()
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

func serve() {
	running, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	config := config.File{Listen: "127.0.0.1:0"}
	config.Rates.Off, config.Arcade.LocalActors, config.Arcade.MaxMatchesPerOwner = true, true, 2000
	n := must(node.Open(running, node.Options{File: config, Data: *data, Examples: examples.Files, Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))}))
	fmt.Println(n.URL)
	must(0, n.Run(running))
}

type server struct {
	*client.Arcade
	url string
}

func startServer() (s server, stop func()) {
	dir := must(os.MkdirTemp("", "rung-bench-"))
	process := exec.Command(must(os.Executable()), "-serve", dir, "-cpuprofile", *profile)
	process.Stderr = os.Stderr
	output := must(process.StdoutPipe())
	must(0, process.Start())
	url := strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
	return server{client.NewArcade(url+"/arcade", client.Options{Token: "local:bench"}), url}, func() {
		must(0, process.Process.Signal(os.Interrupt))
		must(0, process.Wait())
		must(0, os.RemoveAll(dir))
	}
}

func (s server) metrics() map[string]float64 {
	response := must(http.Get(s.url + "/metrics"))
	defer response.Body.Close()
	values := map[string]float64{}
	for line := range strings.Lines(string(must(io.ReadAll(response.Body)))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64)
	}
	return values
}

// measure lets the load run, and prints what the server spent on it.
func (s server) measure() (elapsed float64) {
	before, began := s.metrics(), time.Now()
	time.Sleep(time.Duration(*seconds) * time.Second)
	after, elapsed := s.metrics(), time.Since(began).Seconds()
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
