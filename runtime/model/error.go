package model

import (
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/graph"
)

// The codes of an Error from Inspect or Load.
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

// The codes of an Error from a probe or a turn.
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

// Error is an entry's own fault. It is the same on every machine.
type Error struct {
	Code string
	// Detail names the field, adapter path, node or operator.
	Detail string
}

func (e *Error) Error() string { return e.Code + ": " + e.Detail }

func refuse(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// graphError words an error of the executor, under code unless it has its own.
func graphError(code string, err error) error {
	var refusal *graph.Error
	switch {
	case errors.Is(err, graph.ErrOverWork) && code == ProbeFailed:
		code = ProbeTooSlow
	case errors.Is(err, graph.ErrOverWork):
		code = TooSlow
	case errors.Is(err, graph.ErrOverMemory) && code == GraphFailed:
		code = GraphOverMemory
	case code == ParseFailed && errors.As(err, &refusal):
		return &Error{refusal.Code, refusal.Message}
	case code == ParseFailed:
		return err // The machine is at fault, not the file.
	}
	return &Error{code, err.Error()}
}
