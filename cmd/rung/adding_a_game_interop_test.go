//go:build interop

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// The Rust starter is tested as our builder wraps it, and then goes to the
// server as wasm-tools wraps it.
func TestInteropAddingAGameInRust(t *testing.T) {
	addAGame(t, strings.NewReplacer(
		"rung cartridge new harvest\n", "rung cartridge new harvest --lang rust\n",
		"cd harvest\n", "cd harvest\ncargo fmt --check\ncargo test --quiet --release --ignore-rust-version\n",
		"rung cartridge build\n", `wasm-tools component new target/wasm32-unknown-unknown/release/rules.wasm -o theirs.wasm
sed -e '/^command/d' -e 's/^module.*/module = "theirs.wasm"/' cartridge.toml > edited && mv edited cartridge.toml
rung cartridge build
cmp theirs.wasm dist/tb-harvest.wasm
`), filepath.Dir(testenv.Tool(t, "rust/bin/cargo")), filepath.Dir(testenv.Tool(t, "bin/wasm-tools")))
}
