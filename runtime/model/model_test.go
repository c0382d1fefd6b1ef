package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/model"
)

const antsHead = `{"kind":"units","units":"mine","size":"size","choices":["N","E","S","W","-"],"idle":"-"}`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(onnx, manifest []byte) (*model.Model, error) { return model.Load(onnx, manifest, "") }

func head(source string) *model.Head { return must(model.ParseHead([]byte(source))) }

// manifest declares the input x, made by adapter, and the output policy, both of shape.
func manifest(shape, adapter string) []byte {
	return fmt.Appendf(nil, `{"abi":"orion:model@1.0.0","inputs":[{"name":"x","dtype":"f32","shape":%s,"adapter":%s}],
		"outputs":[{"name":"policy","dtype":"f32","shape":%[1]s}]}`, shape, adapter)
}

const scoresInView = `{"tensor":[{"var":"scores"},"f32"]}`

func wantError(t *testing.T, err error, code, detail string) {
	t.Helper()
	if fault, ok := refusal.As(err); !ok || fault.Code != code || !strings.Contains(fault.Detail, detail) {
		t.Errorf("got %v\nwant %s: ...%s...", err, code, detail)
	}
}

func TestDrawsDependOnTheSeedTheSeatAndTheTurn(t *testing.T) {
	graph := onnx(node("RandomUniformLike", "policy", "x"), input("x", f32, 2), output("policy", f32, 2))
	m := must(load(graph, manifest(`[2]`, `{"zeros":[2,"f32"]}`)))
	echo := head(`{"kind":"program","outputs":["policy"],"action":{"to_list":{"var":"policy"}}}`)
	play := func(seat *model.Seat, seed uint64, number int) (actions [2]string) {
		seat.Begin(number)
		for turn := range actions {
			actions[turn] = string(must(seat.Trace([]byte(`{}`), echo, terms.Terms{Program: terms.ProgramTerms{Seed: seed}})).Action)
			seat.Shed(0)
		}
		return actions
	}
	pooled, seen := m.NewSeat(), map[string]bool{}
	for i := range 4 {
		actions := play(pooled, uint64(i/2), i%2)
		if fresh := play(m.NewSeat(), uint64(i/2), i%2); fresh != actions {
			t.Errorf("a used seat plays %v, and a new one %v", actions, fresh)
		}
		seen[actions[0]], seen[actions[1]] = true, true
	}
	if len(seen) != 8 {
		t.Errorf("eight turns gave %d actions", len(seen))
	}
}

func readData(t testing.TB, elem ...string) []byte {
	return must(os.ReadFile(testenv.Data(t, elem...)))
}

func loadData(t testing.TB, name string) *model.Model {
	return must(load(readData(t, "models", name, "model.onnx"), readData(t, "models", name, "manifest.json")))
}

func recordedViews(t testing.TB) []json.RawMessage {
	var file struct{ Observations []json.RawMessage }
	if err := json.Unmarshal(readData(t, "models", "observations.json"), &file); err != nil {
		t.Fatal(err)
	}
	return file.Observations
}

func TestRecordedActions(t *testing.T) {
	for _, name := range []string{"nano", "micro", "nano-memory", "percell", "torch-resnet", "torch-roll", "torch-depthwise"} {
		t.Run(name, func(t *testing.T) {
			var recorded []string
			if err := json.Unmarshal(readData(t, "models", name, "actions.json"), &recorded); err != nil {
				t.Fatal(err)
			}
			seat, ants := loadData(t, name).NewSeat(), head(antsHead)
			for i, view := range recordedViews(t) {
				seat.Begin(0)
				action, usage, err := seat.Act(view, ants, terms.Terms{}, nil, nil)
				got := regexp.MustCompile(`[\[\]",]`).ReplaceAllString(string(action), "")
				if err != nil || !regexp.MustCompile("^"+strings.ReplaceAll(recorded[i], "?", ".")+"$").MatchString(got) {
					t.Errorf("view %d: %s (%v), want %s", i, got, err, recorded[i])
				}

				whole := string(action)
				seat.Begin(0)
				trace := must(seat.Trace(view, ants, terms.Terms{}))
				if trace.Usage.GraphTime = usage.GraphTime; string(trace.Action) != whole || trace.Usage != usage {
					t.Errorf("view %d: in full it gives %s for %+v, not %s for %+v", i, trace.Action, trace.Usage, whole, usage)
				}
			}
		})
	}
}

func TestRealManifestsChargeFourteenACell(t *testing.T) {
	for _, name := range []string{"nano-bc", "nano-bc-max-r"} {
		file := readData(t, "tinybrains-models", name, "manifest.json")
		if warnings := must(model.Inspect(passThrough(1), file)).Warnings; len(warnings) > 0 {
			t.Errorf("%s: %v", name, warnings)
		}
		for i, view := range recordedViews(t) {
			tensors, usage, err := must(model.NewEncoder(file, "")).Encode(t.Context(), view, terms.Terms{})
			if err != nil {
				t.Fatal(err)
			}
			cells := int64(tensors[0].Shape[2] * tensors[0].Shape[3])
			if remainder := usage.PeakOps - 14*cells; remainder < 0 || remainder > 250 {
				t.Errorf("%s, view %d: %d operations for %d cells", name, i, usage.PeakOps, cells)
			}
		}
	}
}

func TestATurnAllocatesNothing(t *testing.T) {
	for _, name := range []string{"nano", "nano-memory"} {
		seat, ants, view := loadData(t, name).NewSeat(), head(antsHead), recordedViews(t)[7]
		turn := func() {
			if _, _, err := seat.Act(view, ants, terms.Terms{}, nil, nil); err != nil {
				t.Fatal(err)
			}
		}
		for range 3 {
			turn()
		}
		if n := testing.AllocsPerRun(10, turn); n > 0 {
			t.Errorf("%s: %v allocations a turn", name, n)
		}
	}
}

func TestRefusals(t *testing.T) {
	graph, good := passThrough("N"), string(manifest(`["N"]`, scoresInView))
	edit := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for _, c := range []struct {
		graph                  []byte
		manifest, code, detail string
	}{
		{graph, ``, inference.ManifestMissing, "manifest.json: the file is empty"},
		{graph, "{\n,}", inference.ManifestInvalid, "manifest.json:2:1: not JSON"},
		{[]byte(good), string(graph), inference.ManifestInvalid, "swapped"},
		{graph, `{"result":1}`, inference.ResultNotAllowed, `remove "result"`},
		{graph, edit("@1.0.0", "@2"), inference.ManifestInvalid, `abi must be "orion:model@1.0.0"`},
		{graph, edit(`"outputs"`, `"output"`), inference.ManifestInvalid, "outputs must list 1 to 32"},
		{graph, edit(`"f32"`, `"float32"`), inference.ManifestInvalid, `inputs[0].dtype: "float32" is not one of`},
		{graph, edit(`["N"]`, `[-1]`), inference.ManifestInvalid, "inputs[0].shape[0]: must be a whole number from 1 up"},
		{graph, edit(`["N"]`, `[1024,1024,1024]`), inference.ManifestInvalid, "more than 1048576 elements"},
		{graph, edit(`["N"]`, `"N"`), inference.ManifestInvalid, "must hold a list, not string"},
		{graph, edit(`"x"`, `"board"`), inference.ManifestInvalid, `inputs[0]: the graph has no input "board"; it has x`},
		{graph, edit(`"f32"`, `"i8"`), inference.ManifestInvalid, `"x" is declared i8, but the graph's is f32`},
		{graph, edit(`{"abi"`, `{"probe_dims":{"N":0},"abi"`), inference.ManifestInvalid, `probe_dims: "N" must be 1 or more`},
		{graph, good + strings.Repeat(" ", inference.MaxManifestBytes), inference.ManifestInvalid, "the limit is 1048576"},
		{graph, edit(`{"var":"scores"}`, `{"random":[]}`), inference.AdapterInvalid, `inputs[0].adapter.tensor[0]: the operator "random"`},
		{graph, edit(`"outputs":[`, `"outputs":[{"name":"ant_memory","dtype":"i8","shape":["A","B"]},`), inference.MemoryShape, "names 2 dimensions"},
		{graph, edit(`"outputs":[`, `"outputs":[{"name":"memory","dtype":"i8","shape":["A","A"]},`), inference.MemoryShape, "twice"},
		{graph, edit(`"outputs":[`, `"outputs":[{"name":"memory","dtype":"i9","shape":[1]},`), inference.MemoryShape, "dtype"},
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), good, inference.ParseFailed, "git lfs pull"},
		{[]byte("PK\x03\x04"), good, inference.ParseFailed, "torch.onnx.export"},
		{nil, good, inference.ParseFailed, "an empty file"},
		{[]byte("\ufeff{\"abi\": 1}"), good, inference.ParseFailed, "give the graph first"},
		{[]byte("\n<!doctype html>"), good, inference.ParseFailed, "a web page"},
		{[]byte("\x1f\x8b"), good, inference.ParseFailed, "unpack it"},
		{[]byte("\x00asm\x01\x00\x00\x00"), good, inference.ParseFailed, "WebAssembly module"},
		{graph[:20], good, inference.ParseFailed, ""},
		{onnx(node("STFT", "policy", "x"), input("x", f32, "N"), output("policy", f32, "N")), good, inference.OpNotAllowed, `"/policy"`},
		{onnx(node("Add", "policy", "x", "y"), input("x", f32, "N"), input("y", f32, "N"), output("policy", f32, "N")), good, inference.ManifestInvalid, `input "y"`},
	} {
		_, err := load(c.graph, []byte(c.manifest))
		wantError(t, err, c.code, c.detail)
	}
}

func TestManifestsAsEditorsSaveThem(t *testing.T) {
	clean := string(manifest(`[2]`, scoresInView))
	utf16 := []byte{0xff, 0xfe}
	for _, c := range []byte(clean) {
		utf16 = append(utf16, c, 0)
	}
	for _, file := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n\r\n", strings.ReplaceAll(clean, "f32", "F32"), string(utf16)} {
		seat := must(load(passThrough(2), []byte(file))).NewSeat()
		if action, _, err := seat.Act([]byte(`{"scores":[0,1]}`), head(`{"kind":"choice","choices":["a","b"]}`), terms.Terms{}, nil, nil); string(action) != `"b"` {
			t.Errorf("%q gives %s (%v)", file, action, err)
		}
	}
}

func TestMisspellingsAreWarnedOf(t *testing.T) {
	m := must(model.Inspect(passThrough(1), []byte(`{"abi":"orion:model@1.0.0","probedims":{},"probe_dims":{"h":2},
		"inputs":[{"name":"x","dtype":"f32","shape":["H"],"adaptor":{}},{"name":"y","dtype":"f32","shape":[1],"adapter":{"zeroes":1}}],
		"outputs":[{"name":"policy","dtype":"f32","shape":[1]}]}`)))
	want := []string{
		`unknown key "probedims" is ignored`,
		`inputs[0]: unknown key "adaptor" is ignored`,
		`probe_dims: no input has a dimension "h"`,
		`inputs[1].adapter: "zeroes" is not an operator, so this is a plain object; if that is meant, write a $ before the key`,
	}
	if diff := cmp.Diff(want, m.Warnings); diff != "" {
		t.Error(diff)
	}
}

func TestFailedTurns(t *testing.T) {
	const view = `{"size":[2,2],"mine":[[0,1]],"scores":[[1,2,3,4,5]]}`
	relu := onnx(node("Relu", "policy", "x"), input("x", f32, "N", "M"), output("policy", f32, "N", "M"))
	sum := onnx(node("Add", "policy", "x", "w"), weights("w", 2, message(9, floats(1, 2))), input("x", f32, "N", "M"), output("policy", f32, "N", "M"))
	for _, c := range []struct {
		graph          []byte
		shape, adapter string
		budget         terms.Terms
		code, detail   string
	}{
		{relu, `["N","M"]`, `{"var":"scores"}`, terms.Terms{}, inference.AdapterInvalid, "inputs[0].adapter: expected a tensor, not [[1,2,3,4,5]]"},
		{relu, `["N","N"]`, scoresInView, terms.Terms{}, inference.AdapterInvalid, `"x" is f32[1 5], but is declared f32[N N], and N is already 1`},
		{relu, `["N","M"]`, `{"zeros":[[2,600000],"f32"]}`, terms.Terms{AdapterOps: 2e6}, inference.AdapterInvalid, "more than 1048576 elements"},
		{relu, `["N","M"]`, scoresInView, terms.Terms{AdapterOps: 6}, inference.AdapterOverBudget, "inputs[0].adapter.tensor: over the budget of 6"},
		{relu, `["N","M"]`, scoresInView, terms.Terms{Work: 1}, inference.TooSlow, "/policy"},
		{relu, `["N","M"]`, scoresInView, terms.Terms{ModelMemoryBytes: 1}, inference.GraphOverMemory, ""},
		{sum, `["N","M"]`, scoresInView, terms.Terms{}, inference.GraphFailed, "/policy"},
		{relu, `["N","M"]`, `{"zeros":[[2,5],"f32"]}`, terms.Terms{}, inference.HeadUnreadable, "is f32[2 5], but the game reads f32[1 5 2 2]"},
	} {
		_, _, err := must(load(c.graph, manifest(c.shape, c.adapter))).NewSeat().Act([]byte(view), head(antsHead), c.budget, nil, nil)
		wantError(t, err, c.code, c.detail)
	}

	err := must(load(sum, manifest(`["N",3]`, scoresInView))).Probe(terms.Terms{}, nil)
	wantError(t, err, inference.ProbeFailed, "/policy")
	err = must(load(relu, manifest(`["N",3]`, scoresInView))).Probe(terms.Terms{Work: 1}, nil)
	wantError(t, err, inference.ProbeTooSlow, "/policy")
}

func TestMemory(t *testing.T) {
	// The memory is the sum of every x so far, and is the policy too.
	graph := onnx(node("Add", "memory", "x", "before"), node("Identity", "policy", "memory"),
		input("x", f32, "N"), input("before", f32, "M"), output("policy", f32, "K"), output("memory", f32, "K"))
	m := must(load(graph, []byte(`{"abi":"orion:model@1.0.0","inputs":[
		{"name":"before","dtype":"f32","shape":["M"],"adapter":{"??":[{"var":"memory"},{"zeros":[1,"f32"]}]}},
		{"name":"x","dtype":"f32","shape":["N"],"adapter":`+scoresInView+`}],
		"outputs":[{"name":"memory","dtype":"f32","shape":["N"]},{"name":"policy","dtype":"f32","shape":["N"]}]}`)))
	echo := head(`{"kind":"program","outputs":["policy"],"action":{"to_list":{"var":"policy"}}}`)
	unreadable := head(`{"kind":"choice","choices":[1,2,3]}`)
	seat, other := m.NewSeat(), m.NewSeat()
	for i, turn := range []struct {
		seat       *model.Seat
		head       *model.Head
		view, want string
	}{
		{seat, echo, `{"scores":[1,2]}`, "[1,2]"},
		{seat, echo, `{"scores":[1,2],"memory":[7,7]}`, "[2,4]"},
		{other, echo, `{"scores":[1,2],"memory":[7,7]}`, "[8,9]"},
		{seat, echo, `{"scores":[1,2,3]}`, inference.MemoryRoundTrip},
		{seat, unreadable, `{"scores":[10,10]}`, inference.HeadUnreadable},
		{seat, echo, `{"scores":[0,0]}`, "[12,14]"},
	} {
		action, _, err := turn.seat.Act([]byte(turn.view), turn.head, terms.Terms{}, nil, nil)
		if fault, ok := refusal.As(err); string(action) != turn.want && (!ok || fault.Code != turn.want) {
			t.Errorf("turn %d: %s (%v), want %s", i, action, err, turn.want)
		}
	}
	if trace := must(seat.Trace([]byte(`{"scores":[1,1]}`), echo, terms.Terms{})); !bytes.Equal(trace.Inputs[0].Data, floats(12, 14)) {
		t.Errorf("the trace shows the memory going in as %x", trace.Inputs[0].Data)
	}
	seat.Begin(0)
	if action, _, err := seat.Act([]byte(`{"scores":[5]}`), echo, terms.Terms{}, nil, nil); string(action) != "[5]" {
		t.Errorf("after Forget: %s (%v)", action, err)
	}
}

func TestMemoryIsPricedFromItsDeclaration(t *testing.T) {
	declared := strings.Replace(string(manifest(`[1]`, scoresInView)), `"outputs":[`,
		`"outputs":[{"name":"memory","dtype":"f32","shape":[1,2,"H","W"]},{"name":"ant_memory","dtype":"i8","shape":[1,"N",5]},`, 1)
	if got := must(model.Inspect(passThrough(1), []byte(declared))).Carried; got.CellBytes != 13 || got.FlatBytes != 0 {
		t.Errorf("got %+v, want 13 bytes a cell", got)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(manifest(`["N",5]`, scoresInView))
	f.Add(manifest(`[1,5,"H","W"]`, `{"scatter":[[[0,1,0,1]],{"merge":[[1,5],{"var":"size"}]},"f32"]}`))
	f.Add([]byte(`{"abi":"orion:model@1.0.0","probe_dims":{"N":3},"inputs":[{"name":"x","dtype":"f32","shape":["N",5]}],
		"outputs":[{"name":"memory","dtype":"f32","shape":["N",5]},{"name":"policy","dtype":"f32","shape":["N",5]}]}`))
	graph := onnx(node("Relu", "policy", "x"), node("Neg", "memory", "x"), input("x", f32, "A", "B"), output("policy", f32, "A", "B"), output("memory", f32, "A", "B"))
	ants := head(antsHead)
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := load(graph, file)
		if err == nil {
			err = m.Probe(terms.Terms{}, nil)
			seat := m.NewSeat()
			for i := 0; i < 2 && err == nil; i++ {
				_, _, err = seat.Act([]byte(`{"size":[2,2],"mine":[[0,1]],"scores":[[1,2,3,4,5]]}`), ants, terms.Terms{AdapterOps: 10_000}, nil, nil)
			}
		}
		if _, own := refusal.As(err); err != nil && !own {
			t.Errorf("the entry's fault has no code: %v", err)
		}
	})
}
