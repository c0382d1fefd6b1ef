package catalog

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refused(t *testing.T, class refusal.Class, code string) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if got, ok := refusal.As(err); !ok || got.Class != class || got.Code != code {
			t.Errorf("got %v, want %s of class %d", err, code, class)
		}
	}
}

// open returns a catalog that has those examples, and runs no rules.
func open(t *testing.T, db storetest.Database, examples fs.FS) *Catalog {
	shelf := kalam.NewShelf(db.Pool, nil, slog.New(slog.DiscardHandler), 1, 1)
	t.Cleanup(shelf.Close)
	noQuota := func(context.Context, string, int) error { return nil }
	c := must(New(t.Context(), soma.Frame{Routes: &route.Server{Log: slog.New(slog.DiscardHandler)}, DB: db.Pool, Shelf: shelf, CheckQuota: noQuota}, nil, nil))
	must(0, c.PublishExamples(t.Context(), examples))
	return c
}

// grid is an example's folder, with more members in its document.
func grid(title, more string) fstest.MapFS {
	const rest = `"kind":"grid","boardSize":4,"winLength":3,"marks":["X","O"],"accent":"#000000","background":"#ffffff"`
	return fstest.MapFS{"four/arcade.json": {Data: []byte(`{"title":"` + title + `",` + more + rest + `}`)}}
}

func latest(t *testing.T, c *Catalog) string {
	_, releases, err := c.Releases(t.Context(), "gam_example_four")
	return must(releases, err)[0].ID
}

func TestTheShippedExamplesKeepTheProtocolsIDs(t *testing.T) {
	t.Parallel()
	c := open(t, storetest.New(t), examples.Files)
	var listed []string
	for _, game := range must(c.Games(t.Context())) {
		listed = append(listed, game.Metadata.ID)
	}
	if slices.Sort(listed); strings.Join(listed, " ") != "gam_example_bluff gam_example_boxes gam_example_rally" {
		t.Errorf("the catalog lists %v", listed)
	}
	if release := must(c.Release(t.Context(), c.DefaultTestRun())); release.ID != "rel_tictactoe1" || release.GameID != "gam_tictactoe1" {
		t.Errorf("a test run plays %+v", release)
	}
}

func TestAnyExampleMayDeclareItsListing(t *testing.T) {
	t.Parallel()
	folder := grid("Four", "")
	folder["four/listing.json"] = &fstest.MapFile{Data: []byte(`{"project":"prj_four0001","firstRelease":"rel_four0001","unlisted":true}`)}
	c := open(t, storetest.New(t), folder)
	if games, release := must(c.Games(t.Context())), must(c.Release(t.Context(), "rel_four0001")); len(games) > 0 || release.GameID != "gam_four0001" || c.DefaultTestRun() != "" {
		t.Errorf("%d games are listed, and the release is %+v", len(games), release)
	}
	folder["four/listing.json"].Data = []byte(`{"unlisted":"yes"}`)
	if err := c.PublishExamples(t.Context(), folder); err == nil || !strings.Contains(err.Error(), "four: listing.json") {
		t.Errorf("a bad listing gives %v", err)
	}
}

func TestAnExampleIsReleasedAgainOnlyWhenItChanges(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	first := latest(t, open(t, db, grid("Four", "")))
	if again := latest(t, open(t, db, grid("Four", ""))); again != first {
		t.Errorf("%s was released again as %s", first, again)
	}
	c := open(t, db, grid("Four again", ""))
	if latest(t, c) == first || must(c.Manifest(t.Context(), first)).Manifest.Metadata.Title != "Four" {
		t.Error("a change must make a new release, and leave the old")
	}
}

func TestEveryNodeSignsWithTheOneKey(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	c := open(t, db, grid("Four", ""))
	signed, key := must(c.Manifest(t.Context(), latest(t, c))), open(t, db, fstest.MapFS{}).Keys().Keys[0]
	text := must(arcade.Canonical(rawjson.Of(signed.Manifest)))
	if key.KeyID != signed.Signature.KeyID || !ed25519.Verify(key.Key.(ed25519.PublicKey), text, must(base64.RawURLEncoding.DecodeString(signed.Signature.Value))) {
		t.Errorf("%+v does not verify under %s", signed.Signature, key.KeyID)
	}
}

func TestCollaboratorsMayDoOnlyWhatTheyWereGiven(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), open(t, storetest.New(t), fstest.MapFS{})
	denied := refused(t, refusal.Forbidden, "AUTHORIZATION_DENIED")
	p, note := must(c.Create(ctx, "ann", nil)), arcade.NewAnnotation{Body: "Too fast.", Revision: 1}
	denied(c.Project(ctx, "bob", p.ID, Read))
	must(c.Share(ctx, "ann", p.ID, []arcade.Collaborator{{ActorID: "bob", Permissions: []string{"comment"}}, {ActorID: "cy", Permissions: []string{"edit"}}}))

	must(c.Annotate(ctx, "bob", p.ID, note))
	denied(c.Annotate(ctx, "cy", p.ID, note))
	denied(c.Revise(ctx, "bob", p.ID, 1, p.Document))
	must(c.Revise(ctx, "cy", p.ID, 1, p.Document))
	denied(c.Share(ctx, "cy", p.ID, nil))
	p.Document.Distribution = &arcade.Distribution{License: "cc0-1.0", Remixing: "allowed"}
	denied(c.Revise(ctx, "cy", p.ID, 2, p.Document))

	_, err := c.Revise(ctx, "ann", p.ID, 1, p.Document)
	if stale, ok := errors.AsType[*Stale](err); !ok || stale.Revision != 2 || !refusal.Is(err, refusal.Conflict) {
		t.Errorf("a change to an old revision gives %v", err)
	}
	refused(t, refusal.NotFound, "NOT_FOUND")(c.Project(ctx, "ann", arcade.NewID("prj"), Read))
}

func TestOnlyAPublishedReleaseThatAllowsItIsRemixed(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), storetest.New(t)
	closed := latest(t, open(t, db, grid("Four", "")))
	c := open(t, db, grid("Four", `"distribution":{"license":"cc-by-4.0","remixing":"allowed"},`))
	refused(t, refusal.Forbidden, "AUTHORIZATION_DENIED")(c.Fork(ctx, "ann", closed))
	source := latest(t, c)
	if fork := must(c.Fork(ctx, "ann", source)); fork.OwnerID != "ann" || fork.ForkedFrom.ReleaseID != source {
		t.Errorf("the fork is %+v", fork)
	}

	refused(t, refusal.Forbidden, "AUTHORIZATION_DENIED")(c.Unpublish(ctx, "ann", "prj_example_four", 2, false))
	must(c.Unpublish(ctx, "an admin", "prj_example_four", 0, true))
	refused(t, refusal.Conflict, "GAME_UNPUBLISHED")(c.Fork(ctx, "ann", source))
	if games := must(c.Games(ctx)); len(games) > 0 {
		t.Errorf("%d games are still listed", len(games))
	}
}

func TestADraftsIDShowsOnlyItsOwnRevision(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), open(t, storetest.New(t), fstest.MapFS{})
	p := must(c.Create(ctx, "ann", nil))
	id, title := c.DraftID(p.ID, 1), p.Document.Title
	p.Document.Title = "Secret"
	must(c.Revise(ctx, "ann", p.ID, 1, p.Document))
	if shown := must(c.Document(ctx, id)).Title; shown != title {
		t.Errorf("the first revision is called %q", shown)
	}
	refused(t, refusal.NotFound, "NOT_FOUND")(c.Document(ctx, strings.Replace(id, "_1_", "_2_", 1)))
}

func TestACartridgeIsTurnBasedIfItsViewsSayWhoIsToMove(t *testing.T) {
	reversi := must(cartridge.Open(testenv.Root(t, "cartridge/games/reversi/bundle")))
	files := map[string][]byte{}
	for _, name := range reversi.Files() {
		files[name], _ = reversi.File(name)
	}
	for view, want := range map[string]string{
		`{"to_move": true}`:             arcade.TurnBased,
		`{"board":[]}`:                  arcade.Simultaneous,
		`{"orders":["to_move"]}`:        arcade.Simultaneous,
		`{"units":[{"to_move":[1,2]}]}`: arcade.Simultaneous,
	} {
		files["reference/observations.json"] = []byte(`{"observations":[` + view + `]}`)
		if mode := turnSpec(must(cartridge.New(files))).Mode; mode != want {
			t.Errorf("%s makes it %s", view, mode)
		}
	}
}
