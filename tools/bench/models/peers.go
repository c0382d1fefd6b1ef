//go:build bench

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

// peers is peers.py, which runs graphs on onnxruntime and on tract.
type peers struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	answers *json.Decoder
}

func startPeers() *peers {
	cmd := exec.Command(".tools/py/bin/python", "tools/bench/models/peers.py")
	cmd.Stderr = os.Stderr
	p := &peers{cmd, must(cmd.StdinPipe()), json.NewDecoder(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return p
}

func (p *peers) close() {
	check(p.stdin.Close())
	check(p.cmd.Wait())
}

// contender times a runtime on views of one board. It gives 0 if the runtime refuses the graph.
func (p *peers) contender(runtime, path string, views [][]byte) func() time.Duration {
	encoder := must(model.NewEncoder(must(os.ReadFile(filepath.Join(filepath.Dir(path), "manifest.json"))), ""))
	var turns [][]inference.Tensor
	for _, view := range views {
		inputs, _, err := encoder.Encode(context.Background(), view, terms.Terms{})
		inputs = slices.Clone(must(inputs, err))
		for i := range inputs {
			inputs[i].Data = bytes.Clone(inputs[i].Data)
		}
		turns = append(turns, inputs)
	}
	return func() (took time.Duration) {
		check(json.NewEncoder(p.stdin).Encode(map[string]any{"runtime": runtime, "path": path, "turns": turns}))
		check(p.answers.Decode(&took))
		return took
	}
}
