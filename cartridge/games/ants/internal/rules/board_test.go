package rules

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
)

var engine = gametest.Source(Game)

// pond is 4 by 8, with water at (0, 0) and (0, 4).
const pond = `{"id":"pond","rows":4,"cols":8,"players":2,"symmetry":{"dr":0,"dc":4},
	"water":[1,1,0,3,1,1,0,27],"hills":[[2,1],[2,5]],"food":[[1,3],[1,7]]}`

// pondWith returns the pond with some members replaced.
func pondWith(t *testing.T, members string) gametest.Object {
	board := gametest.Decode[gametest.Object](t, []byte(pond))
	for key, value := range gametest.Decode[map[string]json.RawMessage](t, []byte("{"+members+"}")) {
		board[key] = value
	}
	return board
}

func TestValidator(t *testing.T) {
	const walledIn = `"water":[0,9,1,1,0,3,1,1,0,2,1,1,0,1,1,1,0,1,1,1,0,1,1,1,0,2,1,1,0,3,1,1,0,2]`
	for _, c := range []struct{ members, want string }{
		{`"water":null,"rows":0`, "MAP_BAD_SHAPE: water must be a list"},
		{`"water":[0,-1]`, "MAP_BAD_SHAPE: water[1] is not"},
		{`"water":[4294967296,32]`, "MAP_BAD_SHAPE: water[0] is not"},
		{`"water":[0,32.0]`, "MAP_BAD_SHAPE: water[1] is not"},
		{`"rows":0`, "MAP_BAD_SHAPE: rows must be"},
		{`"cols":256`, "MAP_BAD_SHAPE: cols must be"},
		{`"players":"2"`, "MAP_BAD_SHAPE: players must be"},
		{`"symmetry":{"dr":0}`, "MAP_BAD_SHAPE: symmetry must have"},
		{`"symmetry":{"dr":0,"dc":2147483648}`, "MAP_BAD_SHAPE: symmetry must have"},
		{`"hills":null`, "MAP_BAD_SHAPE: hills must be a list"},
		{`"food":[[1,3],[1,7,0]]`, "MAP_BAD_SHAPE: food[1] is not"},
		{`"symmetry":{"dr":0,"dc":-4}`, "MAP_BAD_SHAPE: the shift (0, -4) is outside"},
		{`"symmetry":{"dr":0,"dc":2}`, "MAP_BAD_SHAPE: the shift (0, 2) returns home in 4 steps"},
		{`"water":[0,32,1]`, "MAP_BAD_SHAPE: water must be pairs"},
		{`"water":[0,31]`, "MAP_BAD_SHAPE: water must be pairs"},
		{`"water":[1,1,0,31],"hills":[]`, "MAP_NOT_SYMMETRIC: (0, 0) is water but its image (0, 4) is land"},
		{`"symmetry":null`, "MAP_NOT_SYMMETRIC: (0, 0) is water but its image (2, 4) is land"},
		{`"hills":[]`, "MAP_UNPLAYABLE: there are 0 hills"},
		{`"hills":[[2,1],[2,5],[3,3]]`, "MAP_UNPLAYABLE: there are 3 hills"},
		{`"hills":[` + strings.Repeat("[2,1],", 255) + `[2,5]]`, "MAP_UNPLAYABLE: there are 256 hills"},
		{`"hills":[[2,1],[2,6]]`, "MAP_NOT_SYMMETRIC: hills[1] is (2, 6) but the image of the hill (2, 1) before it is (2, 5)"},
		{`"hills":[[2,1],[2,5],[2,5],[2,1]]`, "MAP_BAD_SHAPE: two hills are at (2, 5)"},
		{`"hills":[[0,0],[0,4]]`, "MAP_UNPLAYABLE: the hill at (0, 0) is on water"},
		{walledIn, "MAP_UNPLAYABLE: the hill at (2, 1) has water on all four sides"},
		{walledIn + `,"hills":[[0,0],[0,4]]`, "MAP_UNPLAYABLE: the land at (2, 1) cannot be reached from the hill at (0, 0)"},
		{`"food":[[0,0],[1,3],[1,3]]`, "MAP_BAD_SHAPE: two foods are at (1, 3)"},
		{`"food":[[0,0]]`, "MAP_UNPLAYABLE: the food at (0, 0) is on water"},
		{`"food":[[2,1]]`, "MAP_UNPLAYABLE: the food at (2, 1) is on a hill"},
		{`"food":[[1,3],[0,0]]`, "MAP_NOT_SYMMETRIC: (1, 3) has food but its image (1, 7) has none"},
		{`"rows":1,"cols":17,"players":17,"symmetry":{"dr":0,"dc":1},"water":[0,17],"food":[],"hills":` +
			`[[0,0],[0,1],[0,2],[0,3],[0,4],[0,5],[0,6],[0,7],[0,8],[0,9],[0,10],[0,11],[0,12],[0,13],[0,14],[0,15],[0,16]]`,
			"MAP_UNPLAYABLE: the board has 17 seats"},
	} {
		got := engine.Refusal(t, "worldgen", gametest.Object{"seeds": []int{1}, "map": pondWith(t, c.members)})
		if got == nil || !strings.HasPrefix(got.Error(), c.want) {
			t.Errorf("%.60s:\n got %v\nwant %s", c.members, got, c.want)
		}
	}
	for board, want := range map[any]string{nil: "NO_MAP", "pond": "MAP_BAD_SHAPE"} {
		if got := engine.Refusal(t, "worldgen", gametest.Object{"seeds": []int{1}, "map": board}); got == nil || got.Code != want {
			t.Errorf("%v: got %v, want %s", board, got, want)
		}
	}
}

func TestFinishNormalisesTheBoard(t *testing.T) {
	match := engine.Open(t, pondWith(t, `"note":1,"water":[1,1,7,2,1,0,0,1,1,1,0,27],"hills":[[-2,9],[6,-3]]`), 1, 1)
	match.Step(nil, nil)
	gametest.Same(t, "the board", match.Result().Board, pondWith(t, `"food_target":2`))
}
