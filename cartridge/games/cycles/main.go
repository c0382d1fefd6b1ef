// Command cycles is the Light Cycles cartridge. Its rules are in docs/rules.md.
package main

import (
	"github.com/rung-ladder/rung/cartridge/games/cycles/internal/rules"
	"github.com/rung-ladder/rung/cartridge/guest"
)

func init() { guest.Register(rules.Game) }

func main() {}
