// Package inference is what runtime/model and its callers both speak of: the limits
// on a model, the codes of its refusals, what a view offers, and the record of one turn.
package inference

import "time"

// Limits on a model.
const (
	// MaxGraphBytes bounds model.onnx, and MaxManifestBytes manifest.json.
	MaxGraphBytes    = 64 << 20
	MaxManifestBytes = 1 << 20
	// MaxExportBytes bounds a graph that is yet to be packed, and the weights beside it.
	MaxExportBytes = 2 * MaxGraphBytes
	// MaxConstantBytes bounds the weights in memory: 128 MiB decoded, and 256 MiB computed.
	MaxConstantBytes = 384 << 20
	// MaxElements bounds one turn's inputs together, and its outputs.
	MaxElements = 1 << 20
	// MaxCarriedBytes bounds what a seat remembers from one turn to the next.
	MaxCarriedBytes = 8 * MaxElements
	// MinOpset is the oldest opset that loads. MaxOpset is the newest whose
	// operators are known; those of a newer one are read as they are in it.
	MinOpset, MaxOpset = 11, 28
)

// The codes of a refusal of a model's files.
const (
	ManifestMissing  = "MANIFEST_MISSING" // the manifest is empty
	ManifestInvalid  = "MANIFEST_INVALID"
	ResultNotAllowed = "RESULT_NOT_ALLOWED"
	SizeFailed       = "SIZE_FAILED"
	ParseFailed      = "PARSE_FAILED"
	OpsetUnsupported = "OPSET_UNSUPPORTED"
	OpNotAllowed     = "OP_NOT_ALLOWED"
	MemoryShape      = "MEMORY_SHAPE"
)

// The codes of a refusal from a probe or a turn.
const (
	ProbeFailed       = "PROBE_FAILED"
	ProbeTooSlow      = "PROBE_TOO_SLOW"  // the probe passed the terms' Work
	AdapterInvalid    = "ADAPTER_INVALID" // also for one that does not compile
	AdapterOverBudget = "ADAPTER_OVER_BUDGET"
	GraphFailed       = "GRAPH_FAILED"
	GraphOverMemory   = "GRAPH_OVER_MEMORY"
	TooSlow           = "TOO_SLOW"          // the graph passed the terms' Work
	MemoryRoundTrip   = "MEMORY_ROUND_TRIP" // an adapter or the graph failed on the seat's own memory
	HeadUnreadable    = "HEAD_UNREADABLE"
)

// Options is what a view lets its seat choose.
type Options struct {
	// Units is how many choices make an action: one for each unit, 1 under a
	// choice head, and 0 under a program head.
	Units int
	// Legal lists the indices in the head's choices that any unit may take, ascending.
	Legal []int
	// Cells has each unit's row and column, and Size the board's rows and
	// columns, if the head has "size".
	Cells [][2]int
	Size  [2]int
}

// Usage is what a turn was charged, up to its end or its failure.
type Usage struct {
	// AdapterOps is the sum over the inputs, and PeakOps the largest of them.
	AdapterOps, PeakOps int64
	Work, MemoryBytes   int64
	// GraphTime is for reports alone: it differs from run to run.
	GraphTime time.Duration
}

// Trace is a turn with everything that went into and came out of the graph.
// It is valid until the seat's next call.
type Trace struct {
	Inputs, Outputs []Tensor
	// Scores has, for each unit, the score of each choice. A program head has none.
	Scores [][]float32
	Action []byte
	Usage  Usage
}
