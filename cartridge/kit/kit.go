// Package kit is for the authors of games: it starts a game, builds its bundle
// and holds any bundle to the contract.
package kit
