package seasontest

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
)

// Altered returns the game's bundle with some files changed. It keeps any signatures.
func Altered(bundle *cartridge.Bundle, change func(files map[string][]byte)) *cartridge.Bundle {
	files := map[string][]byte{}
	for _, name := range bundle.Files() {
		if body, _ := bundle.File(name); !strings.HasPrefix(name, "baselines/surveyor") { // It is slow to compress.
			files[name] = slices.Clone(body)
		}
	}
	change(files)
	return lo.Must(cartridge.New(files))
}

// NewEngine adds a custom section to the component, which changes its digest and nothing else.
func NewEngine(files map[string][]byte) {
	files["tb-cycles.wasm"] = append(files["tb-cycles.wasm"], 0, 3, 2, 'v', '2')
	delete(files, "viz/engine.json")
}
