package graph

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// varying is an input with values from -1 to 1.
func (s *sketch) varying(shape ...int) string {
	t := tensor.New(tensor.F32, shape...)
	for i := range t.Len() {
		tensor.View[float32](t)[i] = float32(s.between(-1000, 1000)) / 1000
	}
	return s.input(t)
}

func (s *sketch) maybe(name string) string { return oneOf(s, "", name, name) }

// recurrentGraph is one RNN, GRU or LSTM. With batchFirst it computes the same in the other layout.
func recurrentGraph(seed uint64, batchFirst bool) ([]byte, []*tensor.Tensor) {
	s := newSketch(nil, seed)
	op, direction := oneOf(s, "RNN", "GRU", "LSTM"), oneOf(s, "forward", "reverse", "bidirectional")
	gates, directions := map[string]int{"RNN": 1, "GRU": 3, "LSTM": 4}[op], 1+strings.Count(direction, "bi")
	steps, batch, width, size := s.between(1, 5), oneOf(s, 1, 1, 2, 9), s.between(1, 20), oneOf(s, 1, 5, 16, 35)
	a := attrs{"direction": direction, "hidden_size": size}
	s.drawActivations(a, directions*max(1, gates-1))
	turn := func(name string, perm ...int) string {
		if !batchFirst || name == "" {
			return name
		}
		a["layout"] = 1
		return s.node("Transpose", attrs{"perm": perm}, name)
	}
	lengths := tensor.New(tensor.I32, batch)
	for i := range batch {
		tensor.View[int32](lengths)[i] = int32(s.between(min(1, batch-1-i), steps))
	}
	state := func() string { return turn(s.maybe(s.varying(directions, batch, size)), 1, 0, 2) }
	in := []string{
		turn(s.varying(steps, batch, width), 1, 0, 2), s.floats(0.4, directions, gates*size, width),
		s.floats(0.2, directions, gates*size, size), s.maybe(s.floats(0.5, directions, 2*gates*size)), s.maybe(s.input(lengths)), state(),
	}
	switch op {
	case "GRU":
		a["linear_before_reset"] = s.IntN(2)
	case "LSTM":
		a["input_forget"], in = s.IntN(2), append(in, state(), s.maybe(s.floats(0.5, directions, 3*size)))
	}
	out := s.multiple(2+gates/4, op, a, in...)
	out[0] = turn(out[0], 1, 2, 0, 3)
	for i := range out[1:] {
		out[1+i] = turn(out[1+i], 1, 0, 2)
	}
	return s.file(out...), s.inputs
}

func (s *sketch) drawActivations(a attrs, n int) {
	if s.IntN(3) == 0 {
		a["clip"] = 0.7
	}
	if s.IntN(2) == 0 {
		return
	}
	// Runtimes differ on which activations take an entry of the two lists, so the entries are equal.
	var names []string
	for range n {
		names = append(names, oneOf(s, "Relu", "Tanh", "Sigmoid", "Affine", "LeakyRelu", "ThresholdedRelu",
			"ScaledTanh", "HardSigmoid", "Elu", "Softsign", "Softplus"))
	}
	a["activations"], a["activation_alpha"], a["activation_beta"] = names, slices.Repeat([]float32{0.3137}, n), slices.Repeat([]float32{0.6}, n)
}

// checkDigest runs graphs on every path, and pins their results and charges.
func checkDigest(t *testing.T, want string, count uint64, graph func(seed uint64) ([]byte, []*tensor.Tensor)) {
	digest := sha256.New()
	for seed := range count {
		file, inputs := graph(seed)
		outputs := checkPaths(t, rand.New(rand.NewPCG(seed, 1)), file, inputs)
		_, usage, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{Surcharges: true}, Need{})
		if fmt.Fprintln(digest, usage); err != nil {
			t.Fatalf("graph %d: %v", seed, err)
		}
		for _, out := range outputs {
			digest.Write(out.Data)
		}
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRecurrentResultsAreThoseOfEveryMachine(t *testing.T) {
	checkDigest(t, "d15c4706724cffe24d9563223e6d7a37203e60282bd6313eb4cadbe6cc9d3c03", 100, func(seed uint64) ([]byte, []*tensor.Tensor) {
		return recurrentGraph(seed, seed%2 == 0)
	})
}

func runOnce(t *testing.T, file []byte, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	outputs, _, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{}, Need{})
	return outputs, err
}

func TestRecurrentLayoutsAgree(t *testing.T) {
	for seed := range uint64(100) {
		var results [2][]*tensor.Tensor
		for i := range results {
			file, inputs := recurrentGraph(seed, i == 1)
			var err error
			if results[i], err = runOnce(t, file, inputs); err != nil {
				t.Fatal(err)
			}
		}
		if err := difference(results[1], results[0], Need{}); err != nil {
			t.Errorf("graph %d: %v", seed, err)
		}
	}
}

func TestRecurrentRefusals(t *testing.T) {
	for want, c := range map[string]struct {
		attrs         attrs
		width, length int
	}{
		"hidden_size of 3":              {attrs{"hidden_size": 3}, 5, 1},
		"must be f32[1 6 4]":            {nil, 4, 1},
		"must be f32[2 6 5]":            {attrs{"direction": "bidirectional"}, 5, 1},
		"takes 2 activations, not 1":    {attrs{"activations": []string{"Tanh"}}, 5, 1},
		`no activation "Swish"`:         {attrs{"activations": []string{"Tanh", "Swish"}}, 5, 1},
		`"clip" cannot be -1`:           {attrs{"clip": -1.0}, 5, 1},
		"has the length 4, of 3 steps":  {nil, 5, 4},
		"has the length -1, of 3 steps": {nil, 5, -1},
	} {
		s := newSketch(t, 1)
		y := s.node("GRU", c.attrs, s.varying(3, 1, c.width), s.floats(1, 1, 6, 5), s.floats(1, 1, 6, 2), "", s.input(list(tensor.I32, int32(c.length))))
		if _, err := runOnce(t, s.file(y), s.inputs); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
