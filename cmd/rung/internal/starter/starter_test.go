package starter

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/language"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

var (
	shelf    *kalam.Shelf
	builtins []*cartridge.Game
)

func TestMain(m *testing.M) {
	box := lo.Must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	shelf = kalam.NewLocalShelf(box, testenv.Fetcher().Runtime, nil)
	for _, builtin := range games.Builtins() {
		builtins = append(builtins, lo.Must(cartridge.Load(context.Background(), box, lo.Must(cartridge.Read(builtin.Files)))))
	}
	status := m.Run()
	shelf.Close()
	lo.Must0(box.Close())
	os.Exit(status)
}

func named(name string) language.Language { return lo.Must(language.Find(name)) }

// changed returns a bundle with other starters.
func changed(bundle *cartridge.Bundle, starters map[string]string) *cartridge.Bundle {
	files := map[string][]byte{}
	for _, name := range bundle.Files() {
		if !strings.HasPrefix(name, "starters/") {
			files[name], _ = bundle.File(name)
		}
	}
	for name, text := range starters {
		files["starters/"+name] = []byte(text)
	}
	return lo.Must(cartridge.New(files))
}

// started writes a starter and packs it, as a competitor would. No compiler may warn of it.
func started(t *testing.T, bundle *cartridge.Bundle, lang string) entry.Entry {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my bot")
	lo.Must0(Write(lo.Must(Bot(bundle, "", named(lang))), dir))
	var warnings strings.Builder
	found, err := packing.Entry(t.Context(), []string{dir}, &warnings)
	if err != nil || strings.Contains(warnings.String(), "warning") {
		t.Fatalf("%s in %s: %v\n%s", bundle.Slug, lang, err, &warnings)
	}
	return found.Entry
}

// actions plays an entry against itself, and fails the test at any mistake.
func actions(t *testing.T, game *cartridge.Game, files entry.Entry, turns int) (played []string) {
	t.Helper()
	match := kalam.Match{Seed: 7, Terms: game.Terms(), Watch: func(_ int, _ cartridge.View, action []byte) {
		var value any // Languages differ in spaces and in the order of keys.
		lo.Must0(json.Unmarshal(action, &value))
		played = append(played, string(lo.Must(json.Marshal(value))))
	}}
	match.Terms.MaxTurns = turns
	duels := lo.Filter(game.Boards(), func(b cartridge.Board, _ int) bool { return b.Players == 2 })
	match.Board = duels[(len(duels)-1)/2]
	entrant, release, err := shelf.LendFiles(t.Context(), nil, files, match.Terms)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	match.Seats = []kalam.Seat{{Entrant: entrant}, {Entrant: entrant}}
	outcome := lo.Must(kalam.Play(t.Context(), game, match))
	for _, seat := range outcome.Replay.Seats {
		if seat.Strikes > 0 {
			t.Fatalf("strikes: %+v", seat.StrikeCauses)
		}
	}
	if len(played) == 0 {
		t.Fatal("it never moved")
	}
	return played
}

// playsLikePython holds a starter to the Python one, since a game's starters are one bot in many languages.
func playsLikePython(t *testing.T, game *cartridge.Game, lang string, turns int) {
	t.Helper()
	want := actions(t, game, started(t, game.Bundle, "python"), turns)
	if len(lo.Uniq(want)) < 3 {
		t.Fatalf("the Python starter plays only %v", lo.Uniq(want))
	}
	if got := actions(t, game, started(t, game.Bundle, lang), turns); !slices.Equal(got, want) {
		t.Errorf("it plays\n%v\nand Python plays\n%v", got, want)
	}
}

func TestScriptStartersPlayAlike(t *testing.T) {
	for _, game := range builtins {
		for _, lang := range []string{"javascript", "typescript"} {
			t.Run(game.Slug+"/"+lang, func(t *testing.T) { playsLikePython(t, game, lang, 25) })
		}
	}
}

func TestGameWithNoStartersGetsScriptsThatPlay(t *testing.T) {
	for _, game := range builtins {
		for _, lang := range []string{"python", "javascript", "typescript"} {
			t.Run(game.Slug+"/"+lang, func(t *testing.T) { actions(t, game, started(t, changed(game.Bundle, nil), lang), 4) })
		}
	}
}

func TestEveryBuiltinHasEveryLanguageAndNoTwoStartersAreCopies(t *testing.T) {
	for _, game := range builtins {
		for _, lang := range language.All {
			own := game.Starter(lang.Name)[lang.Main]
			first, second := lo.Must(Bot(game.Bundle, "", lang))[lang.Main], lo.Must(Bot(game.Bundle, "", lang))[lang.Main]
			if len(own) == 0 || !bytes.HasPrefix(first, own) || bytes.Equal(first, second) {
				t.Errorf("%s in %s is not the game's own with a mark:\n%s", game.Slug, lang.Name, first)
			}
		}
	}
}

func TestGamesFilesReplaceTheSharedOnes(t *testing.T) {
	bundle := changed(builtins[0].Bundle, map[string]string{"rust/src/main.rs": "fn main() {}", "rust/Cargo.toml": "own", "rust/src/board.rs": "more"})
	files := lo.Must(Bot(bundle, "", named("Rust")))
	if want := []string{"Cargo.toml", "README.md", "src/board.rs", "src/main.rs"}; !slices.Equal(files.Names(), want) || string(files["Cargo.toml"]) != "own" {
		t.Errorf("got %q", files)
	}
}

func TestCLiteralKeepsTextAsText(t *testing.T) {
	if got, want := cLiteral("\"\\??/\né1"), `"\"\\\?\?/\012\303\2511"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
