package ops

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Fitted reports whether an operator is of ai.onnx.ml, whose models keep their
// weights in attributes. Those that score a table of features compute in f64.
func Fitted(name string) bool { return strings.HasPrefix(name, "ai.onnx.ml.") }

// features returns the first input as f64, with its numbers of rows and columns.
func (c *Call) features() (x *tensor.Tensor, rows, cols int) {
	in := c.In[0]
	numberType(in)
	needRank(in, 1, 2)
	rows, cols, _ = around(in.Shape, len(in.Shape)-1)
	c.charge(priceRun, rows)
	return c.converted(in, tensor.F64), rows, cols
}

// floatList returns an attribute of any length, or nil.
func (c *Call) floatList(name string) []float32 {
	if a := c.attribute(name, onnx.KindFloats); a != nil {
		return a.Floats
	}
	return nil
}

// intList returns an attribute of any length, or nil.
func (c *Call) intList(name string) []int64 {
	if a := c.attribute(name, onnx.KindInts); a != nil {
		return a.Ints
	}
	return nil
}

// classLabels returns those of a classifier, from the attribute that holds whole numbers.
func (c *Call) classLabels(name string) []int64 {
	labels := c.intList(name)
	if len(labels) == 0 {
		refuse("attribute %q is required: train on classes that are whole numbers, not text", name)
	}
	return labels
}

// postTransforms are in the order of the numbers that TreeEnsemble gives them.
var postTransforms = []string{"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"}

// giveScores transforms each row of an f64 table, and gives it as the next output.
func (c *Call) giveScores(scores *tensor.Tensor, transform string, dtype tensor.DType) {
	if transform != "NONE" {
		c.charge(priceSlow+priceRun, scores.Len())
		c.then(func() {
			for row := range slices.Chunk(tensor.View[float64](scores), scores.Shape[1]) {
				transformScores(row, transform)
			}
		})
	}
	c.convert(c.output(dtype, scores.Shape...), scores)
}

func transformScores(row []float64, transform string) {
	if transform == "LOGISTIC" {
		for i, score := range row {
			row[i] = logistic(score)
		}
		return
	}
	top, sum := slices.Max(row), 0.0
	for i, score := range row {
		if row[i] = 0; transform == "SOFTMAX" || math.Abs(score) > 1e-7 {
			row[i] = kernel.Exp64(score - top)
		}
		sum += row[i]
	}
	for i := 0; i < len(row) && sum != 0; i++ {
		row[i] /= sum
	}
}

// giveLabels gives the label of each row's first best score as the next output.
func (c *Call) giveLabels(scores *tensor.Tensor, labels []int64) {
	out := c.output(tensor.I64, scores.Shape[0])
	c.charge(priceElement, scores.Len())
	c.then(func() {
		for r := range out.Len() {
			row, best := tensor.View[float64](scores)[r*len(labels):][:len(labels)], 0
			for i, score := range row {
				if score > row[best] {
					best = i
				}
			}
			tensor.View[int64](out)[r] = labels[best]
		}
	})
}

// bothClasses makes two columns of one that scores the second class. Each row then adds up to total.
func (c *Call) bothClasses(second *tensor.Tensor, total float64) *tensor.Tensor {
	both := c.temp(tensor.F64, second.Len(), 2)
	c.then(func() {
		pairs := tensor.View[float64](both)
		for i, score := range tensor.View[float64](second) {
			pairs[2*i], pairs[2*i+1] = total-score, score
		}
	})
	return both
}

// linearScores has a column for each of so many rows of coefficients.
func (c *Call) linearScores(targets int) *tensor.Tensor {
	x, rows, cols := c.features()
	weights, intercepts := c.floatList("coefficients"), c.floatList("intercepts")
	if targets < 1 || len(weights) != targets*cols || len(intercepts) != 0 && len(intercepts) != targets {
		refuse("%d coefficients and %d intercepts do not make %d scores of %v", len(weights), len(intercepts), targets, c.In[0])
	}
	scores := c.temp(tensor.F64, rows, targets)
	c.charge(priceWindow, rows, targets, cols+1)
	c.then(func() {
		for i := range scores.Len() {
			c.env.Guard.Look()
			row, target, sum := tensor.View[float64](x)[i/targets*cols:][:cols], i%targets, 0.0
			for j, w := range weights[target*cols:][:cols] {
				sum += float64(row[j] * float64(w))
			}
			if len(intercepts) > 0 {
				sum += float64(intercepts[target])
			}
			tensor.View[float64](scores)[i] = sum
		}
	})
	c.charge(priceRun, scores.Len())
	return scores
}

func linearRegressor(c *Call) {
	c.giveScores(c.linearScores(c.int("targets", 1)), c.choice("post_transform", postTransforms...), tensor.F32)
}

func linearClassifier(c *Call) {
	labels := c.classLabels("classlabels_ints")
	var scores *tensor.Tensor
	if len(labels) == 2 && len(c.floatList("intercepts")) == 1 {
		scores = c.bothClasses(c.linearScores(1), 0)
	} else {
		scores = c.linearScores(len(labels))
	}
	c.giveLabels(scores, labels)
	c.giveScores(scores, c.choice("post_transform", postTransforms...), tensor.F32)
}

// mapRows gives an f32 output of the input's shape. write fills each of its rows.
func (c *Call) mapRows(x *tensor.Tensor, cols int, write func(out []float32, row []float64)) {
	out := c.output(tensor.F32, x.Shape...)
	c.charge(priceSmooth, x.Len())
	c.then(func() {
		for at := 0; at < out.Len(); at += cols {
			write(tensor.View[float32](out)[at:][:cols], tensor.View[float64](x)[at:][:cols])
		}
	})
}

func featureScaler(c *Call) {
	x, _, cols := c.features()
	offset, scale := c.floatList("offset"), c.floatList("scale")
	if len(offset) != len(scale) || len(scale) != 1 && len(scale) != cols {
		refuse("%d offsets and %d scales do not suit %v", len(offset), len(scale), c.In[0])
	}
	c.mapRows(x, cols, func(out []float32, row []float64) {
		for i, v := range row {
			at := min(i, len(scale)-1)
			out[i] = float32((v - float64(offset[at])) * float64(scale[at]))
		}
	})
}

func featureNormalizer(c *Call) {
	x, _, cols := c.features()
	kind := c.choice("norm", "MAX", "L1", "L2")
	c.mapRows(x, cols, func(out []float32, row []float64) {
		norm := normOfRow(row, kind)
		if norm == 0 {
			norm = 1
		}
		for i, v := range row {
			out[i] = float32(v / norm)
		}
	})
}

func normOfRow(row []float64, kind string) (norm float64) {
	switch kind {
	case "L1":
		for _, v := range row {
			norm += math.Abs(v)
		}
		return norm
	case "L2":
		for _, v := range row {
			norm += float64(v * v)
		}
		return math.Sqrt(norm)
	}
	return slices.Max(row)
}

// featureExtractor is ArrayFeatureExtractor, which picks from the last axis.
func featureExtractor(c *Call) {
	in, indices := c.In[0], c.In[1]
	needRank(in, 1, onnx.MaxRank)
	checkIndices(indices)
	last, picks, width := len(in.Shape)-1, indices.Len(), in.DType.Size()
	shape := append(slices.Clone(in.Shape[:last]), picks)
	if last == 0 {
		shape = []int{1, picks}
	}
	out, cols := c.output(in.DType, shape...), in.Shape[last]
	c.charge(priceRun, out.Len())
	c.Fallible = true
	c.then(func() {
		for i := range out.Len() {
			index := indexAt(indices, i%picks)
			if index < 0 || index >= int64(cols) {
				c.err = fmt.Errorf("index %d is outside the last axis of %v", index, in)
				return
			}
			copy(out.Data[i*width:][:width], in.Data[(i/picks*cols+int(index))*width:])
		}
	})
}
