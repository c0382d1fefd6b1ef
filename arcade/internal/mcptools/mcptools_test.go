package mcptools_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/arcade/internal/mcptools"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestToolsReadALadderAndPlay(t *testing.T) {
	ctx, l := t.Context(), arcadetest.Start(t, somatest.Options{Games: []string{"reversi"}})
	season := l.Season(t, "reversi", nil, client.Shipped{Boards: []string{"small"}, Baselines: []string{"cornerer", "quiet"}})
	played, ada := l.AwaitMatches(t, season, 1)[0], l.User(t, "ada")
	connect := func(transport mcp.Transport) func(name, want string, args map[string]any) {
		session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, transport, nil))
		t.Cleanup(func() { session.Close() })
		return func(name, want string, args map[string]any) {
			t.Helper()
			result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args}))
			if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
				t.Errorf("%s: want %q in %.400s", name, want, text)
			}
		}
	}
	near, far := mcp.NewInMemoryTransports()
	must(mcptools.New(mcptools.Config{Connect: func(string) *client.Client { return ada }}).Connect(ctx, far, nil))
	call := connect(near)
	call("ladder.list_seasons", season.Slug, nil)
	call("ladder.standings", "cornerer", map[string]any{"game": "reversi"})
	call("ladder.list_matches", `"players"`, map[string]any{"game": "reversi"})
	call("ladder.get_match", played.MatchID, map[string]any{"matchId": played.MatchID})
	call("ladder.get_frames", `"from":2,"to":21`, map[string]any{"matchId": played.MatchID, "from": 2, "to": 500})

	call("ladder.submit_entry", "rung pack", map[string]any{"game": "reversi", "season": season.Slug, "name": "mine", "files": map[string]string{"main.c": "int main;"}})
	const lastMove = "def act(view):\n    return view['legal'][-open('book.bin', 'rb').read()[0]]\n"
	call("ladder.submit_entry", `"kind":"python"`, map[string]any{
		"game": "reversi", "season": season.Slug, "name": "mine", "files": map[string]string{"bot.py": lastMove}, "binaryFiles": map[string][]byte{"book.bin": {1}},
	})
	var script client.Version
	l.DB.Await(t, "the script's verdict", func() bool {
		script = must(ada.MyVersions(ctx, client.Page{})).Versions[0]
		return script.Decided()
	})

	// The script is then a house bot in the second seat, which moves first on this seed.
	host := ada.Arcade()
	release := must(host.Releases(ctx, "gam_cartridge_reversi"))[0]
	rules := arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: release.ID, Seed: "opening"}}
	type view struct {
		Theirs [][2]int
		Legal  []struct{ Row, Col int }
	}
	join := func(id, seat string) (seen arcade.Observation, state view) {
		call("arcade.join_match", `"ticket"`, map[string]any{"matchId": id, "mode": "control"})
		l.DB.Await(t, "the seat's turn", func() bool {
			seen = must(host.Observe(ctx, id, seat))
			return len(seen.LegalActions) > 0
		})
		must(0, json.Unmarshal(seen.VisibleState, &state))
		return seen, state
	}
	// A match on the same seed shows what the script will choose from.
	twin := must(host.CreateMatch(ctx, rules, ""))
	must(host.SeatBot(ctx, twin.ID, twin.Seats[0].ID, arcade.Bot{Baseline: "random"}))
	_, opening := join(twin.ID, twin.Seats[1].ID)
	first, last := opening.Legal[0], opening.Legal[len(opening.Legal)-1]

	match := must(host.CreateMatch(ctx, rules, ""))
	testenv.Poll(t, "Python to be ready at live tables", func() bool {
		_, err := host.SeatBot(ctx, match.ID, match.Seats[1].ID, arcade.Bot{Entry: script.VersionID})
		if err != nil && !strings.Contains(err.Error(), "is getting Python ready") {
			t.Fatal(err)
		}
		return err == nil
	})
	id, seat := match.ID, match.Seats[0].ID
	seen, after := join(id, seat)
	// Both squares were empty, and a seat that is struck plays the first.
	if !slices.Contains(after.Theirs, [2]int{last.Row, last.Col}) || slices.Contains(after.Theirs, [2]int{first.Row, first.Col}) {
		t.Errorf("the script did not play the last of %v: %s", opening.Legal, seen.VisibleState)
	}
	call("arcade.make_move", `"accepted"`, map[string]any{"matchId": id, "seatId": seat, "stateSequence": seen.StateSequence, "action": seen.LegalActions[0]})

	// The server's own endpoint acts as whoever asks, and reads no files.
	call = connect(&mcp.StreamableClientTransport{Endpoint: l.URL + "/mcp"})
	call("arcade.search_games", "gam_cartridge_reversi", map[string]any{"query": "REVERSI"})
	call("arcade.create_match", "AUTHENTICATION_REQUIRED", map[string]any{"releaseId": release.ID})
	call("ladder.submit_entry", "send the files themselves", map[string]any{"game": "reversi", "season": season.Slug, "name": "mine", "path": t.TempDir()})
}
