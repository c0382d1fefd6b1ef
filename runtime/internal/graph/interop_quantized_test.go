//go:build interop

package graph

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// closeButForRounding lets one element in 20 be a quantisation step away, where
// the two runtimes rounded a value near a tie in different ways.
func closeButForRounding(got, want *tensor.Tensor) error {
	off, wanted := 0, widened(want)
	for i, g := range widened(got) {
		if d := g - wanted[i]; d > 1e-4 || d < -1e-4 {
			off++
		}
	}
	if off > 1+len(wanted)/20 {
		return fmt.Errorf("%d elements of %v differ", off, got)
	}
	return allClose(got, want, 0, 0.03)
}

func TestInteropQuantizedNodesAgreeWithOnnxruntime(t *testing.T) {
	dir, count := t.TempDir(), long(400, 4000)
	for seed := range uint64(count) {
		file, inputs := quantizedGraph(seed, 1)
		if seed%10 == 0 {
			file, inputs = quantizedLSTM(seed)
		}
		writeCase(t, filepath.Join(dir, fmt.Sprint(seed)), file, inputs)
	}
	oracle(t, "run", dir)
	if n := eachCase(t, dir, closeButForRounding); n != count {
		t.Errorf("ran %d graphs", n)
	}
}

func TestInteropQuantizersOutputRuns(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.Command(testenv.Tool(t, "py/bin/python"), "-B", "testdata/quantize.py", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	oracle(t, "run", dir)
	// One step of difference in an early layer spreads through the later ones.
	n := eachCase(t, dir, func(got, want *tensor.Tensor) error {
		return allClose(got, want, 0, 0.03*max(slices.Max(widened(want)), -slices.Min(widened(want))))
	})
	if n != 22 {
		t.Errorf("ran %d graphs", n)
	}
}
