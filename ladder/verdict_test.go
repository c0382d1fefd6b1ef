package ladder

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
)

func TestJudge(t *testing.T) {
	type season struct {
		measure.Report
		Rules
		nano *WeightClass
	}
	memory := func(s *season) { s.Carried = &measure.Carried{FlatBytes: 10, CellBytes: 2, Cells: [2]int64{100, 1000}} }
	for _, c := range []struct {
		want   string
		change func(*season)
	}{
		{"", func(*season) {}},
		{"KIND_NOT_ALLOWED: the entry's kind is model", func(s *season) { s.Entries.Kinds = []string{"program"} }},
		{"TOO_LARGE", func(s *season) { s.SizeBytes = 64<<20 + 1 }},
		{"CLASS_NOT_OFFERED: 16385 bytes make it micro", func(s *season) { s.SizeBytes++; s.Classes.Allow = []string{"nano"} }},
		{"MEMORY_NOT_ALLOWED", memory},
		{"MEMORY_TOO_LARGE: memory is 210 bytes", func(s *season) { memory(s); s.nano.MemoryCellBytes = 2 }},
		{"MEMORY_TOO_LARGE: memory is 2010 bytes", func(s *season) { memory(s); s.nano.MemoryFlatBytes = 2009 }},
		{"", func(s *season) { memory(s); s.nano.MemoryFlatBytes = 2010 }},
		{"OPSET_UNSUPPORTED", func(s *season) { s.Graph.OpsetMax = 19 }},
		{"OPSET_UNSUPPORTED", func(s *season) { s.Graph.OpsetMin = 21 }},
		{`OP_NOT_ALLOWED: node "/act" uses Gelu`, func(s *season) { s.Graph.OpAllowlist = []string{"Conv"} }},
		{`OP_NOT_ALLOWED: node "/conv" uses Conv, node "/act" uses Gelu`, func(s *season) { s.Graph.OpAllowlist = []string{"Add"} }},
		{"PARAMS_EXCEEDED", func(s *season) { s.Graph.ParamsMax = 999 }},
		{"TOO_SLOW: case 7", func(s *season) { s.nano.MaxWork = 49_999 }},
		{"TOO_SLOW: case 7", func(s *season) { s.Graph.InferUSMax = 4 }},
		{"", func(s *season) { s.Graph.InferUSMax = 5 }},
		// A kind with twice the turn has twice the cap, and its bank lies on top.
		{"", func(s *season) { s.Kind, s.Stretch, s.nano.MaxWork = "python", 2, 25_000 }},
		{"TOO_SLOW: case 7 costs 50000; class nano allows 49998", func(s *season) { s.Kind, s.Stretch, s.nano.MaxWork = "python", 2, 24_999 }},
		{"", func(s *season) { s.Kind, s.BankFuel, s.nano.MaxWork = "program", 1, 49_999 }},
		{"", func(s *season) { s.Kind, s.Graph.InferUSMax = "javascript", 4 }},
		{"KIND_NOT_ALLOWED", func(s *season) {
			s.Kind, s.Failure, s.Entries.Kinds = "python", &refusal.Error{Code: "SYNTAX_ERROR"}, []string{"model", "program"}
		}},
		// A file that cannot be read comes first, and a failed case after the season's rules.
		{"PARSE_FAILED", func(s *season) { s.Failure = &refusal.Error{Code: "PARSE_FAILED"}; s.Graph.ParamsMax = 1 }},
		{"PARAMS_EXCEEDED", func(s *season) { s.Failure = &refusal.Error{Code: "ADAPTER_INVALID"}; s.Graph.ParamsMax = 1 }},
	} {
		classes := classesWithoutMemory()
		s := season{Rules: defaultRules(), nano: &classes[0], Report: measure.Report{
			Kind: "model", SizeBytes: 16 << 10, Opset: 20, Params: 1000, Work: 50_000, WorkCase: 7,
			Operators: map[string]string{"Conv": "/conv", "Gelu": "/act"},
		}}
		c.change(&s)
		class, refused := Judge(s.Report, Season{Rules: s.Rules, WeightClasses: classes})
		if c.want == "" && (refused != nil || class.Class != "nano") || c.want != "" && (refused == nil || !strings.HasPrefix(refused.Error(), c.want)) {
			t.Errorf("got %v in class %q, want %q", refused, class.Class, c.want)
		}
	}
}
