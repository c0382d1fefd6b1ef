package adapter

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
)

// BenchmarkWorstOperations gives operators the arguments that suit them least,
// and reports their best time for each operation that they are charged.
func BenchmarkWorstOperations(b *testing.B) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	text := func(part string, n int) string { return `"` + strings.Repeat(part, n) + `"` }
	for _, c := range []struct{ name, item, body string }{
		{"sum", `1`, `{"+":[X,1]}`},
		{"remainder, distant", `1.7e308`, `{"%":[X,1.3e-315]}`},
		{"remainder, near", `30000.5`, `{"%":[X,1.3]}`},
		{"product, subnormal", `1.3e-315`, `{"*":[X,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1,1.1]}`},
		{"numbers from text", `"1.5"`, `{"+":` + list("X", 14) + `}`},
		{"subnormal from text", `"1.3e-315"`, `{"+":[X,1]}`},
		{"huge from text", `"1e309"`, `{"<":[X,null]}`},
		{"halfway from text", `"9007199254740993.0"`, `{"+":[X,1]}`},
		{"long halfway from text", `"1.00000000000000011102230246251565404236316680908203125e300"`, `{"+":[X,1]}`},
		{"text from number", `1.2345678e-300`, `{"cat":[X]}`},
		{"text from list", list(`1.5`, 100), `{"length":{"upper":[X]}}`},
		{"text with escapes", `[` + list(`"\n"`, 100) + `]`, `{"cat":[X]}`},
		{"upper, short", `"ß"`, `{"upper":[X]}`},
		{"lower, long", text("Σa", 200), `{"lower":[X]}`},
		{"in", text("a", 4000), `{"in":["` + strings.Repeat("a", 99) + `b",X]}`},
		{"slice of text", text("é", 200), `{"slice":[X,null,null,-1]}`},
		{"try", `1`, `{"try":[{"length":[X]},0]}`},
		{"try, deep", `1`, `{"try":[` + strings.Repeat(`{"!":[`, 30) + `{"length":[X]}` + strings.Repeat(`]}`, 30) + `,0]}`},
		{"distinct", `[[1],[2],[3],[4],[5],[6],[7],[8]]`, `{"distinct":[X]}`},
		{"sort", `["b","a"]`, `{"sort":[X]}`},
		{"tiny tensors", `[1,1,1,1,1,1,1,1]`, `{"transpose":[{"zeros":[X,"i8"]}]}`},
		{"unstack", `[100,1]`, `{"unstack":[{"zeros":[X,"i8"]},0]}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			source := fmt.Sprintf(`{"map":[{"var":""},%s]}`, strings.ReplaceAll(c.body, "X", `{"var":""}`))
			program, err := new(Compiler).Compile("adapter", []byte(source))
			if err != nil {
				b.Fatal(err)
			}
			m, items, best := &Machine{Surcharges: true}, []byte(list(c.item, 200)), math.Inf(1)
			for b.Loop() {
				m.Reset()
				root, _ := m.Arena.Parse(items)
				watch, ops := guard.New(0, guard.Slowness), int64(0)
				if _ = watch.Run(b.Context(), time.Hour, func() { _, ops, err = m.Run(program, root, 1<<40) }); err != nil {
					b.Fatal(err)
				}
				best = min(best, float64(watch.Spent())/float64(ops))
			}
			b.ReportMetric(best, "ns/operation")
		})
	}
}
