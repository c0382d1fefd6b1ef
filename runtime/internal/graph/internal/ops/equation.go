package ops

import (
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// The limits of an Einsum.
const (
	maxFactors  = 16
	maxEquation = 1024
)

// A label names an axis in an Einsum. It is a letter or, for the axes that "..."
// stands for, a number that counts from the last of them.
type label = byte

// equation is the labels of an Einsum's inputs and output, and the size of each label.
type equation struct {
	in    [][]label
	out   []label
	sizes [128]int
}

func parseEquation(text string, inputs []*tensor.Tensor) *equation {
	if len(text) > maxEquation || len(inputs) > maxFactors {
		refuse("it takes up to %d inputs, and an equation of up to %d characters", maxFactors, maxEquation)
	}
	left, right, explicit := strings.Cut(strings.ReplaceAll(text, " ", ""), "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(inputs) {
		refuse("the equation %q has %d terms for %d inputs", text, len(terms), len(inputs))
	}
	e, unnamed := new(equation), 0
	for l := range e.sizes {
		e.sizes[l] = 1
	}
	for i, t := range inputs {
		spare := max(0, len(t.Shape)-len(strings.Replace(terms[i], "...", "", 1)))
		e.addInput(terms[i], labelsOf(terms[i], spare), t)
		unnamed = max(unnamed, spare)
	}
	if !explicit {
		right = "..." + unrepeated(left)
	}
	e.out = labelsOf(right, unnamed)
	for i, l := range e.out {
		if slices.Contains(e.out[:i], l) || l >= onnx.MaxRank && !strings.Contains(left, string(rune(l))) {
			refuse("the output of %q repeats %c, or no input has it", text, l)
		}
	}
	return e
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// labelsOf reads a term in which "..." stands for so many axes.
func labelsOf(term string, unnamed int) []label {
	before, after, dots := strings.Cut(term, "...")
	if strings.ContainsFunc(before+after, func(r rune) bool { return !isLetter(r) }) {
		refuse(`the term %q may hold only letters and one "..."`, term)
	}
	labels := []label(before)
	for ; dots && unnamed > 0; unnamed-- {
		labels = append(labels, label(unnamed-1))
	}
	return append(labels, after...)
}

// unrepeated returns the letters that occur once, in ASCII's order.
func unrepeated(text string) string {
	var letters []rune
	for r := 'A'; r <= 'z'; r++ {
		if isLetter(r) && strings.Count(text, string(r)) == 1 {
			letters = append(letters, r)
		}
	}
	return string(letters)
}

// addInput learns the sizes of an input's labels. A size of 1 stretches to that of another input.
func (e *equation) addInput(term string, labels []label, t *tensor.Tensor) {
	if len(labels) != len(t.Shape) {
		refuse("the term %q does not name the axes of %v", term, t)
	}
	for axis, l := range labels {
		size := t.Shape[axis]
		if e.sizes[l] == 1 {
			e.sizes[l] = size
		}
		if size != 1 && size != e.sizes[l] || size != t.Shape[slices.Index(labels, l)] {
			refuse("axis %d of %v, in the term %q, must have the size %d", axis, t, term, e.sizes[l])
		}
	}
	e.in = append(e.in, labels)
}

func (e *equation) shape(labels []label) (shape []int) {
	for _, l := range labels {
		shape = append(shape, e.sizes[l])
	}
	return shape
}

func (e *equation) count(labels []label) int { return tensor.Product(e.shape(labels)) }
