package terms

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/rung-ladder/rung/internal/entry"
)

// A rate converts one language's fuel into what its authors know.
type rate struct {
	language string
	// step is the fuel of one step of the loop `total = (total*3 + i) % 1000003`. It is the same on every machine.
	step float64
	// nativeMS is the fuel of as much breadth-first search as takes a millisecond outside the sandbox.
	nativeMS float64
}

// rates are what tools/bench/clock prints on a core like a recent laptop's. See docs/clock.md.
var rates = map[string]rate{
	entry.KindProgram:    {"C or C++", 10, 35e6},
	entry.KindPython:     {"Python", 2600, 19e6},
	entry.KindJavaScript: {"JavaScript in Node", 1400, 960e6},
}

// A Purchase is a kind's allowance, and what it buys in familiar units. Figures that a kind lacks are zero.
type Purchase struct {
	Kind        string `json:"kind"`
	TurnMS      int    `json:"turn_ms" doc:"The allowance of a turn. It is a count of work, not a time."`
	BankMS      int    `json:"bank_ms,omitempty" doc:"What the turns of a match may together spend beyond that."`
	StartMS     int    `json:"start_ms,omitempty" doc:"What may be spent before the first view."`
	MemoryBytes int64  `json:"memory_bytes"`
	// Steps and Seconds have two significant digits.
	Steps   int64   `json:"steps" doc:"About how many steps of a simple loop a turn buys, or for a model multiply-adds."`
	Seconds float64 `json:"laptop_seconds,omitempty" doc:"About how long a turn's worth of ordinary code runs on a recent laptop, outside Rung."`
	Summary string  `json:"summary" doc:"The same in words."`
}

func (p Purchase) String() string { return p.Summary }

// Buys says what a match's terms give a seat of a kind.
func (t Terms) Buys(kind string) Purchase { return t.BuysCapped(kind, 0) }

// BuysCapped is [Terms.Buys] in a weight class with that max_work.
func (t Terms) BuysCapped(kind string, maxWork int64) Purchase {
	own := t.Capped(kind, maxWork)
	r, fuelled := rates[kind]
	if !fuelled {
		steps := roughly(float64(own.Work))
		return Purchase{
			Kind: kind, TurnMS: own.TurnMS, MemoryBytes: own.ModelMemoryBytes, Steps: int64(steps),
			Summary: fmt.Sprintf("A turn buys up to %s multiply-adds.", count(steps)),
		}
	}
	p := own.Program
	steps, seconds := roughly(float64(p.TurnFuel)/r.step), r.seconds(p.TurnFuel)
	summary := fmt.Sprintf("A turn buys about %s of %s on a laptop, or %s simple loop steps.", span(seconds), r.language, count(steps))
	if p.BankFuel > 0 {
		summary += fmt.Sprintf(" For hard turns there is a bank of about %s more in each match.", span(r.seconds(p.BankFuel)))
	}
	return Purchase{
		Kind: kind, TurnMS: own.TurnMS, BankMS: int(p.BankFuel / FuelPerMS), StartMS: int(p.StartFuel / FuelPerMS),
		MemoryBytes: p.MemoryBytes, Steps: int64(steps), Seconds: seconds, Summary: summary,
	}
}

func (r rate) seconds(fuel uint64) float64 { return roughly(float64(fuel) / r.nativeMS / 1000) }

// roughly keeps two significant digits.
func roughly(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 1, 64), 64) // It reads what it wrote.
	return rounded
}

func span(seconds float64) string {
	if seconds < 0.1 {
		return plain(seconds*1000) + " ms"
	}
	return plain(seconds) + " s"
}

func count(n float64) string {
	switch {
	case n >= 1e9:
		return plain(n/1e9) + " billion"
	case n >= 1e6:
		return plain(n/1e6) + " million"
	}
	return humanize.Comma(int64(n))
}

func plain(x float64) string { return strconv.FormatFloat(roughly(x), 'f', -1, 64) }
