package matchfile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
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
	Args   []string        `json:"args"`
	source
}

// source says where an entry's files are. Entry, Program and Baseline are Rung's own.
type source struct {
	entry.Digests
	Entry    string `json:"entry"`
	Weights  string `json:"weights"`
	Manifest string `json:"manifest"`
	Program  string `json:"program"`
	Baseline string `json:"baseline"`
}

// seating reads each source once, however many rows name it.
type seating struct {
	*roster.Roster
	dir    string
	known  map[source]entry.Entry
	seated map[seated]kalam.Entrant
}

type seated struct {
	source
	args string
}

func (s source) place() string { return cmp.Or(s.Entry, s.Weights, s.Program, s.Baseline) }

func (g *seating) seat(ctx context.Context, s seat) (kalam.Seat, error) {
	if s.Script != nil && string(s.Script) != "null" {
		entrant, err := kalam.Script(s.Script)
		return kalam.Seat{Entrant: entrant, Label: cmp.Or(s.Label, "scripted")}, err
	}
	key := seated{s.source, fmt.Sprintf("%q", s.Args)}
	if g.seated[key] == nil {
		var err error
		if g.known[s.source].Kind == "" {
			if g.known[s.source], err = g.files(ctx, s.source); err != nil {
				return kalam.Seat{}, err
			}
		}
		if g.seated[key], err = g.Load(ctx, g.known[s.source], s.Args...); err != nil {
			return kalam.Seat{}, err
		}
	}
	return kalam.Seat{Entrant: g.seated[key], Label: cmp.Or(s.Label, roster.WithArgs(s.label(), s.Args))}, nil
}

func (s source) label() string {
	if digest := cmp.Or(s.FilesHash, s.WeightsHash, s.ProgramHash); digest != "" {
		return fmt.Sprintf("%.12s", strings.TrimPrefix(digest, "sha256:"))
	}
	file := path.Base(strings.ReplaceAll(s.place(), `\`, "/"))
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), ".tar")
}

// files holds a seat that gives both digests and a place to the two agreeing.
func (g *seating) files(ctx context.Context, s source) (entry.Entry, error) {
	if s.Digests == (entry.Digests{}) {
		return g.named(ctx, s)
	}
	place := s.place()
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
	case s.Entry != "":
		return g.entry(ctx, s.Entry)
	case s.Weights != "" && s.Manifest != "":
		graph, err := g.read(ctx, s.Weights)
		if err != nil {
			return files, err
		}
		manifest, err := g.read(ctx, s.Manifest)
		return entry.Model(graph, manifest), err
	case s.Program != "":
		wasm, err := g.read(ctx, s.Program)
		if err != nil {
			return files, err
		}
		return entry.FromFile(entry.ProgramFile, wasm)
	case s.Baseline != "":
		files, ok := g.Game.Baseline(s.Baseline)
		if !ok {
			err = fmt.Errorf("no baseline is named %.64q; %s has: %s", s.Baseline, g.Game.Slug, strings.Join(g.Game.Baselines(), ", "))
		}
		return files, err
	}
	return files, errors.New(`needs "script", "entry", "weights" and "manifest", "weights_hash" and "manifest_hash", "program" or "baseline"`)
}

func (g *seating) entry(ctx context.Context, place string) (entry.Entry, error) {
	if isURL(place) {
		data, err := g.read(ctx, place)
		if err != nil {
			return entry.Entry{}, err
		}
		name, _, _ := strings.Cut(place, "?")
		return entry.FromFile(name, data)
	}
	place = roster.Relative(g.dir, place)
	// Cargo runs a project's own code as it builds, which would make the seat a command.
	if packing.IsSource(place) && isCrate(place) {
		return entry.Entry{}, fmt.Errorf("%s: a match file does not build Rust; run `rung pack` on it, and name what that writes", place)
	}
	return roster.ReadPath(ctx, g.Stderr, place)
}

func isCrate(place string) bool {
	if top, err := entry.Top(place); err == nil {
		_, err := os.Stat(filepath.Join(top, "Cargo.toml"))
		return err == nil
	}
	archived, _ := entry.Gather(place) // A lone file has none.
	_, found := archived["Cargo.toml"]
	return found
}

func isURL(place string) bool {
	return strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://")
}

const downloadPatience = 5 * time.Minute

func (g *seating) read(ctx context.Context, place string) ([]byte, error) {
	if !isURL(place) {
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
