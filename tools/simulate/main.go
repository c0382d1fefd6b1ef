// Command simulate compares Rung's pairing and ratings with TinyBrains' on
// fields whose true strengths are known.
//
// TinyBrains' ladder runs until 95% of its entries have settled, which gives an
// accuracy and a number of matches. The last few are not waited for, in its
// favour: an entry far above or below the rest may never settle. Rung's runs on the same fields until its standings are as
// accurate, on average over the seeds.
package main

import (
	"flag"
	"fmt"
	"os"
	"text/tabwriter"
)

var scenarios = []scenario{
	{Name: "2 seats", Entries: 100, Seats: 2, DrawMargin: 1},
	{Name: "4 seats", Entries: 100, Seats: 4, DrawMargin: 1},
	{Name: "8 seats", Entries: 100, Seats: 8, DrawMargin: 1},
	{Name: "2 seats, many draws", Entries: 100, Seats: 2, DrawMargin: 5},
	{Name: "2 seats, half arrive late", Entries: 100, Seats: 2, DrawMargin: 1, Late: 0.5},
	{Name: "2 seats, styles in a cycle", Entries: 100, Seats: 2, DrawMargin: 1, Cycle: 4},
	{Name: "2 seats, Gumbel luck, no draws", Entries: 100, Seats: 2, Gumbel: true},
	{Name: "4 seats, Gumbel luck, no draws", Entries: 100, Seats: 4, Gumbel: true},
}

func main() {
	seeds := flag.Int("seeds", 20, "fields to average over")
	games := flag.Int("games", 0, "play a round of this many matches an entry, not until ratings settle")
	flag.Parse()

	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "scenario\tTinyBrains' matches\tits tau\tRung's matches to that tau\tshare\tfinal tau at equal matches\tlive tau\tinterval coverage")
	for _, s := range scenarios {
		c := compare(s, *seeds, *games)
		fmt.Fprintf(w, "%s\t%d\t%.3f\t%d\t%.2f\t%.3f\t%.3f\t%.1f%%\n",
			s.Name, c.theirMatches, c.theirTau, c.ourMatches, c.share(), c.finalTau, c.liveTau, 100*c.coverage)
	}
	if err := w.Flush(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// comparison holds means over the seeds. Rung's taus and coverage are taken
// after theirMatches.
type comparison struct {
	theirMatches, ourMatches    int
	theirTau, finalTau, liveTau float64
	coverage                    float64
}

func (c comparison) share() float64 { return float64(c.ourMatches) / float64(c.theirMatches) }

func compare(s scenario, seeds, games int) comparison {
	var c comparison
	ours := make([]*season, seeds)
	for seed := range seeds {
		theirs := newSeason(newWorld(s, uint64(seed)), games)
		for !theirs.settled() && theirs.run(tinyBrains, len(theirs.results)+batch) {
		}
		c.theirMatches += len(theirs.results)
		c.theirTau += theirs.liveAccuracy() / float64(seeds)
		ours[seed] = newSeason(newWorld(s, uint64(seed)), 2*games)
	}
	c.theirMatches /= seeds

	const steps = 40 // checks of our accuracy within theirMatches
	for step := steps / 4; step <= steps || c.ourMatches == 0 && step <= 2*steps; step++ {
		if c.ourMatches > 0 && step < steps {
			continue
		}
		matches := c.theirMatches * step / steps
		var final, live, coverage float64
		for _, season := range ours {
			season.run(rung, matches)
			standings, tau := season.final()
			final += tau / float64(seeds)
			live += season.liveAccuracy() / float64(seeds)
			coverage += season.coverage(standings) / float64(seeds)
		}
		if c.ourMatches == 0 && final >= c.theirTau {
			c.ourMatches = matches
		}
		if step == steps {
			c.finalTau, c.liveTau, c.coverage = final, live, coverage
		}
	}
	return c
}
