//go:build interop

package graph

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func TestInteropPlainNodesAgreeWithOnnxruntime(t *testing.T) {
	dir, count := t.TempDir(), long(1040, 10_000)
	for seed := range count {
		file, inputs := plainGraph(uint64(seed), false)
		writeCase(t, filepath.Join(dir, fmt.Sprint(seed)), file, inputs)
	}
	oracle(t, "run", dir)
	if n := eachCase(t, dir, func(got, want *tensor.Tensor) error { return allClose(got, want, 1e-4, 1e-4) }); n != count {
		t.Errorf("ran %d graphs", n)
	}
}
