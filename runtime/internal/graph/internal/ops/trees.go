package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	forkAttributes = "post_transform nodes_falsenodeids nodes_featureids nodes_hitrates nodes_missing_value_tracks_true nodes_modes nodes_truenodeids "
	treeAttributes = forkAttributes + "base_values base_values_as_tensor nodes_hitrates_as_tensor nodes_nodeids nodes_treeids nodes_values nodes_values_as_tensor "

	ensembleAttributes   = forkAttributes + "aggregate_function leaf_targetids leaf_weights membership_values n_targets nodes_falseleafs nodes_splits nodes_trueleafs tree_roots"
	classifierAttributes = treeAttributes + "class_ids class_nodeids class_treeids class_weights class_weights_as_tensor classlabels_int64s classlabels_strings"
	regressorAttributes  = treeAttributes + "aggregate_function n_targets target_ids target_nodeids target_treeids target_weights target_weights_as_tensor"
)

// planters read a node's trees once, at load, and return the function that prepares its calls.
var planters = map[string]func(*Call) func(*Call){
	"ai.onnx.ml.TreeEnsemble":           treeEnsemble,
	"ai.onnx.ml.TreeEnsembleClassifier": treeClassifier,
	"ai.onnx.ml.TreeEnsembleRegressor":  treeRegressor,
}

// plant readies a node that has trees.
func (n *Node) plant() (err error) {
	if planter := planters[n.source.Op]; planter != nil {
		defer catchRefusal(&err)
		n.prepare = planter(&Call{node: n.source})
	}
	return nil
}

func treeRegressor(c *Call) func(*Call) {
	f := c.listedForest("target", c.requiredInt("n_targets"))
	f.aggregate = c.choice("aggregate_function", "SUM", "AVERAGE", "MIN", "MAX")
	f.survey()
	return func(c *Call) { c.giveScores(f.scores(c), f.transform, tensor.F32) }
}

func treeClassifier(c *Call) func(*Call) {
	labels := c.classLabels("classlabels_int64s")
	f, classes := c.listedForest("class", len(labels)), c.intList("class_ids")
	// Of two classes, exporters score only the second, under either's id.
	binary := len(labels) == 2 && (!slices.Contains(classes, 0) || !slices.Contains(classes, 1))
	total := 0.0
	if binary {
		total = f.scoreOneClass()
	}
	f.survey()
	return func(c *Call) {
		scores := f.scores(c)
		if binary {
			scores = c.bothClasses(scores, total)
		}
		c.giveLabels(scores, labels)
		c.giveScores(scores, f.transform, tensor.F32)
	}
}

// scoreOneClass gives all votes to one target. It returns what two classes'
// scores add up to: 1 if the votes are probabilities, and 0 if they are margins.
func (f *forest) scoreOneClass() (total float64) {
	f.targets, f.base = 1, f.base[max(0, len(f.base)-1):]
	probabilities := f.transform == "NONE"
	for _, votes := range f.leaves {
		for i := range votes {
			votes[i].target, probabilities = 0, probabilities && votes[i].weight >= 0
		}
	}
	return float64(bit(probabilities))
}

// numberList returns a list that is given as floats, or as a tensor under the same name or with "_as_tensor".
func (c *Call) numberList(name string) []float64 {
	for _, a := range c.node.Attributes {
		if a.Name != name && a.Name != name+"_as_tensor" {
			continue
		}
		t := tensor.Of(tensor.F32, a.Floats, len(a.Floats))
		if len(a.Tensors) == 1 {
			t = a.Tensors[0].Value
		}
		list := make([]float64, t.Len())
		convert(tensor.Bytes(list), tensor.F64, t.Data, t.DType)
		return list
	}
	return nil
}

// column returns a list attribute that has n entries.
func (c *Call) column(name string, n int) []int64 { return ofLength(name, c.intList(name), n) }

func ofLength[T any](name string, list []T, n int) []T {
	if len(list) != n {
		refuse("attribute %q has %d entries, not %d", name, len(list), n)
	}
	return list
}

func entryBelow(what string, value int64, n int) int {
	if value < 0 || value >= int64(n) {
		refuse("there is no %s %d", what, value)
	}
	return int(value)
}

// bareForks returns a fork for each split, with its feature and its way for a NaN.
func (c *Call) bareForks(splits []float64) []fork {
	const tracks = "nodes_missing_value_tracks_true"
	forks := make([]fork, len(splits))
	for i, feature := range c.column("nodes_featureids", len(forks)) {
		forks[i] = fork{split: splits[i], feature: int32(entryBelow("feature", feature, maxAxis))}
	}
	if len(c.intList(tracks)) > 0 {
		for i, missing := range c.column(tracks, len(forks)) {
			forks[i].missing = missing != 0
		}
	}
	return forks
}

// treeNode names a fork or a leaf in the operators that list both together.
type treeNode struct{ tree, node int64 }

type treeIndex map[treeNode]branch

func (x treeIndex) find(tree, node int64) branch {
	at, ok := x[treeNode{tree, node}]
	if !ok {
		refuse("tree %d has no node %d", tree, node)
	}
	return at
}

var forkTests = []string{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"}

// listedForest reads a classifier's or a regressor's trees. The attributes of its votes start with prefix.
func (c *Call) listedForest(prefix string, targets int) *forest {
	f := &forest{targets: targets, base: c.numberList("base_values"), aggregate: "SUM", transform: c.choice("post_transform", postTransforms...)}
	listed := c.bareForks(c.numberList("nodes_values"))
	n := len(listed)
	var modes []string
	if a := c.attribute("nodes_modes", onnx.KindStrings); a != nil {
		modes = a.Strings
	}
	trees, nodes := c.column("nodes_treeids", n), c.column("nodes_nodeids", n)
	index, rooted := treeIndex{}, map[int64]bool{}
	for i, mode := range ofLength("nodes_modes", modes, n) {
		at := f.add(listed[i], mode)
		if index[treeNode{trees[i], nodes[i]}] = at; len(index) != i+1 {
			refuse("tree %d has node %d twice", trees[i], nodes[i])
		}
		if !rooted[trees[i]] { // A tree's first node is its root.
			rooted[trees[i]], f.roots = true, append(f.roots, at)
		}
	}
	yes, no := c.column("nodes_truenodeids", n), c.column("nodes_falsenodeids", n)
	for i, tree := range trees {
		if at := index.find(tree, nodes[i]); at >= 0 {
			f.forks[at].yes, f.forks[at].no = index.find(tree, yes[i]), index.find(tree, no[i])
		}
	}
	c.listedVotes(f, index, prefix)
	return f
}

// add appends a fork, or an empty leaf.
func (f *forest) add(k fork, mode string) branch {
	if mode == "LEAF" {
		f.leaves = append(f.leaves, nil)
		return ^branch(len(f.leaves) - 1)
	}
	test := slices.Index(forkTests, mode)
	if test < 0 {
		refuse("there is no mode %.40q", mode)
	}
	k.test = forkTest(test)
	f.forks = append(f.forks, k)
	return branch(len(f.forks) - 1)
}

func (c *Call) listedVotes(f *forest, index treeIndex, prefix string) {
	weights := c.numberList(prefix + "_weights")
	trees, nodes := c.column(prefix+"_treeids", len(weights)), c.column(prefix+"_nodeids", len(weights))
	for i, target := range c.column(prefix+"_ids", len(weights)) {
		if at := index.find(trees[i], nodes[i]); at < 0 {
			f.leaves[^at] = append(f.leaves[^at], vote{entryBelow(prefix, target, f.targets), weights[i]})
		}
	}
}

// treeEnsemble lists forks and leaves apart, and has one vote in each leaf.
func treeEnsemble(c *Call) func(*Call) {
	f := &forest{
		targets: c.requiredInt("n_targets"), forks: c.bareForks(c.numberList("nodes_splits")),
		aggregate: aggregates[entryBelow("aggregate_function", int64(c.int("aggregate_function", 1)), len(aggregates))],
		transform: postTransforms[entryBelow("post_transform", int64(c.int("post_transform", 0)), len(postTransforms))],
	}
	weights := c.numberList("leaf_weights")
	for i, target := range c.column("leaf_targetids", len(weights)) {
		f.leaves = append(f.leaves, []vote{{entryBelow("target", target, f.targets), weights[i]}})
	}
	yes, no, members := c.branches(f, "nodes_true"), c.branches(f, "nodes_false"), c.numberList("membership_values")
	for i, mode := range ofLength("nodes_modes", c.numberList("nodes_modes"), len(f.forks)) {
		if !(mode >= 0 && mode <= float64(inSet)) {
			refuse("there is no mode %v", mode)
		}
		k := &f.forks[i]
		if k.yes, k.no, k.test = yes[i], no[i], forkTest(mode); k.test == inSet {
			k.set, members = int32(len(f.sets)), f.takeSet(members)
		}
	}
	for _, root := range c.intList("tree_roots") {
		f.roots = append(f.roots, branch(entryBelow("node", root, len(f.forks))))
	}
	f.survey()
	return func(c *Call) { c.giveScores(f.scores(c), f.transform, floatType(c.In[0])) }
}

// branches reads where one side of each of a TreeEnsemble's forks leads.
func (c *Call) branches(f *forest, side string) []branch {
	all, leafs := make([]branch, len(f.forks)), c.column(side+"leafs", len(f.forks))
	for i, id := range c.column(side+"nodeids", len(all)) {
		if leafs[i] != 0 {
			all[i] = ^branch(entryBelow("leaf", id, len(f.leaves)))
		} else {
			all[i] = branch(entryBelow("node", id, len(f.forks)))
		}
	}
	return all
}

// takeSet adds the values before the first NaN as a set, and returns those after it.
func (f *forest) takeSet(members []float64) (rest []float64) {
	if end := slices.IndexFunc(members, math.IsNaN); end >= 0 {
		members, rest = members[:end], members[end+1:]
	}
	slices.Sort(members)
	f.sets = append(f.sets, members)
	return rest
}
