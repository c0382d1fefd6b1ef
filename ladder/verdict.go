package ladder

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Refusal is one reason not to admit an entry. Detail names the node,
// operator, adapter path or reference case.
type Refusal struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (r *Refusal) Error() string { return r.Code + ": " + r.Detail }

// A Report is what was measured of an entry. It holds no timings, so every
// machine writes the same one.
type Report struct {
	Kind      string `json:"kind"`
	SizeBytes int64  `json:"size_bytes"`
	// Failure is what stopped the measuring. Figures not reached are zero.
	Failure *Refusal `json:"failure,omitempty"`
	// Warnings are about what is legal but probably a mistake.
	Warnings []string `json:"warnings,omitempty"`

	Opset int `json:"opset,omitempty"`
	// Operators maps each operator to the first node that uses it.
	Operators map[string]string `json:"operators,omitempty"`
	Params    int64             `json:"params,omitempty"`
	Nodes     int               `json:"nodes,omitempty"`
	// TensorsDigest identifies the weights however they are stored; for a
	// program it is the file's digest.
	TensorsDigest string `json:"tensors_digest,omitempty"`
	// Carried is nil for an entry that declares no memory between turns.
	Carried *Carried `json:"carried,omitempty"`

	// Cases counts the reference observations that were answered.
	Cases int `json:"cases"`
	// Work is the most that one case cost: work for a model, fuel for a program.
	Work int64 `json:"work"`
	// WorkCase is the index of that case.
	WorkCase int `json:"work_case"`
	// AdapterOps is the most that one adapter spent on one case.
	AdapterOps int64 `json:"adapter_ops,omitempty"`
	// MemoryBytes is the most that the graph or program held at once.
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
}

// Carried is the price of a model's memory between turns.
type Carried struct {
	FlatBytes int64 `json:"flat_bytes"`
	CellBytes int64 `json:"cell_bytes"`
	// Cells are the sizes of the game's smallest and largest boards.
	Cells [2]int64 `json:"cells"`
}

// A Verdict is admission's answer. The entry is admitted if Refusal is nil.
type Verdict struct {
	// Class is zero for an entry above every class.
	Class   WeightClass `json:"class,omitzero"`
	Refusal *Refusal    `json:"refusal,omitempty"`
}

// workPerMicrosecond converts rules that are written in time.
const workPerMicrosecond = 10_000

// precedence ranks refusals. A code that is not listed comes from reading the
// files, and precedes them all.
var precedence = []string{
	"CLASS_NOT_OFFERED", "TOO_LARGE",
	"MEMORY_NOT_ALLOWED", "MEMORY_SHAPE", "MEMORY_TOO_LARGE",
	"OPSET_UNSUPPORTED", "OP_NOT_ALLOWED", "PARAMS_EXCEEDED",
	"ADAPTER_OVER_BUDGET", "MEMORY_ROUND_TRIP", "ADAPTER_INVALID", "GRAPH_FAILED", "GRAPH_OVER_MEMORY",
	"HEAD_UNREADABLE", "PROGRAM_FAILED", "ACTION_INVALID", "TOO_SLOW", "RULED_TOO_SLOW",
}

// Judge holds a report to a season's rules and weight classes.
func Judge(report Report, rules Rules, classes []WeightClass) Verdict {
	var found []*Refusal
	refuse := func(code, format string, args ...any) {
		found = append(found, &Refusal{code, fmt.Sprintf(format, args...)})
	}
	if !slices.Contains(rules.Entries.Kinds, report.Kind) {
		refuse("KIND_NOT_ALLOWED", "the entry is a %s; the season admits: %s", report.Kind, strings.Join(rules.Entries.Kinds, ", "))
	}
	if report.Failure != nil {
		found = append(found, report.Failure)
	}
	class, fits := ClassOf(classes, report.SizeBytes)
	if fits {
		report.judgeClass(class, rules.Classes, refuse)
	} else {
		refuse("TOO_LARGE", "the entry's files are %d bytes, above every weight class", report.SizeBytes)
	}
	report.judgeGraph(rules.Graph, refuse)

	if len(found) == 0 {
		return Verdict{Class: class}
	}
	return Verdict{Class: class, Refusal: slices.MinFunc(found, func(a, b *Refusal) int {
		return slices.Index(precedence, a.Code) - slices.Index(precedence, b.Code)
	})}
}

type refuser func(code, format string, args ...any)

func (r Report) judgeClass(class WeightClass, rules ClassRules, refuse refuser) {
	if len(rules.Allow) > 0 && !slices.Contains(rules.Allow, class.Class) {
		refuse("CLASS_NOT_OFFERED", "%d bytes make it %s; the season offers: %s", r.SizeBytes, class.Class, strings.Join(rules.Allow, ", "))
	}
	if class.MaxWork > 0 && r.Work > class.MaxWork {
		refuse("TOO_SLOW", "case %d costs %d; class %s allows %d a turn", r.WorkCase, r.Work, class.Class, class.MaxWork)
	}
	if r.Carried == nil {
		return
	}
	if class.MemoryFlatBytes == 0 && class.MemoryCellBytes == 0 {
		refuse("MEMORY_NOT_ALLOWED", "the manifest declares memory between turns; class %s allows none", class.Class)
	}
	for _, cells := range r.Carried.Cells {
		price := r.Carried.FlatBytes + r.Carried.CellBytes*cells
		if most := class.MemoryFlatBytes + class.MemoryCellBytes*cells; price > most {
			refuse("MEMORY_TOO_LARGE", "memory is %d bytes on a board of %d cells; class %s allows %d", price, cells, class.Class, most)
		}
	}
}

func (r Report) judgeGraph(rules GraphRules, refuse refuser) {
	if r.Opset != 0 && r.Opset < rules.OpsetMin {
		refuse("OPSET_UNSUPPORTED", "the graph is opset %d; the season's oldest is %d", r.Opset, rules.OpsetMin)
	}
	if rules.OpsetMax != 0 && r.Opset > rules.OpsetMax {
		refuse("OPSET_UNSUPPORTED", "the graph is opset %d; the season's newest is %d", r.Opset, rules.OpsetMax)
	}
	for _, op := range slices.Sorted(maps.Keys(r.Operators)) {
		if len(rules.OpAllowlist) > 0 && !slices.Contains(rules.OpAllowlist, op) {
			refuse("OP_NOT_ALLOWED", "node %.100q uses %.100s, which this season does not allow", r.Operators[op], op)
		}
	}
	if rules.ParamsMax > 0 && r.Params > rules.ParamsMax {
		refuse("PARAMS_EXCEEDED", "the graph has %d parameters; the season allows %d", r.Params, rules.ParamsMax)
	}
	if most := rules.InferUSMax * workPerMicrosecond; most > 0 && r.Kind == "model" && r.Work > most {
		refuse("TOO_SLOW", "case %d costs %d units of work; infer_us_max allows %d", r.WorkCase, r.Work, most)
	}
}
