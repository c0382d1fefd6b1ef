// Package measure has what admission measures of an entry. A worker writes it, the
// database keeps it as JSON, and the server holds it to a season's rules.
package measure

import (
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
)

// A Report is what was measured of an entry. It holds no timings, so every
// machine writes the same one.
type Report struct {
	Kind      string `json:"kind"`
	SizeBytes int64  `json:"size_bytes"`
	// Failure is what stopped the measuring. Figures not reached are zero.
	Failure *refusal.Error `json:"failure,omitempty"`
	// Warnings are about what is legal but probably a mistake.
	Warnings []string `json:"warnings,omitempty"`

	Opset int `json:"opset,omitempty"`
	// Operators maps each operator to the first node that uses it.
	Operators map[string]string `json:"operators,omitempty"`
	Params    int64             `json:"params,omitempty"`
	Nodes     int               `json:"nodes,omitempty"`
	// TensorsDigest identifies the weights however they are stored; for a
	// program or a script it covers the files' bytes.
	TensorsDigest string `json:"tensors_digest,omitempty"`
	// Carried is nil for an entry that declares no memory between turns.
	Carried *Carried `json:"carried,omitempty"`

	// Cases counts the reference observations that were answered.
	Cases int `json:"cases"`
	// Work is the most that one case cost: work for a model, fuel for any other kind.
	Work int64 `json:"work"`
	// WorkCase is the index of that case.
	WorkCase int `json:"work_case"`
	// Stretch is [terms.Terms.Stretch] for the kind, and BankFuel is the bank that it had.
	Stretch  float64 `json:"stretch,omitempty"`
	BankFuel int64   `json:"bank_fuel,omitempty"`
	// AdapterOps is the most that one adapter spent on one case.
	AdapterOps int64 `json:"adapter_ops,omitempty"`
	// MemoryBytes is the most that the graph or program held at once.
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
}

// Cap is what a weight class's max_work allows a turn of this entry's kind. Zero is no cap.
func (r Report) Cap(maxWork int64) int64 { return terms.Stretched(maxWork, r.Stretch) }

// Carried is the price of a model's memory between turns.
type Carried struct {
	FlatBytes int64 `json:"flat_bytes"`
	CellBytes int64 `json:"cell_bytes"`
	// Cells are the sizes of the game's smallest and largest boards.
	Cells [2]int64 `json:"cells"`
}
