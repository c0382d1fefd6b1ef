package model_test

import (
	"testing"

	"github.com/rung-ladder/rung/runtime/model"
)

// BenchmarkEncode is the time from a view's JSON to the graph's inputs.
func BenchmarkEncode(b *testing.B) {
	encoder, views := must(model.ParseManifest(readData(b, "models", "nano", "manifest.json"))).NewEncoder(), recordedViews(b)
	for i := 0; b.Loop(); i++ {
		if _, _, err := encoder.Encode(views[i%len(views)], model.Budget{}); err != nil {
			b.Fatal(err)
		}
	}
}
