// Package ladder is competition as pure functions: ratings, pairing, final
// standings, a season's rules, admission's verdict and the test that stops a
// duel. It has no clock, database or game, and randomness is handed in.
package ladder
