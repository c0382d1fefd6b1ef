package model_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func TestRecurrentAndQuantizedExportsGiveTheirRecordedOutputs(t *testing.T) {
	idle := head(`{"kind":"program","outputs":["policy"],"action":0}`)
	// The int8 outputs were recorded where onnxruntime's sums saturate at 16 bits.
	// Exact sums, which it gives on a processor with VNNI, are up to 0.0154 from them.
	for name, tolerance := range map[string]float64{"lstm": 1e-5, "grucell": 1e-5, "int8-dynamic": 0.0154} {
		t.Run(name, func(t *testing.T) {
			var recorded map[string][]float32
			if err := json.Unmarshal(readData(t, "exports", name, "outputs.json"), &recorded); err != nil {
				t.Fatal(err)
			}
			m := must(load(readData(t, "exports", name, "export.onnx"), readData(t, "exports", name, "manifest.json")))
			trace, err := m.NewSeat().Trace(readData(t, "exports", "observation.json"), idle, terms.Terms{})
			if err != nil || len(trace.Outputs) != len(recorded) {
				t.Fatalf("%d outputs, want %d: %v", len(trace.Outputs), len(recorded), err)
			}
			near := func(a, b float32) bool { return math.Abs(float64(a-b)) < tolerance }
			for _, out := range trace.Outputs {
				if got := tensor.As[float32](out.Data); !slices.EqualFunc(got, recorded[out.Name], near) {
					t.Errorf("%s is %v, want %v", out.Name, got, recorded[out.Name])
				}
			}
		})
	}
}
