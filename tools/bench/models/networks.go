//go:build bench

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

func writeNetworks(dir string) {
	cmd := exec.Command(".tools/py/bin/python", "tools/bench/models/networks.py", dir, bench.Data("models/torch-resnet/model.onnx"))
	cmd.Stderr = os.Stderr
	bench.Check(cmd.Run())
}

// acting times a model from each view to its action.
func acting(path string, head *model.Head, views [][]byte) func() time.Duration {
	seat := bench.Must(model.Load(bench.Must(os.ReadFile(path)), manifestBeside(path), os.Getenv("RUNG_KERNEL"))).NewSeat()
	act := func(views [][]byte) {
		for _, view := range views {
			_, _, err := seat.Act(view, head, terms.Terms{}, nil, nil)
			bench.Check(err)
		}
	}
	return func() time.Duration {
		act(views[:3])
		return timed(func() { act(views) })
	}
}

// timeNetworks sets recurrent networks beside onnxruntime, and int8 ones beside their f32 twins.
func timeNetworks(table io.Writer, peers *peers, ants *model.Head) {
	dir := bench.Must(os.MkdirTemp("", "networks"))
	defer func() { bench.Check(os.RemoveAll(dir)) }()
	write := sync.OnceFunc(func() { writeNetworks(dir) })
	reversi := bench.Must(cartridge.Open("cartridge/games/reversi/bundle")).Head()
	views := slices.Repeat([][]byte{bench.Must(os.ReadFile(bench.Data("exports/observation.json")))}, 500)
	each := func(total time.Duration) float64 { return total.Seconds() * 1e6 / float64(len(views)) }
	pathOf := func(name string) string {
		write()
		return filepath.Join(dir, name, "model.onnx")
	}

	fmt.Fprint(table, "µs a view\tview to action\tonnxruntime\tvs onnxruntime\t\n")
	for _, name := range []string{"lstm-1x256", "lstm-8x128", "gru-1x256", "gru-8x128"} {
		if wanted(name) {
			took := bench.Race(*rounds, acting(pathOf(name), reversi, views), peers.contender("onnxruntime", pathOf(name), views))
			fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.2fx\t\n", name, each(took[0]), each(took[1]), bench.Ratio(took[1], took[0]))
		}
	}
	forms := []string{"f32", "dynamic", "qdq", "operator"}
	fmt.Fprintf(table, "\nµs a view, and speed vs f32\t%s\t\n", strings.Join(forms, "\t"))
	for _, name := range []string{"dense64", "dense256", "conv32", "conv64", "ants"} {
		if !wanted(name) {
			continue
		}
		head := reversi
		if name == "ants" {
			batches, _ := recordedViews(ants)
			head, views = ants, batches[len(batches)/2]
		}
		var twins []func() time.Duration
		for _, form := range forms {
			twins = append(twins, acting(pathOf(name+"-"+form), head, views))
		}
		took := bench.Race(*rounds, twins...)
		fmt.Fprintf(table, "%s\t%.1f\t", name, each(took[0]))
		for _, total := range took[1:] {
			fmt.Fprintf(table, "%.1f, %.2fx\t", each(total), bench.Ratio(took[0], total))
		}
		fmt.Fprintln(table)
	}
}
