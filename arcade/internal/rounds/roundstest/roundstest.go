// Package roundstest gives tests games that are ready to play live.
package roundstest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// root is the repository, from any package of arcade/internal.
const root = "../../../"

// Each of these is loaded once, and must not be changed.
var (
	// Reversi has two seats that take turns.
	Reversi = sync.OnceValue(func() *rounds.Game { return Open("cartridge/games/reversi/bundle") })
	// Cycles has one to four seats that move at once.
	Cycles = sync.OnceValue(func() *rounds.Game { return Open("cartridge/games/cycles/bundle") })
	// Fragile is the referee's cartridge of three seats that some actions break.
	Fragile = sync.OnceValue(fragile)
)

// Open loads the cartridge at a path in the repository.
func Open(path string) *rounds.Game { return load(lo.Must(cartridge.Open(root + path))) }

// Example builds one of the JavaScript games that ship with Rung.
func Example(t *testing.T, name string) *rounds.Game {
	engine := lo.Must(os.ReadFile(testenv.Tool(t, "node/node_modules/quickjs-wasi/quickjs.wasm")))
	doc := lo.Must(script.ReadFolder(lo.Must(fs.Sub(examples.Files, name))))
	game := load(lo.Must(script.Bundle(t.Context(), engine, name, &doc)))
	game.Document, game.Manifest.Spec = &doc, doc.Spec()
	return game
}

func fragile() *rounds.Game {
	ctx := context.Background()
	plugin := lo.Must(os.ReadFile(root + "cartridge/games/reversi/bundle/plugin.json"))
	board := []byte(`{"id":"plain","players":3}`)
	return load(lo.Must(cartridge.New(map[string][]byte{
		"fragile.wasm":    lo.Must(pack.Component(ctx, lo.Must(pack.BuildReactor(ctx, root+"kalam/testdata/fragile")))),
		"plugin.json":     []byte(strings.NewReplacer("tb.reversi", "tb.fragile", "tb-reversi", "fragile").Replace(string(plugin))),
		"maps/plain.json": board,
		"cartridge.json": fmt.Appendf(nil, `{"game":"fragile","version":"1","abi":1,"limits":{"boards":{"players":[3,3]}},
			"maps":[{"id":"plain","players":3,"rows":1,"cols":1,"sha256":%q}]}`, digest.Of(board)),
	})))
}

func load(bundle *cartridge.Bundle) *rounds.Game {
	loaded := lo.Must(cartridge.Load(context.Background(), lo.Must(sandbox.New(config.Sandbox{})), bundle))
	return &rounds.Game{Cartridge: loaded, Manifest: arcade.Manifest{Spec: new(arcade.Document).Spec()}}
}
