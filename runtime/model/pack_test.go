package model_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

var folder = fstest.MapFS{"net.onnx.data": {Data: slices.Concat(make([]byte, 8), floats(slices.Repeat([]float32{0.1, 7e4}, 32)...))}}

// export adds weights from another file to x, as PyTorch would write it.
func export(location, offset, length string) []byte {
	entry := func(key, value string) []byte { return message(13, text(1, key), text(2, value)) }
	trace := message(9, text(1, "stack_trace"), text(2, "/home/author/train.py"))
	return append(text(2, "pytorch"), onnx(
		message(1, text(1, "x"), text(1, "w"), text(2, "add_7"), text(4, "Add"), trace),
		weights("w", 64, entry("location", location), entry("offset", offset), entry("length", length), integer(14, 1)),
		input("x", f32, "batch", 64), output("add_7", f32, "batch", 64),
	)...)
}

func TestPack(t *testing.T) {
	echo := head(`{"kind":"program","outputs":["policy"],"action":0}`)
	packed := must(model.Pack(export("net.onnx.data", "8", "256"), folder, false, echo))
	if bytes.Contains(packed, []byte("/home/")) || bytes.Contains(packed, []byte("pytorch")) {
		t.Errorf("metadata is left: %q", packed)
	}
	if again := must(model.Pack(packed, nil, false, echo)); !bytes.Equal(again, packed) {
		t.Error("packing again changed the file")
	}
	trace := must(must(load(packed, manifest(`[1,64]`, `{"zeros":[[1,64],"f32"]}`))).NewSeat().Trace([]byte(`{}`), echo, terms.Terms{}))
	if got := trace.Outputs[0].Data; !bytes.Equal(got, folder["net.onnx.data"].Data[8:]) {
		t.Errorf("the weights are %x", got)
	}
}

func TestPackToHalf(t *testing.T) {
	graph := onnx(node("Add", "policy", "x", "w"), weights("w", 64, message(9, floats(slices.Repeat([]float32{0.1}, 64)...))),
		input("x", f32, 64), output("policy", f32, 64))
	half := must(model.Pack(graph, nil, true, nil))
	first := head(`{"kind":"program","outputs":["policy"],"action":{"slice":[{"to_list":{"var":"policy"}},0,1]}}`)
	action, _, err := must(load(half, manifest(`[64]`, `{"zeros":[64,"f32"]}`))).NewSeat().Act([]byte(`{}`), first, terms.Terms{}, nil, nil)
	if string(action) != "[0.0999755859375]" || len(half) > len(graph)-90 {
		t.Errorf("%d bytes became %d, and give %s (%v)", len(graph), len(half), action, err)
	}
}

func TestPackNamesTheOutputThatTheHeadReads(t *testing.T) {
	const i64 = 7
	shapes := map[string][]byte{
		"value": output("value", f32, "batch", 1), "scores": output("scores", f32, "batch", 3), "index": output("index", i64, 1),
		"memory": output("memory", f32, 1, 3), "policy": output("policy", f32, 1),
	}
	for outputs, want := range map[string]string{
		"value scores": "scores", "index value scores": "scores", "value index": "index", "memory value": "value", "memory index value": "index", "scores policy": "",
	} {
		var parts [][]byte
		for name := range strings.FieldsSeq(outputs) {
			parts = append(parts, node("Neg", name, "x"), shapes[name])
		}
		packed := must(model.Pack(onnx(parts...), nil, false, head(moveHead)))
		for name := range strings.FieldsSeq(outputs) {
			if renamed := !bytes.Contains(packed, text(2, name)); renamed != (name == want) {
				t.Errorf("of %s, %s is renamed: %v", outputs, name, renamed)
			}
		}
	}
}

func TestPackReachesIntoSubgraphs(t *testing.T) {
	tenth := weights("w", 64, message(9, floats(slices.Repeat([]float32{0.1}, 64)...)))
	branch := func(name string) []byte {
		return message(5, text(1, name), integer(20, 5), message(6, tenth, node("Add", "sum", "y", "w"), output("sum", f32, 64)))
	}
	graph := onnx(node("Neg", "y", "x"), node("Equal", "same", "x", "x"),
		message(1, text(1, "same"), text(2, "z"), text(4, "If"), branch("then_branch"), branch("else_branch")),
		input("x", f32, 1), output("y", f32, 3), output("z", f32, 64))
	packed := must(model.Pack(graph, nil, true, head(moveHead)))
	if _, err := load(packed, manifest(`[1]`, `0`)); err != nil || len(packed) > len(graph)-100 {
		t.Errorf("%d bytes became %d: %v", len(graph), len(packed), err)
	}
}

func TestPackRemovesAZipMap(t *testing.T) {
	labels := message(5, text(1, "classlabels_int64s"), integer(20, 7), integer(8, 0), integer(8, 1), integer(8, 2))
	graph := onnx(message(1, text(1, "x"), text(2, "maps"), text(4, "ZipMap"), text(7, "ai.onnx.ml"), labels), node("Neg", "other", "x"),
		input("x", f32, 1, 3), output("other", f32, 1, 1), message(12, text(1, "maps"), message(2, message(4))))
	_, err := load(graph, manifest(`[1,3]`, scoresInView))
	wantError(t, err, inference.OpNotAllowed, "`rung pack` removes")
	seat := must(load(must(model.Pack(graph, nil, false, head(moveHead))), manifest(`[1,3]`, scoresInView))).NewSeat()
	if got, _, err := seat.Act([]byte(`{"scores":[[1,2,3]]}`), head(moveHead), terms.Terms{}, nil, nil); string(got) != `"pass"` {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestDraftsForOtherShapesPlay(t *testing.T) {
	echo := head(`{"kind":"program","outputs":["policy"],"action":{"shape":{"var":"policy"}}}`)
	fixed, varying := manifest(`[1,2,3,4]`, `{"zeros":[[1,2,3,4],"f32"]}`), manifest(`[1,2,"H","W"]`, `{"zeros":[[1,2,3,4],"f32"]}`)
	for _, c := range []struct {
		graph, example []byte
		want           string
	}{
		{passThrough("batch", 1, 2, "h", "w"), varying, "[1,1,2,3,4]"},
		{passThrough(2, "h", "w"), varying, "[2,3,4]"},
		{passThrough("batch", 24), fixed, "[1,24]"},
		// skl2onnx declares one column for a regressor of many.
		{onnx(node("Neg", "policy", "x"), input("x", f32, "batch", 24), output("policy", f32, "batch", 1)), fixed, "[1,24]"},
		{onnx(node("Neg", "memory", "h"), node("Neg", "policy", "h"), input("x", f32, 1, 24), input("h", f32, "batch", 5),
			output("policy", f32, "batch", 5), output("memory", f32, "batch", 5)), fixed, "[1,5]"},
	} {
		draft, _, err := model.Draft(c.graph, [][]byte{c.example})
		if err != nil {
			t.Fatal(err)
		}
		seat := must(load(c.graph, draft)).NewSeat()
		for range 2 {
			if got, _, err := seat.Act([]byte(`{}`), echo, terms.Terms{}, nil, nil); string(got) != c.want {
				t.Errorf("%s gives %s (%v), want %s", draft, got, err, c.want)
			}
		}
	}
}

func TestPackRefusals(t *testing.T) {
	for detail, file := range map[string][]byte{
		`"other.data": it is not beside the graph`: export("other.data", "8", "256"),
		`"../net.onnx.data": it is outside`:        export("../net.onnx.data", "8", "256"),
		`"/net.onnx.data": it is outside`:          export("/net.onnx.data", "8", "256"),
		`not an ordinary file`:                     export(".", "", ""),
		`are both files from one export?`:          export("net.onnx.data", "8", "999999999999"),
		`70000 is too large for float16`:           export("net.onnx.data", "8", ""),
		`not ONNX`:                                 []byte("some text"),
	} {
		_, err := model.Pack(file, folder, true, nil)
		wantError(t, err, inference.ParseFailed, detail)
	}
}

func TestDraft(t *testing.T) {
	examples := [][]byte{manifest(`[1,3,"H","W"]`, `"three"`), manifest(`[1,5,"H","W"]`, `"five"`)}
	for _, c := range []struct {
		graph      []byte
		want, note string
	}{
		{passThrough("batch", 5, "s0", "s1"), `"shape":[1,5,"H","W"],"adapter":"five"}],"outputs":[{"name":"policy","dtype":"f32","shape":[1,5,"H","W"]}]`, "check that it is what you trained on"},
		{passThrough(1, 3, 24, 24), `"shape":[1,3,24,24],"adapter":"three"`, `axis 2 of the input "x" is fixed at 24`},
		{passThrough("2*s0", 9), `"shape":["D1",9],"adapter":{"throw"`, `write the adapter of the input "x"`},
		{onnx(node("Identity", "y", "x"), input("x", i8, 1, 3, "h", "w"), output("y", i8, 1, 3, "h", "w")), `"adapter":{"cast":["three","i8"]}`, "check"},
	} {
		draft, notes, err := model.Draft(c.graph, examples)
		if !strings.Contains(string(draft), c.want) || !strings.Contains(strings.Join(notes, "\n"), c.note) {
			t.Errorf("got %s, %q (%v)\nwant %s, %q", draft, notes, err, c.want, c.note)
		}
	}
}

func FuzzPack(f *testing.F) {
	f.Add(export("net.onnx.data", "0", "4"))
	f.Add(onnx(node("Neg", "y", "w"), weights("w", 64, message(9, make([]byte, 256))), output("y", f32, 64)))
	ants := head(antsHead)
	f.Fuzz(func(t *testing.T, file []byte) {
		packed, err := model.Pack(file, folder, true, ants)
		if err != nil {
			return
		}
		if again, err := model.Pack(packed, nil, true, ants); !bytes.Equal(again, packed) {
			t.Errorf("packing again gives %q (%v), not %q", again, err, packed)
		}
	})
}
