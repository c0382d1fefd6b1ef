// Package examples holds the JavaScript games that ship with Rung: Boxes
// (turn-based), Bluff (hidden information), Rally (realtime, with held controls)
// and tic-tac-toe (the grid form).
package examples

import "embed"

// Files has a folder for each game, as script.ReadFolder reads it. A listing.json
// there tells a host the ids that the Arcade protocol fixes for the game.
//
//go:embed boxes bluff rally tictactoe
var Files embed.FS
