//go:build bench

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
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
	p := &peers{cmd, bench.Must(cmd.StdinPipe()), json.NewDecoder(bench.Must(cmd.StdoutPipe()))}
	bench.Check(cmd.Start())
	return p
}

func (p *peers) close() {
	bench.Check(p.stdin.Close())
	bench.Check(p.cmd.Wait())
}

// contender times a runtime on views of one board. It gives 0 if the runtime refuses the graph.
func (p *peers) contender(runtime, path string, views [][]byte) func() time.Duration {
	encoder := bench.Must(model.NewEncoder(manifestBeside(path), ""))
	var turns [][]inference.Tensor
	for _, view := range views {
		inputs, _, err := encoder.Encode(context.Background(), view, terms.Terms{})
		inputs = slices.Clone(bench.Must(inputs, err))
		for i := range inputs {
			inputs[i].Data = bytes.Clone(inputs[i].Data)
		}
		turns = append(turns, inputs)
	}
	return func() (took time.Duration) {
		bench.Check(json.NewEncoder(p.stdin).Encode(map[string]any{"runtime": runtime, "path": path, "turns": turns}))
		bench.Check(p.answers.Decode(&took))
		return took
	}
}
