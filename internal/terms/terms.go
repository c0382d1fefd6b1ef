// Package terms is everything besides the cartridge, the board, the seed and the
// entries that decides a match. Terms are stored in rows and in replays, and are
// part of a result's digest, so their JSON never changes.
package terms

import (
	"fmt"
	"math"
	"time"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// LatestSemantics numbers the prices of fuel and work, the arithmetic of models and
// the referee's rules. It rises with any change to them that could change a
// result. New matches get this one, and every earlier one can still be played.
const LatestSemantics = 2

// FuelPerMS is the fuel that a millisecond of a game's turn buys, and the rate
// of a program's clock.
const FuelPerMS = 2_000_000

// FuelTime is the time that an amount of fuel stands for.
func FuelTime(fuel uint64) time.Duration {
	return time.Duration(min(fuel, math.MaxInt64) / (FuelPerMS / 1_000_000))
}

// workPerMS is what a millisecond of a turn's allowance buys a model.
const workPerMS = 10_000_000

// Terms are stamped on a match and on its replay.
type Terms struct {
	Semantics int `json:"semantics"`
	MaxTurns  int `json:"max_turns"`
	// TurnMS is the allowance from which Work and Program.TurnFuel were set.
	TurnMS int `json:"turn_ms"`
	// StrikeCeiling is the number of strikes at which a seat forfeits.
	StrikeCeiling int `json:"strike_ceiling"`
	// MaxActionBytes keeps all seats' actions within one request to the cartridge.
	MaxActionBytes int `json:"max_action_bytes"`

	// Work is what a model's graph may spend on a turn.
	Work int64 `json:"work"`
	// AdapterOps is what each of a model's adapters may spend on a turn.
	AdapterOps int64 `json:"adapter_ops"`
	// ModelMemoryBytes bounds the tensors that a graph holds at once.
	ModelMemoryBytes int64 `json:"model_memory_bytes"`
	Head             *Head `json:"head,omitempty"`

	Program ProgramTerms `json:"program"`

	// ByKind has what differs for the seats of one kind of entry. [Terms.For] applies it.
	ByKind map[string]Allowance `json:"by_kind,omitempty"`
	// Runtimes has the digest of the build that runs each kind of script that is seated.
	Runtimes map[string]string `json:"runtimes,omitempty"`
}

// ProgramTerms bound each seat that is a program or a script.
type ProgramTerms struct {
	// Seed is where programs' randomness comes from. Draw it apart from the
	// match's seed, which a program must not be able to work out.
	Seed        uint64 `json:"seed"`
	StartFuel   uint64 `json:"start_fuel"`
	TurnFuel    uint64 `json:"turn_fuel"`
	MemoryBytes int64  `json:"memory_bytes"`
	MaxLogBytes int    `json:"max_log_bytes"`
	// BankFuel is what a seat's turns may together spend beyond TurnFuel. It is never refilled.
	BankFuel uint64 `json:"bank_fuel,omitempty"`
}

// WithTurnMS returns the terms with the work and fuel that ms buys.
func (t Terms) WithTurnMS(ms int) Terms {
	t.TurnMS = ms
	t.Work = int64(ms) * workPerMS
	t.Program.TurnFuel = uint64(ms) * FuelPerMS
	return t
}

// WithBankMS returns the terms with a bank of the fuel that ms buys.
func (t Terms) WithBankMS(ms int) Terms {
	t.Program.BankFuel = uint64(ms) * FuelPerMS
	return t
}

// BankTime is the time that the bank stands for.
func (p ProgramTerms) BankTime() time.Duration { return FuelTime(p.BankFuel) }

// CheckAction says why a seat's action may not go to the cartridge: it is too
// long, or it is not JSON that every parser reads. That is a strike.
func (t Terms) CheckAction(action []byte) error {
	if len(action) > t.MaxActionBytes {
		return fmt.Errorf("the action is %d bytes; the most is %d", len(action), t.MaxActionBytes)
	}
	if err := rawjson.Portable(action); err != nil {
		return fmt.Errorf("the action %w", err)
	}
	return nil
}
