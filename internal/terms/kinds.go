package terms

import (
	"cmp"
	"maps"

	"github.com/rung-ladder/rung/internal/entry"
)

// An Allowance is what the seats of one kind get. A field that is zero leaves the terms' own.
type Allowance struct {
	TurnMS      int   `json:"turn_ms,omitempty"`
	BankMS      int   `json:"bank_ms,omitempty"`
	StartMS     int   `json:"start_ms,omitempty"`
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
}

// The most that a season or a flag may give.
const (
	MaxTurnMS = 60_000
	MaxBankMS = 600_000
)

// A script's defaults make up a little for its interpreter. Its turn is scriptTurns times the
// terms' own, which a plain search of each built-in game needs. A turn is not stretched beyond
// longScriptTurnMS, since workers must pay for bots that use it all.
const (
	scriptTurns       = 5
	longScriptTurnMS  = 2000
	scriptStartMS     = 20_000
	scriptMemoryBytes = 128 << 20
)

// allowance is a kind's. A script that is not yet seated gets the default for what is not set.
func (t Terms) allowance(kind string) Allowance {
	a := t.ByKind[kind]
	if entry.IsScript(kind) {
		a.TurnMS = cmp.Or(a.TurnMS, max(t.TurnMS, min(scriptTurns*t.TurnMS, longScriptTurnMS)))
		a.StartMS = cmp.Or(a.StartMS, scriptStartMS)
		a.MemoryBytes = cmp.Or(a.MemoryBytes, scriptMemoryBytes)
	}
	return a
}

// Stretch is a kind's turn as a multiple of the terms' own, or zero if they are the same.
func (t Terms) Stretch(kind string) float64 {
	own := t.allowance(kind).TurnMS
	if own == 0 || own == t.TurnMS || t.TurnMS == 0 {
		return 0
	}
	return float64(own) / float64(t.TurnMS)
}

// Stretched is a weight class's cap for a kind with that [Terms.Stretch]. It leaves every kind the same share of its turn.
func Stretched(maxWork int64, stretch float64) int64 {
	if maxWork <= 0 || stretch == 0 {
		return maxWork
	}
	return max(1, int64(min(float64(maxWork)*stretch, 1<<60)))
}

// For returns the terms as one seat of a kind has them. Call it once: they are no longer a match's.
func (t Terms) For(kind string) Terms {
	a := t.allowance(kind)
	if a.TurnMS > 0 {
		t = t.WithTurnMS(a.TurnMS)
	}
	p := &t.Program
	p.BankFuel = cmp.Or(uint64(a.BankMS)*FuelPerMS, p.BankFuel)
	p.StartFuel = cmp.Or(uint64(a.StartMS)*FuelPerMS, p.StartFuel)
	p.MemoryBytes = cmp.Or(a.MemoryBytes, p.MemoryBytes)
	return t
}

// Capped is [Terms.For] in a weight class that caps a turn's work or fuel. Zero is no cap.
func (t Terms) Capped(kind string, maxWork int64) Terms {
	own := t.For(kind)
	if most := Stretched(maxWork, t.Stretch(kind)); most > 0 {
		own.Work, own.Program.TurnFuel = min(own.Work, most), min(own.Program.TurnFuel, uint64(most))
	}
	return own
}

// MatchMS is the allowance of a seat of a kind in a whole match: every turn's, and the bank.
func (t Terms) MatchMS(kind string) float64 {
	own := t.Buys(kind)
	return float64(t.MaxTurns)*float64(own.TurnMS) + float64(own.BankMS)
}

// WithRuntime returns the terms of a match that seats a kind of script on the build with that digest.
// It writes out the kind's allowance, so that the match does not depend on a later release's defaults.
func (t Terms) WithRuntime(kind, build string) Terms {
	t.Runtimes = with(t.Runtimes, kind, build)
	return t.WithAllowance(kind, t.allowance(kind))
}

// WithAllowance returns the terms with another allowance for a kind.
func (t Terms) WithAllowance(kind string, a Allowance) Terms {
	t.ByKind = with(t.ByKind, kind, a)
	return t
}

// with sets a key in a copy, since copies of terms share their maps.
func with[V any](old map[string]V, key string, value V) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, old)
	changed[key] = value
	return changed
}
