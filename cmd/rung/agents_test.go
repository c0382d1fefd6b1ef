package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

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

func TestAgents(t *testing.T) {
	t.Parallel()
	ctx, l := t.Context(), startLadder(t, somatest.Options{Games: []string{"reversi"}})
	ada := signUp(t, l, "ada")
	season := l.Season(t, "reversi", nil, client.Shipped{Boards: []string{"small"}, Baselines: []string{"cornerer", "quiet"}})
	played := l.AwaitMatches(t, season, 1)[0]

	t.Run("an agent's model comes from its flags and the environment", func(t *testing.T) {
		endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var asked struct{ Model string }
			if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Model != "flagged" || r.Header.Get("Authorization") != "Bearer key" {
				t.Errorf("asked for %q with %q", asked.Model, r.Header.Get("Authorization"))
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"choices": [{"message": {"content": "{\"strategy\": \"s\", \"reason\": \"r\", \"executableStrategy\": {\"actionWeights\": {\"any\": 1}}}"}}]}`)
		}))
		defer endpoint.Close()
		host := ada.Arcade()
		release := sure(host.Releases(ctx, "gam_cartridge_reversi"))(t)[0]
		match := sure(host.CreateMatch(ctx, arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: release.ID}}, ""))(t)
		sure(host.SeatBot(ctx, match.ID, match.Seats[1].ID, arcade.Bot{Baseline: "random"}))(t)
		ada.expect(t, 1, "set RUNG_MODEL_URL", "arcade", "agent", match.ID)
		configured := asUser{env: append(ada.env, "RUNG_MODEL_URL="+endpoint.URL, "RUNG_MODEL=other", "RUNG_MODEL_KEY=key")}
		configured.expect(t, 1, "goes on after 1 reviews", "arcade", "agent", match.ID, "--model", "flagged", "--max-reviews", "1", "--max-calls", "1")
	})

	t.Run("MCP checks and enters a folder", func(t *testing.T) {
		folder, files := t.TempDir(), somatest.Files(t, "reversi", "crowder")
		_, _ = os.WriteFile(filepath.Join(folder, "model.onnx"), files.Model, 0o600), os.WriteFile(filepath.Join(folder, "manifest.json"), files.Manifest, 0o600)
		session := sure(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, &mcp.CommandTransport{Command: ada.command("mcp")}, nil))(t)
		defer session.Close()
		entry := map[string]any{"game": "reversi", "season": season.Slug, "path": folder}
		call := func(name, want string) {
			result := sure(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: entry}))(t)
			if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
				t.Errorf("%s: want %q in %.400s", name, want, text)
			}
		}
		call("ladder.check_entry", `"ok":true`)
		entry["name"] = "mine"
		call("ladder.submit_entry", `"owner":"ada"`)

		ada.expect(t, 0, "Admitted to class nano", "check", "--season", season.String(), folder)
		ada.expect(t, 0, "as recorded", "conform", l.URL+"/matches/"+played.MatchID)
	})
}

func TestAServersModelComesFromItsFileAndTheEnvironment(t *testing.T) {
	t.Setenv("RUNG_MODEL_URL", "http://model.invalid")
	t.Setenv("RUNG_MODEL", "other")
	t.Setenv("RUNG_MODEL_KEY", "key")
	name := filepath.Join(t.TempDir(), "rung.toml")
	sure(0, os.WriteFile(name, []byte("[model]\nname = 'filed'\ntimeout_seconds = 3\n"), 0o600))(t)
	got := sure((&nodeFlags{config: name}).read())(t).Model
	if want := (config.Model{URL: "http://model.invalid", Name: "filed", Key: "key", TimeoutSeconds: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
