//go:build interop

package graph

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestInteropRecurrentNodesAgreeWithOnnxruntime(t *testing.T) {
	dir, count := t.TempDir(), long(300, 3000)
	for seed := range count {
		file, inputs := recurrentGraph(uint64(seed), false)
		writeCase(t, filepath.Join(dir, fmt.Sprint(seed)), file, inputs)
	}
	oracle(t, "run", dir)
	if n := eachCase(t, dir, closeAtScale); n != count {
		t.Errorf("ran %d graphs", n)
	}
}
