package site_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// markup follows a word in every text that a user can choose.
const markup = `<img src=x onerror=alert(1)>`

// planted are those words.
var planted = []string{"game", "tagline", "story", "link", "season", "description", "name", "entry", "note", "token", "team", "log", "file", "source"}

// A world is a ladder on which everything that a page can show has happened.
type world struct {
	*somatest.Ladder
	season client.SeasonID
	// Tokens are sessions by handle: "ada" competes, "root" administers, and "" is a visitor.
	tokens map[string]string
}

func check[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func lanes(id string, rows int) []byte {
	squares := strings.TrimSuffix(strings.Repeat(`"............",`, rows), ",")
	return fmt.Appendf(nil, `{"id":%q,"players":2,"rows":%d,"cols":12,"starts":[[1,0,"E"],[%d,11,"W"]],"squares":[%s]}`, id, rows, rows-2, squares)
}

func bot(t *testing.T) []byte {
	return check(pack.BuildCommand(t.Context(), "testdata/bot"))(t)
}

func uploadMarkedGame(t *testing.T, l *somatest.Ladder) {
	bundle, files := somatest.Bundle(t, "cycles"), map[string][]byte{}
	for _, name := range bundle.Files() {
		files[name], _ = bundle.File(name)
	}
	marked := bundle.Manifest
	marked.Name = "game" + markup
	marked.About = manifest.About{
		Tagline: "tagline" + markup, Story: []string{"story" + markup},
		Links: []manifest.Link{{Label: "link" + markup, Href: `https://example.com/"` + markup}},
	}
	files["cartridge.json"] = check(json.Marshal(marked))(t)
	files["docs/rules.md"] = append([]byte(markup+"\n\n[A link](javascript:alert(1))\n\n"), files["docs/rules.md"]...)
	archive := check(check(cartridge.New(files))(t).Sign(l.Key).Archive())(t)
	check(l.Admin.UploadCartridge(t.Context(), archive))(t)
	if got := check(l.Admin.AwaitCartridge(t.Context(), bundle.Digest))(t); got.Status != client.Accepted {
		t.Fatalf("the cartridge: %+v", got)
	}
}

func newWorld(t *testing.T) *world {
	ctx := t.Context()
	w := &world{Ladder: somatest.Start(t, somatest.Options{NoWorker: true}), tokens: map[string]string{"": ""}}
	stop := w.Worker(t, "worker"+markup)
	uploadMarkedGame(t, w.Ladder)
	w.season = w.Season(t, "cycles", map[string]any{"name": "season" + markup, "description": "description" + markup},
		client.Shipped{Baselines: []string{"hugger"}})
	check(w.Admin.UploadBoard(ctx, w.season, lanes("many lanes", 13), client.BoardOptions{Enabled: true}))(t)
	if _, err := w.Admin.UploadBoard(ctx, w.season, []byte(`{"id":"bad","players":2,"rows":12,"cols":12}`), client.BoardOptions{}); err == nil {
		t.Fatal("a board with no squares was accepted")
	}

	ada := w.User(t, "ada")
	w.User(t, "root")
	check(w.Admin.ChangeUser(ctx, "root", client.UserChange{Role: "admin"}))(t)
	for _, handle := range []string{"ada", "root"} {
		w.tokens[handle] = check(w.Anonymous.SignIn(ctx, handle, somatest.Password))(t).Token
	}
	check(ada.ChangeMe(ctx, client.ProfileChange{DisplayName: new("name" + markup)}))(t)
	check(ada.CreateToken(ctx, client.NewToken{Name: "token" + markup, Scopes: []string{"read"}}))(t)
	check(w.Admin.AddParticipants(ctx, w.season, []string{"ada"}))(t)

	submission := client.Submission{Game: "cycles", Note: "note" + markup, Files: client.Files{Program: bot(t)}}
	submission.Files.Named = map[string][]byte{"source/file" + markup: []byte("source" + markup)}
	submission.Model = "entry" + markup
	version := check(ada.Submit(ctx, submission))(t)
	if version = check(ada.AwaitVersion(ctx, version.VersionID, nil))(t); version.Status != "active" {
		t.Fatalf("the entry: %+v", version)
	}
	submission.Model, submission.Files = "broken", client.Files{Program: []byte(markup)}
	if _, err := ada.Submit(ctx, submission); err != nil && client.StatusOf(err) != 422 {
		t.Fatal(err)
	}
	check(ada.CreateTeam(ctx, client.NewTeam{Handle: "crew", DisplayName: "team" + markup}))(t)
	w.AwaitMatches(t, w.season, 3)
	stop() // The pages are read while nothing moves.
	return w
}
