package model

import (
	"errors"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/graph"
)

// The codes of a refusal from Inspect or Load.
const (
	ManifestMissing  = "MANIFEST_MISSING" // the manifest is empty
	ManifestInvalid  = "MANIFEST_INVALID"
	ResultNotAllowed = "RESULT_NOT_ALLOWED"
	SizeFailed       = "SIZE_FAILED"
	ParseFailed      = graph.ParseFailed
	OpsetUnsupported = graph.OpsetUnsupported
	OpNotAllowed     = graph.OpNotAllowed
	MemoryShape      = "MEMORY_SHAPE"
)

// The codes of a refusal from a probe or a turn.
const (
	ProbeFailed       = "PROBE_FAILED"
	ProbeTooSlow      = "PROBE_TOO_SLOW"  // the probe passed Budget.Work
	AdapterInvalid    = "ADAPTER_INVALID" // also from Load, for one that does not compile
	AdapterOverBudget = "ADAPTER_OVER_BUDGET"
	GraphFailed       = "GRAPH_FAILED"
	GraphOverMemory   = "GRAPH_OVER_MEMORY"
	TooSlow           = "TOO_SLOW"          // the graph passed Budget.Work
	MemoryRoundTrip   = "MEMORY_ROUND_TRIP" // an adapter or the graph failed on the seat's own memory
	HeadUnreadable    = "HEAD_UNREADABLE"
)

// refuse returns an entry's own fault, which is the same on every machine. Its
// detail names the field, adapter path, node or operator.
func refuse(code, format string, args ...any) error {
	return refusal.Invalid.New(code, format, args...)
}

// graphError words the failure of a run, under code unless it passed a budget.
func graphError(code string, err error) error {
	switch {
	case errors.Is(err, graph.ErrOverWork) && code == ProbeFailed:
		code = ProbeTooSlow
	case errors.Is(err, graph.ErrOverWork):
		code = TooSlow
	case errors.Is(err, graph.ErrOverMemory) && code == GraphFailed:
		code = GraphOverMemory
	}
	return refuse(code, "%v", err)
}
