package graph

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func (b *builder) fitted(outputs int, op string, a attrs, in ...string) []string {
	b.trailer = message{}.bytes(8, message{}.text(1, "ai.onnx.ml").int(2, 3))
	return b.multiple(outputs, "ai.onnx.ml."+op, a, in...)
}

// twoTrees has a tree of two forks and a stump. The rows of table reach the
// leaves that weigh 0 and 3, then 1 and 4, then 2 and 3, counting the weights from 0.
func twoTrees(prefix string, ids []int, weights []float32, more attrs) attrs {
	a := attrs{
		"nodes_treeids": []int{0, 0, 0, 0, 0, 7, 7, 7}, "nodes_nodeids": []int{0, 1, 2, 3, 4, 0, 1, 2},
		"nodes_modes":      []string{"BRANCH_LEQ", "LEAF", "BRANCH_GT", "LEAF", "LEAF", "BRANCH_NEQ", "LEAF", "LEAF"},
		"nodes_featureids": []int{0, 0, 1, 0, 0, 1, 0, 0}, "nodes_values": []float32{1, 0, 4, 0, 0, 5, 0, 0},
		"nodes_truenodeids": []int{1, 0, 3, 0, 0, 1, 0, 0}, "nodes_falsenodeids": []int{2, 0, 4, 0, 0, 2, 0, 0},
		prefix + "_treeids": []int{0, 0, 0, 7, 7}, prefix + "_nodeids": []int{1, 3, 4, 1, 2},
		prefix + "_ids": ids, prefix + "_weights": weights,
	}
	maps.Copy(a, more)
	return a
}

func regression(more attrs) attrs {
	a := twoTrees("target", []int{0, 0, 1, 0, 1}, []float32{1, 2, 3, 10, 20}, attrs{"n_targets": 2})
	maps.Copy(a, more)
	return a
}

func table() *tensor.Tensor { return shaped([]int{3, 2}, 1, 0, 2, 5, 3, 4) }

func fittedCases() []worked {
	one := func(name, op string, a attrs, want ...*tensor.Tensor) worked {
		return worked{name, 21, func(b *builder) []string { return b.fitted(len(want), op, a, b.input(table())) }, want}
	}
	pairs := func(values ...float32) *tensor.Tensor { return shaped([]int{3, 2}, values...) }
	labels := func(values ...int64) *tensor.Tensor { return list(tensor.I64, values...) }
	const low, high = 0.26894143, 0.7310586 // The logistic function at -1 and 1.
	zeros, two := make([]int, 5), []int{4, 9}
	return []worked{
		one("trees add", "TreeEnsembleRegressor", regression(attrs{"base_values": []float32{100, 0}}), pairs(111, 0, 102, 20, 110, 3)),
		one("trees average", "TreeEnsembleRegressor", regression(attrs{"aggregate_function": "AVERAGE"}), pairs(5.5, 0, 1, 10, 5, 1.5)),
		one("trees take the least", "TreeEnsembleRegressor", regression(attrs{"aggregate_function": "MIN"}), pairs(1, 0, 2, 20, 10, 3)),
		one("trees take the most", "TreeEnsembleRegressor", regression(attrs{"aggregate_function": "MAX"}), pairs(10, 0, 2, 20, 10, 3)),
		one("trees of three classes", "TreeEnsembleClassifier",
			twoTrees("class", []int{0, 1, 2, 0, 2}, []float32{1, 2, 3, 1, 1}, attrs{"classlabels_int64s": []int{5, 6, 7}, "post_transform": "SOFTMAX_ZERO"}),
			labels(5, 6, 7), shaped([]int{3, 3}, 1, 0, 0, 0, high, low, 0.11920292, 0, 0.8807971)),
		one("trees of two classes, by probability", "TreeEnsembleClassifier",
			twoTrees("class", zeros, []float32{0, 0.5, 0.25, 0.25, 0.25}, attrs{"classlabels_int64s": two}),
			labels(4, 9, 4), pairs(0.75, 0.25, 0.25, 0.75, 0.5, 0.5)),
		one("trees of two classes, by margin", "TreeEnsembleClassifier",
			twoTrees("class", zeros, []float32{-2, 0, -1, 0, 0}, attrs{"classlabels_int64s": two, "base_values": []float32{1}, "post_transform": "LOGISTIC"}),
			labels(4, 9, 4), pairs(high, low, low, high, 0.5, 0.5)),
		one("a linear regressor", "LinearRegressor", attrs{"targets": 2, "coefficients": []float32{1, 10, -1, 0}, "intercepts": []float32{0.5, 0}},
			pairs(1.5, -1, 52.5, -2, 43.5, -3)),
		one("a linear classifier", "LinearClassifier",
			attrs{"classlabels_ints": two, "coefficients": []float32{0, 0, 1, 0}, "intercepts": []float32{0, -2}, "post_transform": "SOFTMAX"},
			labels(4, 4, 9), pairs(high, low, 0.5, 0.5, low, high)),
		one("a scaler", "Scaler", attrs{"offset": []float32{1, 4}, "scale": []float32{2, -1}}, pairs(0, 4, 2, -1, 4, 0)),
		one("the greatest as a norm", "Normalizer", attrs{"norm": "MAX"}, pairs(1, 0, 0.4, 1, 0.75, 1)),
		one("the sum as a norm", "Normalizer", attrs{"norm": "L1"}, pairs(1, 0, 2./7, 5./7, 3./7, 4./7)),
		one("the length as a norm", "Normalizer", attrs{"norm": "L2"}, pairs(1, 0, 0.37139068, 0.9284767, 0.6, 0.8)),
		{"features picked at opset 9", 9, func(b *builder) []string {
			return []string{b.same(b.fitted(1, "ArrayFeatureExtractor", nil, b.input(table()), b.ints(1, 0))[0])}
		}, []*tensor.Tensor{pairs(0, 1, 5, 2, 4, 3)}},
	}
}

func TestTreesAndLinearModels(t *testing.T) { checkWorked(t, fittedCases()) }

func forestFile(a attrs) []byte {
	b := new(builder)
	return b.file(b.fitted(1, "TreeEnsembleRegressor", regression(a), b.input(table()))...)
}

// randomForest grows trees of a depth over rows of whole numbers, so that many splits tie.
func randomForest(seed uint64, trees, depth, rows int) ([]byte, []*tensor.Tensor) {
	const features, targets = 16, 3
	s, ints, modes := newSketch(nil, seed), map[string][]int{}, []string(nil)
	var splits, weights []float32
	add := func(name string, v int) { ints[name] = append(ints[name], v) }
	for i, size := 0, 2<<depth-1; i < trees*size; i++ {
		tree, id, mode := i/size, i%size, oneOf(s, "BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ")
		for target := 0; id >= size/2 && target < targets; target++ {
			mode, weights = "LEAF", append(weights, float32(s.between(-99, 99))/50)
			add("target_treeids", tree)
			add("target_nodeids", id)
			add("target_ids", target)
		}
		modes, splits = append(modes, mode), append(splits, float32(s.IntN(3)))
		add("nodes_treeids", tree)
		add("nodes_nodeids", id)
		add("nodes_featureids", s.IntN(features))
		add("nodes_missing_value_tracks_true", s.IntN(2))
		add("nodes_truenodeids", (2*id+1)%size)
		add("nodes_falsenodeids", (2*id+2)%size)
	}
	a := attrs{
		"n_targets": targets, "nodes_modes": modes, "nodes_values": splits, "target_weights": weights, "base_values": []float32{1, 0, -1},
		"aggregate_function": oneOf(s, "SUM", "AVERAGE", "MIN", "MAX"), "post_transform": oneOf(s, "NONE", "SOFTMAX", "LOGISTIC"),
	}
	for name, values := range ints {
		a[name] = values
	}
	x := tensor.New(tensor.F32, rows, features)
	for i := range x.Len() {
		tensor.View[float32](x)[i] = oneOf(s, 0, 0, 1, 1, 2, 2, float32(math.NaN()))
	}
	out := s.fitted(1, "TreeEnsembleRegressor", a, s.input(x))
	return append(s.file(out...), s.trailer...), s.inputs
}

// The digest pins arithmetic and prices. If it changes, so do the results of matches.
func TestFittedModelsGiveTheBitsOfEveryMachine(t *testing.T) {
	digest := sha256.New()
	add := func(file []byte, inputs []*tensor.Tensor) {
		_, usage, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{Surcharges: true}, Need{})
		fmt.Fprintln(digest, usage, err)
		for _, out := range checkPaths(t, rand.New(rand.NewPCG(1, 1)), file, inputs) {
			digest.Write(out.Data)
		}
	}
	for seed := range uint64(20) {
		add(randomForest(seed, 5, 4, 20))
	}
	for _, c := range fittedCases() {
		add(c.file())
	}
	if got, want := fmt.Sprintf("%x", digest.Sum(nil)), "45f6650fafb6a1c404c36112a49427224709df3959f0ee1865a738dc03b0d767"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkTreesAndDraws reports their time as a multiple of the time that their work stands for.
func BenchmarkTreesAndDraws(b *testing.B) {
	measure := func(name string, file []byte, inputs []*tensor.Tensor) {
		s := mustLoad(b, file, fastest()).NewSession()
		b.Run(name, func(b *testing.B) {
			start, work := processorTime(b), int64(0)
			for b.Loop() {
				_, usage, _ := s.Run(inputs, Limits{}, Need{})
				work += usage.Work
			}
			b.ReportMetric(workPerNanosecond*float64(processorTime(b)-start)/float64(work), "x-nominal")
		})
	}
	file, inputs := randomForest(1, 100, 12, 200)
	measure("large forest", file, inputs)
	for _, c := range fittedCases() {
		file, inputs := c.file()
		measure(c.name, file, []*tensor.Tensor{tensor.Of(tensor.F32, slices.Repeat(tensor.View[float32](inputs[0]), 5000), 15000, 2)})
	}
	for i, c := range drawnCases {
		g := new(builder)
		file := g.file(c.build(g))
		measure(fmt.Sprint("draws ", i), file, g.inputs)
	}
}

func TestBadTreesAreRefused(t *testing.T) {
	for want, a := range map[string]attrs{
		"leads back into itself":       {"nodes_truenodeids": []int{1, 0, 0, 0, 0, 1, 0, 0}},
		"tree 7 has no node 3":         {"nodes_truenodeids": []int{1, 0, 3, 0, 0, 3, 0, 0}},
		"tree 0 has node 1 twice":      {"nodes_nodeids": []int{0, 1, 1, 3, 4, 0, 1, 2}},
		"there is no target 1":         {"n_targets": 1},
		"there is no feature -1":       {"nodes_featureids": []int{-1, 0, 1, 0, 0, 1, 0, 0}},
		"the trees read 3 features":    {"nodes_featureids": []int{2, 0, 1, 0, 0, 1, 0, 0}},
		`"nodes_modes" has 1 entries`:  {"nodes_modes": []string{"LEAF"}},
		"1 base values for 2 targets":  {"base_values": []float32{1}},
		`"post_transform" is "PROBIT"`: {"post_transform": "PROBIT"},
	} {
		g, err := Load(forestFile(a), "")
		if err == nil {
			_, _, err = g.NewSession().Run([]*tensor.Tensor{table()}, Limits{}, Need{})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAForestIsChargedForItsDearestPaths(t *testing.T) {
	_, usage, err := mustLoad(t, forestFile(nil), fastest()).NewSession().Run([]*tensor.Tensor{table()}, Limits{}, Need{})
	const paths, conversions = 3*1024 + 2*(1024+32), 2 * 6 * 8
	if want := int64(1000 + 6*8 + conversions + 3*(64+paths) + 6*16); err != nil || usage.Work != want {
		t.Errorf("got %d (%v), want %d", usage.Work, err, want)
	}
}

func TestForestsHaveDigestsOfTheirOwn(t *testing.T) {
	digests := map[string]bool{}
	for _, a := range []attrs{nil, {"target_weights": make([]float32, 5)}, {"nodes_featureids": make([]int, 8)}} {
		report, _ := Inspect(forestFile(a))
		digests[report.TensorsDigest] = true
	}
	if len(digests) != 3 {
		t.Errorf("three forests have %d digests", len(digests))
	}
}
