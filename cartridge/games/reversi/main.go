// Command reversi is the Reversi cartridge. Its rules are in docs/rules.md.
package main

import (
	"github.com/rung-ladder/rung/cartridge/games/reversi/internal/rules"
	"github.com/rung-ladder/rung/cartridge/guest"
)

func init() { guest.Register(rules.Game) }

func main() {}
