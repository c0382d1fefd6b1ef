package graph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func opsetCases() []worked {
	type out = []*tensor.Tensor
	const ln2 = 0.6931472
	zeros := tensor.New(tensor.F32, 1, 2, 2)
	all := func(v float32) *tensor.Tensor { return shaped(zeros.Shape, v, v, v, v) }
	softmaxes := func(b *builder) []string {
		x := b.input(zeros)
		return []string{b.node("Softmax", nil, x), b.node("LogSoftmax", attrs{"axis": -2}, x), b.node("Softmax", attrs{"axis": -1}, x)}
	}
	return []worked{
		{"Softmax of opset 12 spans the later axes", 12, softmaxes, out{all(0.25), all(-2 * ln2), all(0.5)}},
		{"Softmax of opset 13 does not", 13, softmaxes, out{all(0.5), all(-ln2), all(0.5)}},
		{"lists are attributes in opset 11", 11, func(b *builder) []string {
			x := b.node("Unsqueeze", attrs{"axes": []int{0, -1}}, b.input(vector(1, 2, 3)))
			parts := b.multiple(2, "Split", attrs{"axis": 1, "split": []int{2, 1}}, x)
			return []string{
				b.node("Squeeze", attrs{"axes": []int{0}}, parts[0]), b.node("Squeeze", nil, parts[1]),
				b.node("ReduceSum", attrs{"axes": []int{1}, "keepdims": 0}, x),
			}
		}, out{shaped([]int{2, 1}, 1, 2), shaped(nil, 3), shaped([]int{1, 1}, 6)}},
	}
}

func TestOlderOpsets(t *testing.T) { checkWorked(t, opsetCases()) }

func TestANewerOpsetLoadsUnlessANodeUsesSomethingNew(t *testing.T) {
	for want, a := range map[string]attrs{"<nil>": nil, `attribute "novel" is unknown`: {"novel": 1}} {
		b := new(builder)
		_, err := Load(b.fileAt(inference.MaxOpset+5, b.node("Relu", a, b.input(vector(1)))), "")
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestARefusalListsEveryOperator(t *testing.T) {
	_, err := Load(fileOf(func(b *builder, x string) string {
		return b.loop(1, "", "", b.node("STFT", nil, x), func(_, condition, v string) []string {
			return []string{condition, b.node("DFT", nil, b.node("Det", nil, v))}
		})[0]
	}), "")
	if want := `OP_NOT_ALLOWED: node "t6" uses DFT, node "t5" uses Det, node "t1" uses STFT;`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
