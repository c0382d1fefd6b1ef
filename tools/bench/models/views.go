//go:build bench

package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// batch is how many views one contender takes before the next has its turn.
const batch = 32

func data(pattern string) []string {
	paths := bench.Must(filepath.Glob(bench.Data(pattern)))
	if paths == nil {
		log.Fatalf("there is no %s in $RUNG_TESTDATA", pattern)
	}
	return paths
}

// recordedViews returns batches of the views in which a seat has ants, each from one match.
func recordedViews(head *model.Head) (batches [][][]byte, count int) {
	seen := 0
	for _, path := range data("ants-matches/*.trace.jsonl.gz") {
		file := bench.Must(os.Open(path))
		var views [][]byte
		for lines := json.NewDecoder(bench.Must(gzip.NewReader(file))); lines.More(); {
			var line struct{ Views []json.RawMessage }
			bench.Check(lines.Decode(&line))
			for _, view := range line.Views {
				if !bench.Must(head.Asks(view)) {
					continue
				}
				if seen++; seen%*viewsEvery == 0 {
					views = append(views, view)
				}
			}
		}
		bench.Check(file.Close())
		batches, count = slices.AppendSeq(batches, slices.Chunk(views, batch)), count+len(views)
	}
	return batches, count
}

func manifestBeside(path string) []byte {
	return bench.Must(os.ReadFile(filepath.Join(filepath.Dir(path), "manifest.json")))
}

func timeViews(table io.Writer, peers *peers, head *model.Head) {
	batches, count := recordedViews(head)
	fmt.Fprintf(table, "µs a view, of %d\tview to action\tdense\tonnxruntime\ttract\taction vs onnxruntime\tdense vs onnxruntime\t\n", count)
	for _, path := range data("models/*/model.onnx") {
		name := filepath.Base(filepath.Dir(path))
		if !wanted(name) {
			continue
		}
		seat := bench.Must(model.Load(bench.Must(os.ReadFile(path)), manifestBeside(path), os.Getenv("RUNG_KERNEL"))).NewSeat()
		sparse := func(view []byte) error { _, _, err := seat.Act(view, head, terms.Terms{}, nil, nil); return err }
		dense := func(view []byte) error { _, err := seat.Trace(view, head, terms.Terms{}); return err }
		var totals [4]time.Duration
		for _, views := range batches {
			ours := func(turn func([]byte) error) func() time.Duration {
				return func() time.Duration {
					seat.Begin(0)
					bench.Check(turn(views[0]))
					return timed(func() {
						for _, view := range views {
							bench.Check(turn(view))
						}
					})
				}
			}
			for i, took := range bench.Race(*rounds, ours(sparse), ours(dense), peers.contender("onnxruntime", path, views), peers.contender("tract", path, views)) {
				totals[i] += took
			}
		}
		fmt.Fprintf(table, "%s\t", name)
		for _, total := range totals {
			if total == 0 {
				fmt.Fprint(table, "refused\t")
			} else {
				fmt.Fprintf(table, "%d\t", total.Microseconds()/int64(count))
			}
		}
		fmt.Fprintf(table, "%.2fx\t%.2fx\t\n", bench.Ratio(totals[2], totals[0]), bench.Ratio(totals[2], totals[1]))
	}
}
