package lifecycle

// A MatchStatus is how far a match has come.
type MatchStatus string

// The statuses of a match, in their order. It may be cancelled until it is rated.
const (
	MatchPlanned   MatchStatus = "planned"   // it has no job yet
	MatchPending   MatchStatus = "pending"   // it waits for a worker
	MatchRunning   MatchStatus = "running"   // a worker holds its lease
	MatchFinished  MatchStatus = "finished"  // it has a result that is not yet counted
	MatchRated     MatchStatus = "rated"     // its result counts
	MatchVoided    MatchStatus = "voided"    // its result counts no longer
	MatchCancelled MatchStatus = "cancelled" // it was called off
	MatchFailed    MatchStatus = "failed"    // the platform could not play it
)

// Played reports whether the match has a result.
func (s MatchStatus) Played() bool { return s == MatchFinished || s == MatchRated || s == MatchVoided }

// A MatchKind says what a match's result decides.
type MatchKind string

// The kinds of match.
const (
	LadderMatch   MatchKind = "ladder"   // it moves ratings
	TrialMatch    MatchKind = "trial"    // it promotes or rejects the version in its first seat
	GauntletMatch MatchKind = "gauntlet" // it counts toward one version's marks
)
