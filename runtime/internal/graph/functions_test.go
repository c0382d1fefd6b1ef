package graph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// reference is an attribute that takes the value of the caller's float of that name.
type reference string

// function defines local.name over so many inputs. build returns its output.
func (b *builder) function(name string, inputs int, defaults attrs, build func(in []string) string) {
	f := message{}.text(1, name).text(10, "local").bytes(9, message{}.int(2, 21)).bytes(9, message{}.text(1, "local").int(2, 1))
	var in []string
	for range inputs {
		in = append(in, b.name())
		f = f.text(4, in[len(in)-1])
	}
	for name, value := range defaults {
		f = f.bytes(11, encodeAttribute(name, value))
	}
	graph := b.graph
	b.graph, b.inFunction = nil, true
	f = append(f.text(5, build(in)), b.graph...)
	b.graph, b.inFunction = graph, false
	b.trailer = b.trailer.bytes(25, f)
}

func functionCases() []worked {
	return []worked{{"functions with attributes and optional inputs", 21, func(b *builder) []string {
		b.trailer = b.trailer.bytes(8, message{}.text(1, "local").int(2, 1))
		b.function("Leak", 2, attrs{"slope": 0.5}, func(in []string) string {
			return b.node("Clip", nil, b.node("LeakyRelu", attrs{"alpha": reference("slope")}, in[0]), in[1])
		})
		b.function("Twice", 1, attrs{"rate": 1.0}, func(in []string) string {
			return b.node("local.Leak", nil, b.node("local.Leak", attrs{"slope": reference("rate")}, in[0]))
		})
		x := b.input(vector(-8, 3))
		return []string{b.node("local.Twice", attrs{"rate": 0.25}, x), b.node("local.Leak", nil, x, b.constant(shaped(nil, -3)))}
	}, []*tensor.Tensor{vector(-1, 3), vector(-3, 3)}}}
}

func TestFunctions(t *testing.T) { checkWorked(t, functionCases()) }

func TestFunctionsAreBounded(t *testing.T) {
	for want, define := range map[string]func(b *builder){
		"a function calls itself": func(b *builder) {
			b.function("F0", 1, nil, func(in []string) string { return b.node("local.F0", nil, in...) })
		},
		"larger than a file may be": func(b *builder) {
			for i := range 30 {
				next := fmt.Sprint("local.F", i+1)
				b.function(fmt.Sprint("F", i), 1, nil, func(in []string) string { return b.node(next, nil, b.node(next, nil, in...)) })
			}
			b.function("F30", 1, nil, func(in []string) string { return in[0] })
		},
		"takes 0 inputs":               func(b *builder) { b.function("F0", 0, nil, func([]string) string { return "y" }) },
		`nothing gives the output "y"`: func(b *builder) { b.function("F0", 1, nil, func([]string) string { return "y" }) },
	} {
		file, _ := worked{opset: 21, build: func(b *builder) []string {
			define(b)
			return []string{b.node("local.F0", nil, b.input(vector(1)))}
		}}.file()
		if _, err := Load(file, ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
