package matchfile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/kalam"
)

// A seat is never a command, since a match file may come from anyone.
type seat struct {
	Seat   *int            `json:"seat"`
	Label  string          `json:"label"`
	Script json.RawMessage `json:"script"`
	source
}

// source says where an entry's files are. Program and Baseline are Rung's own.
type source struct {
	entry.Digests
	Weights  string `json:"weights"`
	Manifest string `json:"manifest"`
	Program  string `json:"program"`
	Baseline string `json:"baseline"`
}

// seating reads each source once, however many rows name it.
type seating struct {
	*roster.Roster
	dir   string
	known map[source]kalam.Entrant
}

func (g *seating) seat(ctx context.Context, s seat) (kalam.Seat, error) {
	if s.Script != nil && string(s.Script) != "null" {
		entrant, err := kalam.Script(s.Script)
		return kalam.Seat{Entrant: entrant, Label: cmp.Or(s.Label, "scripted")}, err
	}
	if g.known[s.source] == nil {
		files, err := g.files(ctx, s.source)
		if err != nil {
			return kalam.Seat{}, err
		}
		entry, err := g.Load(ctx, files)
		if err != nil {
			return kalam.Seat{}, err
		}
		g.known[s.source] = entry
	}
	return kalam.Seat{Entrant: g.known[s.source], Label: cmp.Or(s.Label, s.label())}, nil
}

func (s source) label() string {
	if digest := cmp.Or(s.WeightsHash, s.ProgramHash); digest != "" {
		return fmt.Sprintf("%.12s", strings.TrimPrefix(digest, "sha256:"))
	}
	file := path.Base(strings.ReplaceAll(cmp.Or(s.Weights, s.Program, s.Baseline), `\`, "/"))
	return strings.TrimSuffix(file, path.Ext(file))
}

// files holds a seat that gives both digests and a place to the two agreeing.
func (g *seating) files(ctx context.Context, s source) (entry.Entry, error) {
	if s.Digests == (entry.Digests{}) {
		return g.named(ctx, s)
	}
	place := cmp.Or(s.Weights, s.Program, s.Baseline)
	if place == "" {
		return g.Find(s.Digests)
	}
	files, err := g.named(ctx, s)
	if err == nil && files.Digests() != s.Digests {
		return files, fmt.Errorf("%.200q is not the entry that the seat's hashes name; give one or the other", place)
	}
	if err != nil {
		if kept, keptErr := g.Find(s.Digests); keptErr == nil {
			fmt.Fprintf(g.Stderr, "warning: %.200q cannot be read, so the entry with the seat's hashes plays\n", place)
			return kept, nil
		}
	}
	return files, err
}

func (g *seating) named(ctx context.Context, s source) (files entry.Entry, err error) {
	switch {
	case s.Weights != "" && s.Manifest != "":
		graph, err := g.read(ctx, s.Weights)
		if err != nil {
			return files, err
		}
		manifest, err := g.read(ctx, s.Manifest)
		return entry.Model(graph, manifest), err
	case s.Program != "":
		wasm, err := g.read(ctx, s.Program)
		return entry.Program(wasm), err
	case s.Baseline != "":
		files, ok := g.Game.Baseline(s.Baseline)
		if !ok {
			err = fmt.Errorf("no baseline is named %.64q; %s has: %s", s.Baseline, g.Game.Slug, strings.Join(g.Game.Baselines(), ", "))
		}
		return files, err
	}
	return files, errors.New(`needs "script", "weights" and "manifest", "weights_hash" and "manifest_hash", "program" or "baseline"`)
}

const downloadPatience = 5 * time.Minute

func (g *seating) read(ctx context.Context, place string) ([]byte, error) {
	if !strings.HasPrefix(place, "http://") && !strings.HasPrefix(place, "https://") {
		return userfile.Read(roster.Relative(g.dir, place), roster.MaxFileBytes)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadPatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: the server answered %d", place, response.StatusCode)
	}
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, roster.MaxFileBytes))
	if err != nil {
		return nil, fmt.Errorf("%s: %w (a file is at most %d MiB)", place, err, roster.MaxFileBytes>>20)
	}
	return data, nil
}
