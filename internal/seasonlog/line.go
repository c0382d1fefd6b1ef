// Package seasonlog is the format of a season's log, of which its ratings are a
// function, and of what an audit of a log finds.
package seasonlog

import "github.com/google/uuid"

// A Kind says what a [Line] records.
type Kind string

// The kinds of [Line].
const (
	Enter Kind = "enter" // Versions are the newcomer and its predecessor, if it has one
	Match Kind = "match" // Versions, Ranks and Scores are by seat
	Round Kind = "round" // Versions are those in play; Numbers are mu_shrink and sigma_floor
	Void  Kind = "void"  // the match no longer counts, from its own line on
)

// A Line is one thing that moved ratings. Its Kind says which fields it has.
type Line struct {
	// Seq counts a season's lines from 1.
	Seq      int64
	Kind     Kind
	MatchID  *uuid.UUID
	Versions []uuid.UUID
	Ranks    []int
	Scores   []int64
	Numbers  []float64
}
