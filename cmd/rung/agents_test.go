package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	mock "github.com/rung-ladder/rung/arcade/advisor/advisortest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// sure returns a check of the error that comes with a value.
func sure[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// asUser runs rung as a new user of a ladder.
type asUser struct {
	*client.Client
	env []string
}

func signUp(t *testing.T, l *somatest.Ladder, handle string) asUser {
	token := sure(l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: handle, Password: somatest.Password}}))(t).Token
	return asUser{client.New(l.URL, client.Options{Token: token}), []string{"RUNG_SERVER=" + l.URL, "RUNG_TOKEN=" + token, "RUNG_HOME=" + t.TempDir(), "RUNG_MODEL_URL="}}
}

func (u asUser) command(args ...string) *exec.Cmd {
	cmd := exec.Command("rung", args...)
	cmd.Env = append(os.Environ(), u.env...)
	return cmd
}

func (u asUser) expect(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	cmd := u.command(args...)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !bytes.Contains(out, []byte(want)) {
		t.Errorf("rung %v: want status %d and %q, got %d: %s", args, status, want, cmd.ProcessState.ExitCode(), out)
	}
}

// firstLegal is a model that reads its review.
var firstLegal = mock.Thinks(func(r mock.Request) string {
	var review arcade.Review
	_ = json.Unmarshal([]byte(r.Messages[1].Content), &review)
	weights := map[string]int{}
	for _, action := range review.Observation.Actions {
		weights[action.ID] = 100
		break
	}
	text, _ := json.Marshal(map[string]any{"strategy": "First.", "reason": fmt.Sprint("told ", review.Coaching), "executableStrategy": map[string]any{"actionWeights": weights}})
	return string(text)
})

func TestAgents(t *testing.T) {
	t.Parallel()
	ctx, hosted := t.Context(), mock.Start(t, firstLegal)
	l := startLadder(t, somatest.Options{Games: []string{"reversi"}, Configure: func(c *config.File) {
		c.Model = config.Model{URL: hosted.URL, Name: "test", ReviewsPerHour: 3}
	}})
	ada := signUp(t, l, "ada")
	host := ada.Arcade()
	release := sure(host.Releases(ctx, "gam_cartridge_reversi"))(t)[0]
	againstRandom := func(t *testing.T) (matchID, seatID string) {
		match := sure(host.CreateMatch(ctx, arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: release.ID}}, ""))(t)
		sure(host.SeatBot(ctx, match.ID, match.Seats[1].ID, arcade.Bot{Baseline: "random"}))(t)
		return match.ID, match.Seats[0].ID
	}

	t.Run("the loop plays to the end through a bad endpoint", func(t *testing.T) {
		id, _ := againstRandom(t)
		ada.expect(t, 1, "set RUNG_MODEL_URL", "arcade", "agent", id)
		own := mock.Start(t, mock.Fails(429, `{"error": {}}`), mock.Hangs, mock.Says("Pass?"), mock.Says("{"), firstLegal)
		ada.expect(t, 0, "the match is completed", "arcade", "agent", id, "--model-url", own.URL, "--model", "m", "--timeout", "1s")
		if calls := len(own.Requests()); calls < 10 || calls > 70 {
			t.Errorf("%d calls for one game", calls)
		}
		id, _ = againstRandom(t)
		own.Next(mock.Says("No."))
		ada.expect(t, 1, "no usable answer", "arcade", "agent", id, "--model-url", own.URL, "--model", "m")
		if calls := len(own.Requests()); calls != 12 {
			t.Errorf("%d calls before giving up, want 3 reviews of 4", calls)
		}
	})

	t.Run("the host reviews and coaches", func(t *testing.T) {
		id, seat := againstRandom(t)
		sure(host.Claim(ctx, id, seat, arcade.Claim{ControllerID: "agent:a", ControllerKind: "agent"}))(t)
		post := func(as *client.Arcade, route string, body any) (out arcade.Reviewed, err error) {
			err = as.Do(ctx, "POST", "/v1/matches/"+id+"/seats/"+seat+route, body, &out)
			return out, err
		}
		hosted.Next(mock.Says(`{"strategy": "s", "reason": "", "executableStrategy": {}}`), firstLegal)
		if got := sure(post(host, "/strategy/review", arcade.HostedReview{AgentID: "a"}))(t); got.Status != "applied" || got.StrategyEpoch != 1 || len(hosted.Requests()) != 2 {
			t.Errorf("the review: %+v", got)
		}
		if got := sure(post(host, "/coach", arcade.Coaching{Prompt: "take corners"}))(t); got.Reason != "told [take corners]" {
			t.Errorf("the coaching: %+v", got)
		}
		hosted.Next(mock.Fails(500, `{"error": {}}`))
		for _, c := range []struct {
			as   *client.Arcade
			want string
		}{{l.User(t, "eve").Arcade(), "CONTROL_REVOKED"}, {host, "MODEL_FAILED"}, {host, "RATE_LIMITED"}} {
			if _, err := post(c.as, "/coach", arcade.Coaching{Prompt: "p"}); err == nil || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("want %s, got %v", c.want, err)
			}
		}
	})

	t.Run("MCP", func(t *testing.T) {
		season := l.Season(t, "reversi", nil, client.Shipped{Boards: []string{"small"}, Baselines: []string{"cornerer", "quiet"}})
		played := l.AwaitMatches(t, season, 1)[0]
		folder, files := t.TempDir(), somatest.Files(t, "reversi", "crowder")
		_, _ = os.WriteFile(filepath.Join(folder, "model.onnx"), files.Model, 0o600), os.WriteFile(filepath.Join(folder, "manifest.json"), files.Manifest, 0o600)

		connect := func(transport mcp.Transport) func(name, want string, args map[string]any) {
			session := sure(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, transport, nil))(t)
			t.Cleanup(func() { session.Close() })
			return func(name, want string, args map[string]any) {
				t.Helper()
				result := sure(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args}))(t)
				if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
					t.Errorf("%s: want %q in %.400s", name, want, text)
				}
			}
		}
		entry := map[string]any{"game": "reversi", "season": season.Slug, "path": folder}
		call := connect(&mcp.CommandTransport{Command: ada.command("mcp")})
		call("ladder.list_seasons", season.Slug, nil)
		call("ladder.standings", "cornerer", map[string]any{"game": "reversi"})
		call("ladder.list_matches", `"players"`, map[string]any{"game": "reversi"})
		call("ladder.get_match", played.MatchID, map[string]any{"matchId": played.MatchID})
		call("ladder.get_frames", `"from":2,"to":21`, map[string]any{"matchId": played.MatchID, "from": 2, "to": 500})
		call("ladder.check_entry", `"ok":true`, entry)
		entry["name"] = "mine"
		call("ladder.submit_entry", `"owner":"ada"`, entry)
		id, seat := againstRandom(t)
		call("arcade.join_match", `"ticket"`, map[string]any{"matchId": id, "mode": "control"})
		var seen arcade.Observation
		l.DB.Await(t, "the seat's turn", func() bool {
			seen = sure(host.Observe(ctx, id, seat))(t)
			return len(seen.LegalActions) > 0
		})
		call("arcade.make_move", `"accepted"`, map[string]any{"matchId": id, "seatId": seat, "stateSequence": seen.StateSequence, "action": seen.LegalActions[0]})

		// The server's own endpoint acts as whoever asks, and reads no files.
		call = connect(&mcp.StreamableClientTransport{Endpoint: l.URL + "/mcp"})
		call("arcade.search_games", "gam_cartridge_reversi", map[string]any{"query": "REVERSI"})
		call("arcade.create_match", "AUTHENTICATION_REQUIRED", map[string]any{"releaseId": release.ID})
		call("ladder.submit_entry", "send the files themselves", entry)

		ada.expect(t, 0, "Admitted to class nano", "check", "--season", season.String(), folder)
		ada.expect(t, 0, "as recorded", "conform", l.URL+"/matches/"+played.MatchID)
	})
}
