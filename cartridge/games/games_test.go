package games_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/internal/viewer"
)

func ExampleBuiltins() {
	for _, builtin := range games.Builtins() {
		bundle, _ := cartridge.Read(builtin.Files)
		fmt.Printf("%s %+v\n", builtin.Slug, bundle.Manifest.Limits.Boards)
	}
	// Output:
	// ants {Players:[2 8] Sides:[24 124] CellsMax:14880}
	// cycles {Players:[1 4] Sides:[12 32] CellsMax:1024}
	// reversi {Players:[2 2] Sides:[8 8] CellsMax:64}
}

// captions holds, for each lesson, the part of its last frame that its caption promises.
var captions = map[string][]string{
	"ants": {
		`"ants":[[2,4,0,0],[6,10,1,0],[2,2,0,1]]`,
		`"done":true,"score":[0,6]`,
		`"ants":[],`,
		`"deaths":[{"ant":[4,9,1,0],"by":[[3,7,0,0],[5,7,0,1]]}]`,
		`"done":true,"score":[3,0]`,
		`"ants":[[10,18,0,0]`,
	},
	"cycles":  {`"done":true,"score":[3,3],"ranks":[1,1]`, `"done":true,"score":[6,7]`, `"done":true,"score":[19]`},
	"reversi": {`"placed":[4,2]`, `"flipped":[[2,3],[2,4],[3,4],[3,5]]`, `"turn":2,"done":true,"score":[0,7]`},
}

func TestLessonsShowWhatTheyTell(t *testing.T) {
	for _, builtin := range games.Builtins() {
		t.Run(builtin.Slug, func(t *testing.T) {
			game := gametest.Load(t, builtin.Slug+"/bundle")
			file, _ := game.File(viewer.LessonsFile)
			lessons, err := viewer.ParseLessons(viewer.LessonsFile, file)
			if err != nil || len(lessons) != len(captions[builtin.Slug]) {
				t.Fatalf("there are %d lessons (%v)", len(lessons), err)
			}
			for i, lesson := range lessons {
				var answer struct{ Frame json.RawMessage }
				gametest.Sandboxed(t, game).Call(t, "replay-decode", gametest.Object{"payload": lesson.Replay, "turn": 999}, &answer)
				if want := captions[builtin.Slug][i]; !strings.Contains(string(answer.Frame), want) {
					t.Errorf("%s: want %s in %.600s", lesson.Title, want, answer.Frame)
				}
			}
		})
	}
}
