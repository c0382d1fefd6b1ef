package kalam

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/model"
)

// The int8 model was recorded on a processor where onnxruntime saturates each pair of
// products at 16 bits. ONNX's own reference adds them exactly, as we do, and is 0.0153 away.
var tolerances = map[string]float64{"int8-dynamic": 0.016}

// Each folder is a model as its library exported it, with onnxruntime's outputs for one view.
func TestOrdinaryExportsAreAdmittedAndGiveTheirOutputs(t *testing.T) {
	exports, bundles := os.DirFS(testenv.Data(t, "exports")), map[string]*cartridge.Bundle{}
	for _, builtin := range games.Builtins() {
		bundles[builtin.Slug] = must(cartridge.Read(builtin.Files))
	}
	view, folders := must(fs.ReadFile(exports, "observation.json")), must(fs.Glob(exports, "*/export.onnx"))
	if len(folders) < 13 {
		t.Fatalf("found only %v", folders)
	}
	for _, name := range folders {
		name = name[:len(name)-len("/export.onnx")]
		t.Run(name, func(t *testing.T) {
			folder, game := must(fs.Sub(exports, name)), bundles["reversi"]
			manifest, err := fs.ReadFile(folder, "manifest.json")
			graphOnly := err != nil
			if graphOnly {
				game = bundles["ants"]
				manifest, _ = game.File("manifests/seven-planes.json")
			}
			graph := must(model.Pack(must(fs.ReadFile(folder, "export.onnx")), folder, false, game.Head()))
			drafted, _, err := model.Draft(graph, [][]byte{manifest})
			if err != nil {
				t.Fatal(err)
			}
			wantAdmitted(t, game, entry.Model(graph, drafted))
			// This one's own manifest declares scores, where its graph gives an index.
			if !graphOnly && name != "sb3-ppo-docs" {
				wantAdmitted(t, game, entry.Model(graph, manifest))
			}
			if recorded, err := fs.ReadFile(folder, "outputs.json"); err == nil {
				trace := must(must(model.Load(graph, drafted, "")).NewSeat().Trace(view, game.Head(), game.Terms()))
				wantOutputs(t, trace.Outputs, recorded, cmp.Or(tolerances[name], 1e-5))
			} else if !graphOnly && name != "sample" {
				t.Error(err)
			}
		})
	}
}

func wantAdmitted(t *testing.T, game *cartridge.Bundle, files entry.Entry) {
	t.Helper()
	report := must(shelf().Measure(t.Context(), nil, game, game.Terms(), files))
	if _, refused := ladder.Judge(report, ladder.DefaultSeason()); refused != nil {
		t.Fatalf("%v\n%s", refused, files.Manifest())
	}
}

func wantOutputs(t *testing.T, outputs []inference.Tensor, recorded []byte, tolerance float64) {
	t.Helper()
	var want map[string][]float64
	if err := json.Unmarshal(recorded, &want); err != nil || len(want) != len(outputs) {
		t.Fatalf("%d outputs, and %d recorded: %v", len(outputs), len(want), err)
	}
	named := func(name string) int {
		return slices.IndexFunc(outputs, func(out inference.Tensor) bool { return out.Name == name })
	}
	for name, values := range want {
		if named(name) < 0 {
			name = "policy" // Packing renamed it.
		}
		got := numbersOf(outputs[named(name)])
		if !slices.EqualFunc(got, values, func(g, w float64) bool { return math.Abs(g-w) <= tolerance*max(1, math.Abs(w)) }) {
			t.Errorf("%s is %v, want %v", name, got, values)
		}
	}
}

func numbersOf(t inference.Tensor) (numbers []float64) {
	if t.DType == "i64" {
		for word := range slices.Chunk(t.Data, 8) {
			numbers = append(numbers, float64(int64(binary.LittleEndian.Uint64(word))))
		}
		return numbers
	}
	for word := range slices.Chunk(t.Data, 4) {
		numbers = append(numbers, float64(math.Float32frombits(binary.LittleEndian.Uint32(word))))
	}
	return numbers
}
