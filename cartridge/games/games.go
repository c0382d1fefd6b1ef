// Package games holds the games that come inside the rung command.
package games

import "github.com/rung-ladder/rung/cartridge"

// Builtins returns the built-in bundles. The first is the default game.
func Builtins() []cartridge.Builtin { return nil }
