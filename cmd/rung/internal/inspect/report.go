// Package inspect shows what a model saw and scored, as files.
package inspect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

// A Case is one view, as index.json lists it.
type Case struct {
	Case int `json:"case"`
	// Turn and Played, the action that was recorded, are for a replay.
	Turn   *int            `json:"turn,omitempty"`
	Played json.RawMessage `json:"played,omitempty"`

	Inputs     []File          `json:"inputs"`
	Outputs    []File          `json:"outputs"`
	Action     json.RawMessage `json:"action,omitempty"`
	Units      []Unit          `json:"units,omitempty"`
	AdapterOps int64           `json:"ops"`
	PeakOps    int64           `json:"peak_ops"`
	Work       int64           `json:"work"`
	// Error is why the case gave no action.
	Error string `json:"error,omitempty"`
}

// A File is a tensor. Its path is from the folder of index.json.
type File struct {
	Name  string `json:"name"`
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
	File  string `json:"file"`
}

// A Unit has a score for each of the head's choices, or null where it is not finite.
type Unit struct {
	Cell   *[2]int    `json:"cell,omitempty"`
	Scores []*float32 `json:"scores"`
	Pick   int        `json:"pick"`
}

// Ranking lists the choices with the highest finite scores, best first.
func (u Unit) Ranking(most int) (choices []int) {
	for choice, score := range u.Scores {
		if score != nil {
			choices = append(choices, choice)
		}
	}
	slices.SortStableFunc(choices, func(a, b int) int { return cmp.Compare(*u.Scores[b], *u.Scores[a]) })
	return choices[:min(most, len(choices))]
}

// A Model is a loaded model with what its files say of it.
type Model struct {
	*model.Model
	measure.Report
}

// Load is [model.Load] and [model.Inspect] together.
func Load(files entry.Entry, kernel string) (*Model, error) {
	loaded, err := model.Load(files.Graph(), files.Manifest(), kernel)
	if err != nil {
		return nil, err
	}
	report, err := model.Inspect(files.Graph(), files.Manifest())
	return &Model{loaded, report}, err
}

// A Report writes a folder for each view that it is shown.
type Report struct {
	Dir   string
	Terms terms.Terms
	Head  *model.Head // of the terms
	Cases []Case
}

// Add plays a view through seat. The model's own failure is the case's Error.
func (r *Report) Add(seat *model.Seat, view []byte) (*Case, error) {
	trace, err := seat.Trace(view, r.Head, r.Terms)
	c := Case{
		Case: len(r.Cases), Action: append(json.RawMessage(nil), trace.Action...),
		AdapterOps: trace.Usage.AdapterOps, PeakOps: trace.Usage.PeakOps, Work: trace.Usage.Work,
	}
	if _, own := refusal.As(err); own {
		c.Error = err.Error()
	} else if err != nil {
		return nil, fmt.Errorf("case %d: %w", c.Case, err)
	}
	if c.Units, err = r.units(view, trace); err != nil {
		return nil, err
	}

	folder := fmt.Sprint("case-", c.Case)
	files := map[string][]byte{"observation.json": view}
	if c.Error == "" {
		files["action.json"] = c.Action
	}
	c.Inputs, c.Outputs = addTensors(files, folder, trace.Inputs), addTensors(files, folder, trace.Outputs)
	r.Cases = append(r.Cases, c)
	return &r.Cases[c.Case], write(filepath.Join(r.Dir, folder), files)
}

func (r *Report) units(view []byte, trace inference.Trace) ([]Unit, error) {
	if len(trace.Scores) == 0 {
		return nil, nil
	}
	options, err := r.Head.Options(view)
	if err != nil {
		return nil, err
	}
	picks, err := r.Head.Picks(trace.Action)
	if err != nil {
		return nil, err
	}
	units := make([]Unit, len(trace.Scores))
	for i, scores := range trace.Scores {
		units[i] = Unit{Scores: make([]*float32, len(scores)), Pick: picks[i]}
		for j, score := range scores {
			if math.Abs(float64(score)) <= math.MaxFloat32 {
				units[i].Scores[j] = &score
			}
		}
		if options.Cells != nil {
			units[i].Cell = &options.Cells[i]
		}
	}
	return units, nil
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.-]|^\.`)

func addTensors(files map[string][]byte, folder string, tensors []inference.Tensor) []File {
	taken := func(name string) bool {
		for other := range files {
			if strings.EqualFold(name, other) {
				return true
			}
		}
		return false
	}
	listed := []File{}
	for _, t := range tensors {
		stem := fmt.Sprintf("%.100s", unsafeInName.ReplaceAllString(t.Name, "_"))
		for taken(stem + ".npy") {
			stem += "_"
		}
		files[stem+".npy"] = t.NPY()
		listed = append(listed, File{t.Name, t.DType, t.Shape, folder + "/" + stem + ".npy"})
	}
	return listed
}

func write(dir string, files fileset.Set) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	// An earlier run's action must not pass for this one's.
	if err := os.Remove(filepath.Join(dir, "action.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return files.Write(dir)
}

// Index is what index.json holds.
func (r *Report) Index() any {
	return map[string]any{"choices": r.Head.Choices(), "cases": r.Cases}
}

// Close writes index.json.
func (r *Report) Close() error {
	data, err := json.Marshal(r.Index())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.Dir, "index.json"), append(data, '\n'), 0o644)
}
