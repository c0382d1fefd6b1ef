// Package ladder is competition as pure functions: a season's rules and its file,
// admission's verdict, pairing, and the fold of a season's log into ratings and
// final standings. It has no clock, database or game, and randomness is handed in.
package ladder
