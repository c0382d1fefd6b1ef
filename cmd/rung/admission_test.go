package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A probeInput is an input of a hand-made model, with its adapter.
type probeInput struct{ name, dtype, shape, adapter string }

// handMade returns a model for cycles whose nodes read "Op output input...". Its
// outputs are policy and, with a shape for it, memory.
func handMade(memory string, inputs []probeInput, nodes ...string) client.Files {
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
	}
	number := func(n protowire.Number, value uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, n, protowire.VarintType), value)
	}
	port := func(n protowire.Number, name, dtype string) []byte {
		return field(n, field(1, []byte(name)), field(2, field(1, number(1, map[string]uint64{"f32": 1, "i64": 7}[dtype]))))
	}
	var graph []byte
	for _, node := range nodes {
		words := strings.Fields(node)
		var body []byte
		for _, input := range words[2:] {
			body = append(body, field(1, []byte(input))...)
		}
		graph = append(graph, field(1, body, field(2, []byte(words[1])), field(3, []byte("/"+words[1])), field(4, []byte(words[0])))...)
	}
	var declared []string
	for _, in := range append([]probeInput{{"x", "f32", `[1,5,"H","W"]`, `{"zeros":[{"merge":[[1,5],{"var":"size"}]},"f32"]}`}}, inputs...) {
		graph = append(graph, port(11, in.name, in.dtype)...)
		declared = append(declared, fmt.Sprintf(`{"name":%q,"dtype":%q,"shape":%s,"adapter":%s}`, in.name, in.dtype, in.shape, in.adapter))
	}
	graph = append(graph, port(12, "policy", "f32")...)
	outputs := `{"name":"policy","dtype":"f32","shape":[1,"C","H","W"]}`
	if memory != "" {
		graph = append(graph, port(12, "memory", "f32")...)
		outputs += `,{"name":"memory","dtype":"f32","shape":` + memory + "}"
	}
	return client.Files{
		Model: slices.Concat(number(1, 8), field(7, graph), field(8, number(2, 17))),
		Manifest: fmt.Appendf(nil, `{"abi":"orion:model@1.0.0","name":"made","version":"1","format":"onnx","inputs":[%s],"outputs":[%s],"probe_dims":{"H":12,"W":12}}`,
			strings.Join(declared, ","), outputs),
	}
}

func TestCheckAndTheLadderGiveEachAdmissionCode(t *testing.T) {
	type table = map[string]any
	l := startLadder(t, somatest.Options{Games: []string{"cycles"}})
	ada := l.User(t, "ada")
	t.Setenv("RUNG_HOME", t.TempDir())

	roamer := somatest.Files(t, "cycles", "roamer")
	edited := func(old, replacement string) client.Files {
		return client.Files{Model: roamer.Model, Manifest: bytes.Replace(roamer.Manifest, []byte(old), []byte(replacement), 1)}
	}
	rule := func(block, key string, value any) table { return table{"rules": table{block: table{key: value}}} }
	memory := table{"weight_classes": []table{{"class": "nano", "max_bytes": 16384, "memory_flat_bytes": 8, "memory_cell_bytes": 4}}}
	integers := func(name, list string, count int) probeInput {
		return probeInput{name, "i64", fmt.Sprintf("[%d]", count), fmt.Sprintf(`{"tensor":[%s,"i64"]}`, list)}
	}
	const pass = "Identity policy x"
	forgetful := probeInput{"m", "f32", "[2]", `{"if":[{"var":"memory"},{"zeros":[[3],"f32"]},{"zeros":[[2],"f32"]}]}`}

	for i, c := range []struct {
		code, names string
		files       client.Files
		settings    table
	}{
		{"", "", handMade("", nil, pass), nil},
		{"MANIFEST_MISSING", "empty", client.Files{Model: roamer.Model, Manifest: []byte("\n")}, nil},
		{"MANIFEST_INVALID", "manifest.json:1:2: not JSON", edited(`{"abi"`, `{abi`), nil},
		{"MANIFEST_INVALID", "inputs", edited(`"inputs"`, `"imputs"`), nil},
		{"RESULT_NOT_ALLOWED", "result", edited(`"format"`, `"result":{},"format"`), nil},
		{"PARSE_FAILED", "", client.Files{Model: roamer.Model[:200], Manifest: roamer.Manifest}, nil},
		{"SIZE_FAILED", "", client.Files{Program: append(bottest.Bot{}.Wasm(), make([]byte, 17<<20)...)}, nil},
		{"PROBE_FAILED", "/policy", handMade("", []probeInput{{"y", "f32", "[7]", `{"zeros":[[7],"f32"]}`}}, "Add policy x y"), nil},
		{"PROBE_TOO_SLOW", "", edited(`"H":32,"W":32`, `"H":700,"W":700`), rule("execution", "turn_ms", 1)},
		{"KIND_NOT_ALLOWED", "program", roamer, rule("entries", "kinds", []string{"program"})},
		{"CLASS_NOT_OFFERED", "nano", roamer, rule("classes", "allow", []string{"micro"})},
		{"TOO_LARGE", "bytes", roamer, table{"weight_classes": []table{{"class": "nano", "max_bytes": 100}}}},
		{"MEMORY_NOT_ALLOWED", "nano", handMade(`[1,5,"H","W"]`, nil, pass, "Identity memory x"), table{"weight_classes": []table{{"class": "nano", "max_bytes": 16384}}}},
		{"MEMORY_SHAPE", "memory", handMade(`["C",5,"H","W"]`, nil, pass, "Identity memory x"), memory},
		{"MEMORY_TOO_LARGE", "cells", handMade(`[1,5,"H","W"]`, nil, pass, "Identity memory x"), memory},
		{"MEMORY_ROUND_TRIP", "case 1", handMade("[2]", []probeInput{forgetful}, pass, "Identity memory m"), memory},
		{"OPSET_UNSUPPORTED", "17", handMade("", nil, pass), rule("graph", "opset_max", 13)},
		{"OP_NOT_ALLOWED", "/policy", handMade("", nil, "STFT policy x x x"), nil},
		{"OP_NOT_ALLOWED", "uses Add", roamer, rule("graph", "op_allowlist", []string{"Identity"})},
		{"PARAMS_EXCEEDED", "parameters", roamer, rule("graph", "params_max", 3)},
		{"ADAPTER_OVER_BUDGET", "case 0", roamer, rule("graph", "adapter_ops_max", 5)},
		{"ADAPTER_INVALID", "case 0", edited(`"blocked.rle"`, `"blocked.rel"`), nil},
		{"GRAPH_FAILED", "/policy", handMade("", []probeInput{integers("i", "[9]", 1)}, "Gather policy x i"), nil},
		{"GRAPH_OVER_MEMORY", "/big", handMade("", []probeInput{integers("s", "[90000000]", 1)}, "ConstantOfShape big s", "ReduceMax top big", "Add policy x top"), nil},
		{"HEAD_UNREADABLE", "policy", handMade("", []probeInput{{"y", "f32", `[1,2,"H","W"]`, `{"zeros":[{"merge":[[1,2],{"var":"size"}]},"f32"]}`}}, "Identity policy y"), nil},
		{"TOO_SLOW", "case", roamer, rule("graph", "infer_us_max", 1)},
		{"PROGRAM_INVALID", "", client.Files{Program: []byte("\x00asm\x01\x00\x00\x00\x7f")}, nil},
		{"PROGRAM_FAILED", "case 0", client.Files{Program: bottest.Bot{Answer: "[]\n[]"}.Wasm()}, nil},
		{"ACTION_INVALID", "case 0", client.Files{Program: bottest.Bot{Answer: "north"}.Wasm()}, nil},
	} {
		settings := table{"name": fmt.Sprint("s", i), "weight_classes": nil}
		for key, value := range c.settings {
			settings[key] = value
		}
		id := l.Season(t, "cycles", settings, client.Shipped{})
		v, err := ada.Submit(t.Context(), client.Submission{Game: id.Game, SubmissionTarget: client.SubmissionTarget{Season: id.Slug, Model: id.Slug}, Files: c.files})
		for err == nil && v.Status == "testing" {
			v, err = ada.Version(t.Context(), v.VersionID)
		}
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == 422 {
			v.RejectReason, v.RejectDetail = refusal.Code, refusal.Detail
		} else if err != nil {
			t.Fatal(err)
		}
		if v.RejectReason != c.code || !strings.Contains(v.RejectDetail, c.names) {
			t.Errorf("want %s naming %q; the ladder says %s: %s", c.code, c.names, v.RejectReason, v.RejectDetail)
		}
		if code, detail := checkVerdict(t, l.URL, id, c.files); code != v.RejectReason || detail != v.RejectDetail {
			t.Errorf("the ladder says %s: %s; check says %s: %s", v.RejectReason, v.RejectDetail, code, detail)
		}
	}
}

func checkVerdict(t *testing.T, server string, id client.SeasonID, files client.Files) (code, detail string) {
	dir, args := t.TempDir(), []string{"check", "--json", "--server", server, "--season", id.String()}
	for i, body := range [][]byte{files.Model, files.Manifest, files.Program} {
		if name := filepath.Join(dir, []string{"model.onnx", "manifest.json", "bot.wasm"}[i]); body != nil {
			if err := os.WriteFile(name, body, 0o600); err != nil {
				t.Fatal(err)
			}
			args = append(args, name)
		}
	}
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	err := root.ExecuteContext(t.Context())
	var verdict struct{ Code, Detail string }
	if json.Unmarshal(out.Bytes(), &verdict) != nil {
		return "", fmt.Sprint(err)
	}
	return verdict.Code, verdict.Detail
}
