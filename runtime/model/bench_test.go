package model_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

// BenchmarkEncode is the time from a view's JSON to the graph's inputs.
func BenchmarkEncode(b *testing.B) {
	encoder, views := must(model.NewEncoder(readData(b, "models", "nano", "manifest.json"), "")), recordedViews(b)
	for i := 0; b.Loop(); i++ {
		if _, _, err := encoder.Encode(b.Context(), views[i%len(views)], terms.Terms{}); err != nil {
			b.Fatal(err)
		}
	}
}
