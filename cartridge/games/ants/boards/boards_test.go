package boards

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games/ants/internal/rules"
	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/testenv"
)

var limits = manifest.BoardLimits{Players: [2]int{2, 8}, Sides: [2]int{24, 124}, CellsMax: 14880}

type boardFile struct {
	ID          string
	Players     int
	Symmetry    struct{ Dr, Dc int }
	Generator   Recipe
	Hills, Food [][2]int
}

// accepted fails the test unless the cartridge's validator takes the board.
func accepted(t *testing.T, file []byte) boardFile {
	t.Helper()
	board, err := guest.Parse(string(file))
	gametest.Must(t, err)
	if _, err := rules.Game.Open(guest.Setup{Board: board}); err != nil {
		t.Fatalf("%v\n%.400s", err, file)
	}
	return gametest.Decode[boardFile](t, file)
}

func TestShippedBoardsRegenerate(t *testing.T) {
	names, _ := filepath.Glob(testenv.Root(t, "boards/ants/*.json"))
	if len(names) != 5 {
		t.Fatalf("found %d boards, want 5", len(names))
	}
	for _, name := range names {
		shipped := gametest.Read(t, name)
		board := accepted(t, shipped)
		if again, err := Generate(board.ID, board.Generator); err != nil || !bytes.Equal(again, shipped) {
			t.Errorf("%s is not what its recipe gives (%v)", name, err)
		}
	}
}

func TestEveryRecipeGivesAFairBoard(t *testing.T) {
	random := guest.Rand(1)
	for _, terrain := range Terrains() {
		for seats := 2; seats <= 8; seats++ {
			for hills := 1; hills <= 3; hills++ {
				recipe := Recipe{terrain, 24 + random.Below(30), seats * (64/seats + random.Below(3)), seats, hills, random.Next()}
				file, err := Generate("", recipe)
				if err != nil {
					t.Fatalf("%+v: %v", recipe, err)
				}
				if board := accepted(t, file); len(board.Hills) != seats*hills || len(board.Food) < 3*seats {
					t.Errorf("%+v has %d hills and %d foods", recipe, len(board.Hills), len(board.Food))
				}
			}
		}
	}
}

func FuzzGenerate(f *testing.F) {
	f.Add(uint8(2), uint8(12), uint8(12), uint8(2), uint8(1), uint64(0))
	f.Fuzz(func(t *testing.T, terrain, rows, cols, seats, hills uint8, seed uint64) {
		recipe := Recipe{Terrains()[int(terrain)%len(terrains)], int(rows % 64), int(cols % 64), int(seats), int(hills), seed}
		if file, err := Generate("", recipe); err == nil {
			accepted(t, file)
		}
	})
}

func TestBadRecipes(t *testing.T) {
	for recipe, want := range map[Recipe]string{
		{"swamp", 24, 24, 2, 1, 0}: `there is no terrain "swamp"; the terrains are cave, maze, open, rooms`,
		{"Cave", 25, 25, 2, 1, 0}:  "make rows or cols a multiple of 2",
		{"cave", 24, 256, 2, 1, 0}: "rows and cols must be from 12 to 255",
		{"cave", 24, 24, 0, 1, 0}:  "seats must be from 2 to 16",
		{"cave", 24, 24, 8, 2, 0}:  "16 hills need 1024 squares, and the board has 576",
	} {
		if _, err := Generate("", recipe); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", recipe, err, want)
		}
	}
}

func TestMaps2011(t *testing.T) {
	for name, verdict := range map[string][]string{
		"random_walk_p02_32":     {"2 seats, 1 hills, shift {25 25}"},
		"cell_maze_p03_26":       {"3 seats, 1 hills, shift {32 24}"},
		"random_walk_p04_02":     {"4 seats, 1 hills, shift {31 30}"},
		"cell_maze_p05_04":       {"5 seats, 1 hills, shift {10 36}"},
		"multi_hill_maze_07p_01": {"7 seats, 4 hills, shift {12 48}"},
		"cell_maze_p08_12":       {"8 seats, 2 hills, shift {13 90}"},
		"tutorial1":              {"match by a mirror or a turn"},
		"cell_maze_p04_05":       {"links only 2 of its 4 seats"},
		"cell_maze_p02_06":       {"is 20 by 96; this game takes sides of 24 to 124"},
		"cell_maze_p03_10":       {"is 30 by 138; this game takes sides of 24 to 124"},
		"random_walk_10p_01":     {"has 10 seats; this game takes 2 to 8"},
		"submission_test":        {"is 17 by 19", "[3 1] hills", "walled in", "in 4 pieces", "no symmetry"},
	} {
		file, err := Import(name+".map", gametest.Read(t, testenv.Data(t, "ants-2011/maps", name+".map")), limits)
		got := fmt.Sprint(err)
		if err == nil {
			board := accepted(t, file)
			got = fmt.Sprintf("%d seats, %d hills, shift %v", board.Players, len(board.Hills)/board.Players, board.Symmetry)
			if board.ID != name || len(board.Food) < 4*len(board.Hills) {
				t.Errorf("%s is named %s, and has %d foods", name, board.ID, len(board.Food))
			}
		}
		reasons := strings.Split(got, "; and ")
		for i, want := range verdict {
			if len(reasons) != len(verdict) || !strings.Contains(reasons[i], want) {
				t.Errorf("%s: got %q, want %q", name, reasons, verdict)
			}
		}
	}
}

const smallMap = "# two ponds\nrows 4\ncols 8\nplayers 2\nm .0..%...\nm ......*.\nm %....B..\nm ..a.....\n"

func TestMapsAsPeopleSaveThem(t *testing.T) {
	clean, err := Import("a.map", []byte(smallMap), manifest.BoardLimits{})
	gametest.Must(t, err)
	for how, text := range map[string]string{
		"with a byte-order mark and CRLF": "\ufeff" + strings.ReplaceAll(smallMap, "\n", "\r\n"),
		"with CR alone":                   strings.ReplaceAll(smallMap, "\n", "\r"),
		"with blank and indented lines":   strings.ReplaceAll(smallMap, "\n", " \n\n  "),
		"with tabs and capitals":          strings.NewReplacer("rows ", "ROWS\t", "m ", "M  ").Replace(smallMap),
		"with other keywords":             "hive 0 0\nmap_type maze\n" + strings.TrimSpace(smallMap),
	} {
		if got, err := Import("a.map", []byte(text), manifest.BoardLimits{}); err != nil || !bytes.Equal(got, clean) {
			t.Errorf("%s: %v", how, err)
		}
	}
}

func TestBadMaps(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"rows 4", "rows four", `a.map:2: rows must be a whole number from 1 to 255, not "four"`},
		{"rows 4", "rows 5", "a.map: rows is 5, but 4 lines start with m"},
		{"rows 4", "rows 3", "a.map:8: rows is 3, but more lines start with m"},
		{"rows 4", "rows 4\nrows 5", "a.map:3: rows was already given as 4"},
		{"players 2", "", "a.map:5: rows, cols and players must all come before the first m line"},
		{"players 2", "players 2\nscore 1", "a.map:5: score has 1 numbers for 2 players"},
		{"......*.", "......*", "a.map:6: cols is 8, but this row has 7 squares"},
		{"*", "?", `a.map:6: column 6 has '?', which is no square of a map`},
		{"*", "2", `a.map:6: column 6 has '2', of player 2, but the players are 0 to 1`},
		{smallMap, "", "a.map: this is not a .map file: no line starts with m"},
		{smallMap, "{}", "a.map: this is JSON, not a .map file; a board needs no importing"},
	} {
		if _, err := Import("a.map", []byte(strings.Replace(smallMap, c.old, c.new, 1)), limits); fmt.Sprint(err) != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// FuzzImport proves that whatever is imported is a board that the cartridge takes.
func FuzzImport(f *testing.F) {
	f.Add(smallMap)
	f.Add("rows 1\ncols 6\nplayers 3\nm 0.2.1.\n")
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := Import("a.map", []byte(text), manifest.BoardLimits{}); err == nil {
			accepted(t, file)
		}
	})
}

func TestDraw(t *testing.T) {
	picture, err := Draw([]byte(`{"rows":80,"cols":2,"players":2,"water":[0,1,1,1,0,158],"hills":[[9,0],[49,0]],"food":[[-1,0]]}`))
	gametest.Must(t, err)
	for at, want := range map[[2]int]any{{0, 0}: landColour, {0, 1}: waterColour, {49, 0}: seatColours[1], {79, 0}: foodColour} {
		if got := picture.At(6*at[1]+3, 6*at[0]+3); got != want {
			t.Errorf("%v is %v, want %v", at, got, want)
		}
	}
}

func ExampleGenerate() {
	file, _ := Generate("caves", Recipe{Terrain: "cave", Seats: 4, Hills: 1, Seed: 7})
	board, _ := cartridge.ParseBoard("caves.json", file)
	fmt.Println(board.ID, board.Players, board.Rows, board.Cols)
	// Output: caves 4 60 60
}
