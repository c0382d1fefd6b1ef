//go:build bench

// Command sandbox times Ants' observe and step in the sandbox, each call in a
// fresh instance, beside wasmtime and beside builds that lack one of our
// measures. Run it from the top of the checkout.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
	"github.com/rung-ladder/rung/tools/bench/internal/peer"
)

// A host makes one call in a fresh instance, and says how long that took.
type host func(request) ([]byte, time.Duration)

type request struct {
	function string
	input    []byte
}

// A contender's times are by request, and then by round.
type contender struct {
	name  string
	call  host
	times [][]time.Duration
}

func main() {
	rounds := flag.Int("rounds", 15, "how many times each contender makes each call")
	profile := flag.String("cpuprofile", "", "write a profile of the sandbox alone to this `file`")
	flag.Parse()

	ctx := context.Background()
	module := bench.Must(pack.BuildReactor(ctx, "cartridge/games/ants"))
	component := bench.Must(pack.Component(ctx, module))
	box := bench.Must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	loaded := bench.Must(box.Load(ctx, "tb.ants", component))

	ours := &contender{name: "sandbox", call: sandboxed(loaded)}
	requests := append([]request{nothing}, turns(ours.call)...)
	if *profile != "" {
		defer bench.Profile(*profile)()
		race(requests, *rounds, ours)
		fmt.Printf("empty call %v, turn %v\n", ours.empty(), ours.turn())
		return
	}
	plainComponent := bench.Must(pack.PlainComponent(ctx, module))
	plain := &contender{name: "sandbox, without the builder's rewriting", call: sandboxed(bench.Must(box.Load(ctx, "tb.ants", plainComponent)))}
	guarded := &contender{name: "sandbox, calls alone", call: guarded(loaded)}
	unguarded := &contender{name: "wazero, no guards, calls alone", call: unguarded(peer.CoreOf(component))}
	stock := &contender{name: "wazero's defaults, module as Go built it", call: stock(module)}
	onDemand := &contender{name: "wasmtime with fuel, its defaults", call: wasmtimeHost(peer.CoreOf(component), false)}
	pooled := &contender{name: "wasmtime with fuel, pooled as upstream's", call: wasmtimeHost(peer.CoreOf(component), true)}
	all := []*contender{ours, plain, guarded, unguarded, stock, onDemand, pooled}
	runtime.GOMAXPROCS(1)
	race(requests, *rounds, all...)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "median, µs\tempty call\tobserve + step")
	for _, c := range all {
		fmt.Fprintf(table, "%s\t%d\t%d\n", c.name, c.empty().Microseconds(), c.turn().Microseconds())
	}
	fmt.Fprintln(table)
	ratio := func(what string, a, b time.Duration, target string) {
		fmt.Fprintf(table, "%s\t%.2fx\t%s\n", what, bench.Ratio(a, b), target)
	}
	ratio("speed against the faster wasmtime", min(onDemand.turn(), pooled.turn()), ours.turn(), "at least 0.6")
	ratio("speed against the module not rewritten", plain.turn(), ours.turn(), "at least 1.5")
	ratio("cost of fuel, guards and checking the output", guarded.turn(), unguarded.turn(), "at most 1.25")
	ratio("cost of an empty call against wazero's defaults", ours.empty(), stock.empty(), "at most 0.1")
	bench.Check(table.Flush())
}

// race takes the contenders in turn, so that the machine's moods touch all alike.
func race(requests []request, rounds int, contenders ...*contender) {
	answers := make([][]byte, len(requests))
	for _, c := range contenders {
		c.times = make([][]time.Duration, len(requests))
	}
	for range rounds {
		for _, c := range contenders {
			runtime.GC()
			c.call(requests[0]) // warms the caches, as a match's earlier calls do
			for i, r := range requests {
				answer, took := c.call(r)
				if answers[i] == nil {
					answers[i] = answer
				} else if !slices.Equal(answer, answers[i]) {
					log.Fatalf("%s answers request %d differently", c.name, i)
				}
				c.times[i] = append(c.times[i], took)
			}
		}
	}
}

func (c *contender) empty() time.Duration { return bench.Median(c.times[0]) }

// turn is the mean over positions of an observe and a step.
func (c *contender) turn() (total time.Duration) {
	for _, times := range c.times[1:] {
		total += bench.Median(times)
	}
	return 2 * total / time.Duration(len(c.times)-1)
}
