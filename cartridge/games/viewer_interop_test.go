//go:build interop

package games_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/internal/viewer"
)

// serveGames serves this folder, the recorded matches under /matches/, and the player's sources.
func serveGames(t *testing.T) string {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(".")))
	mux.Handle("/matches/", http.StripPrefix("/matches", http.FileServer(http.Dir(testenv.Data(t, "ants-matches")))))
	mux.HandleFunc("/api.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, testenv.Root(t, "internal/viewer/js/api.js"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestInteropChromiumDecodesTheFramesThatWazeroDoes(t *testing.T) {
	game := gametest.Load(t, "ants/bundle")
	names, _ := filepath.Glob(filepath.Join(testenv.Data(t, "ants-matches"), "*.json"))
	if len(names) != 10 {
		t.Fatalf("found %d matches, want 10", len(names))
	}
	matches := map[string]any{}
	for _, name := range names {
		replay, err := cartridge.ParseReplay(name, gametest.Read(t, name))
		gametest.Must(t, err)
		var hashes []string
		for frame, err := range game.Frames(t.Context(), replay, 0, replay.Turns) {
			gametest.Must(t, err)
			hashes = append(hashes, fmt.Sprintf("%x", sha256.Sum256(sorted(t, frame))))
		}
		matches[filepath.Base(name)] = map[string]any{"hashes": hashes, "sights": sights(t, strings.TrimSuffix(name, ".json")+".trace.jsonl.gz")}
	}
	browsertest.Run(t, "testdata/frames.mjs", map[string]any{"base": serveGames(t), "matches": matches})
}

// sorted is a frame as the script writes it before hashing: its keys sorted at the top.
func sorted(t *testing.T, frame json.RawMessage) []byte {
	return gametest.Encode(t, gametest.Decode[map[string]json.RawMessage](t, frame))
}

// sights returns, by turn and seat, the cells that another implementation says each seat saw.
func sights(t *testing.T, trace string) map[int][][]int {
	file, err := os.Open(trace)
	gametest.Must(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	gametest.Must(t, err)
	byTurn := map[int][][]int{}
	for lines := json.NewDecoder(text); lines.More(); {
		var line struct {
			Turn  int
			Views []struct{ Vis struct{ RLE []int } }
		}
		gametest.Must(t, lines.Decode(&line))
		for _, view := range line.Views {
			byTurn[line.Turn] = append(byTurn[line.Turn], view.Vis.RLE)
		}
	}
	return byTurn
}

func TestInteropEveryViewerPlaysItsLessons(t *testing.T) {
	lessons := map[string][]viewer.Lesson{}
	for _, builtin := range games.Builtins() {
		bundle, err := cartridge.Read(builtin.Files)
		gametest.Must(t, err)
		file, _ := bundle.File(viewer.LessonsFile)
		lessons[builtin.Slug], err = viewer.ParseLessons(builtin.Slug, file)
		gametest.Must(t, err)
	}
	browsertest.Run(t, "testdata/lessons.mjs", map[string]any{"base": serveGames(t), "lessons": lessons})
}

func TestInteropThePlayerKeepsItsContract(t *testing.T) {
	bundle, err := cartridge.Open("ants/bundle")
	gametest.Must(t, err)
	browsertest.Run(t, "testdata/player.mjs", map[string]any{"base": serveGames(t), "digest": bundle.Digest, "generic": string(viewer.Generic())})
}

func TestInteropOneFilePlaysWithNoServer(t *testing.T) {
	bundle, err := cartridge.Open("ants/bundle")
	gametest.Must(t, err)
	name := testenv.Data(t, "ants-matches", "food-rotations-big-seed.json")
	replay, err := cartridge.ParseReplay(name, gametest.Read(t, name))
	gametest.Must(t, err)
	const markup = `</script><img src=x onerror=alert(1)>`
	replay.EngineDigest, replay.Seats = bundle.Digest, []envelope.Seat{{Label: markup}}
	text, err := replay.Encode()
	gametest.Must(t, err)

	show := viewer.Show{Title: markup, Game: bundle.Slug, Component: bundle.Component(), File: bundle.File, Replay: text}
	page := filepath.Join(t.TempDir(), "match.html")
	gametest.Must(t, os.WriteFile(page, show.HTML(), 0o600))
	server := httptest.NewServer(show.Handler())
	defer server.Close()
	last, err := gametest.Load(t, "ants/bundle").Frame(t.Context(), replay, replay.Turns)
	gametest.Must(t, err)
	browsertest.Run(t, "testdata/alone.mjs", map[string]any{"pages": []string{"file://" + page, server.URL}, "markup": markup, "last": last})
}
