package ladder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
)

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

// Judge holds a report to a season's rules. It returns the entry's weight class, which
// is zero for one above every class, and the foremost reason not to admit it, or nil.
func Judge(report measure.Report, season Season) (WeightClass, *refusal.Error) {
	var found []*refusal.Error
	refuse := func(code, format string, args ...any) {
		found = append(found, &refusal.Error{Code: code, Detail: fmt.Sprintf(format, args...)})
	}
	rules := season.Rules
	if !slices.Contains(rules.Entries.Kinds, report.Kind) {
		refuse("KIND_NOT_ALLOWED", "the entry's kind is %s; the season admits: %s", report.Kind, strings.Join(rules.Entries.Kinds, ", "))
	}
	if report.Failure != nil {
		found = append(found, report.Failure)
	}
	var class WeightClass
	if i := slices.IndexFunc(season.WeightClasses, func(c WeightClass) bool { return report.SizeBytes <= c.MaxBytes }); i >= 0 {
		class = season.WeightClasses[i]
		judgeClass(report, class, rules.Classes, refuse)
	} else {
		refuse("TOO_LARGE", "the entry's files are %d bytes, above every weight class", report.SizeBytes)
	}
	judgeGraph(report, rules.Graph, refuse)

	if len(found) == 0 {
		return class, nil
	}
	return class, slices.MinFunc(found, func(a, b *refusal.Error) int {
		return slices.Index(precedence, a.Code) - slices.Index(precedence, b.Code)
	})
}

type refuser func(code, format string, args ...any)

func judgeClass(r measure.Report, class WeightClass, rules ClassRules, refuse refuser) {
	if len(rules.Allow) > 0 && !slices.Contains(rules.Allow, class.Class) {
		refuse("CLASS_NOT_OFFERED", "%d bytes make it %s; the season offers: %s", r.SizeBytes, class.Class, strings.Join(rules.Allow, ", "))
	}
	if most := r.Cap(class.MaxWork); most > 0 && r.Work > most+r.BankFuel {
		refuse("TOO_SLOW", "case %d costs %d; class %s allows %d a turn", r.WorkCase, r.Work, class.Class, most)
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

func judgeGraph(r measure.Report, rules GraphRules, refuse refuser) {
	if r.Opset != 0 && r.Opset < rules.OpsetMin {
		refuse("OPSET_UNSUPPORTED", "the graph is opset %d; the season's oldest is %d", r.Opset, rules.OpsetMin)
	}
	if rules.OpsetMax != 0 && r.Opset > rules.OpsetMax {
		refuse("OPSET_UNSUPPORTED", "the graph is opset %d; the season's newest is %d", r.Opset, rules.OpsetMax)
	}
	allowed := func(op string) bool { return len(rules.OpAllowlist) == 0 || slices.Contains(rules.OpAllowlist, op) }
	if uses := measure.UsesOutside(r.Operators, allowed); uses != "" {
		refuse("OP_NOT_ALLOWED", "%s, which this season does not allow", uses)
	}
	if rules.ParamsMax > 0 && r.Params > rules.ParamsMax {
		refuse("PARAMS_EXCEEDED", "the graph has %d parameters; the season allows %d", r.Params, rules.ParamsMax)
	}
	if most := rules.InferUSMax * workPerMicrosecond; most > 0 && r.Kind == entry.KindModel && r.Work > most {
		refuse("TOO_SLOW", "case %d costs %d units of work; infer_us_max allows %d", r.WorkCase, r.Work, most)
	}
}
