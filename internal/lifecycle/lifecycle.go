// Package lifecycle names the statuses that stored things pass through, the kinds
// whose lives differ, and the changes that are allowed.
package lifecycle

import "github.com/samber/lo"

// Texts returns statuses or kinds as a query takes a list of them.
func Texts[Word ~string](words []Word) []string {
	return lo.Map(words, func(word Word, _ int) string { return string(word) })
}

// A CheckStatus is how far a worker's check has come.
type CheckStatus string

// The statuses of a check, in their order.
const (
	CheckPending  CheckStatus = "pending"  // it waits for a worker
	CheckRunning  CheckStatus = "running"  // a worker holds its lease
	CheckReported CheckStatus = "reported" // the worker has answered
	CheckFailed   CheckStatus = "failed"   // no worker could answer
	CheckJudged   CheckStatus = "judged"   // a server has acted on either
)

// A CheckKind says what a check is of.
type CheckKind string

// The kinds of check.
const (
	AdmissionCheck CheckKind = "admission" // a version
	BoardCheck     CheckKind = "board"     // a season's board
	CartridgeCheck CheckKind = "cartridge" // an uploaded bundle
	ReplayCheck    CheckKind = "replay"    // a match, which is played again
)

// An UploadStatus is what became of the check of a board or a cartridge.
type UploadStatus string

// The statuses of a board or a cartridge.
const (
	Checking UploadStatus = "checking"
	Accepted UploadStatus = "accepted"
	Refused  UploadStatus = "refused"
	Replaced UploadStatus = "replaced" // an accepted cartridge whose engine was uploaded again
)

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

// A SeasonState follows from a season's dates, and is not stored.
type SeasonState string

// The states of a season, in their order.
const (
	SeasonScheduled SeasonState = "scheduled" // its window has not opened
	SeasonOpen      SeasonState = "open"      // it takes entries
	SeasonSettling  SeasonState = "settling"  // it plays on after its deadline, or has been asked to close
	SeasonClosed    SeasonState = "closed"    // its standings are final
)

// A RoundKind says whether a round decides its season.
type RoundKind string

// The kinds of round.
const (
	PlainRound RoundKind = "round"
	Finals     RoundKind = "finals"
)

// A RoundState follows from a round's dates, and is not stored.
type RoundState string

// The states of a round.
const (
	RoundScheduled RoundState = "scheduled"
	RoundRunning   RoundState = "running"
	RoundEnded     RoundState = "ended"
	RoundCancelled RoundState = "cancelled"
)

// A GauntletState says whether a gauntlet's marks are final.
type GauntletState string

// The states of a gauntlet.
const (
	GauntletRunning GauntletState = "running"
	GauntletDone    GauntletState = "done"
)

// An Outcome is how finals ended. It is empty until they have.
type Outcome string

// The outcomes of finals.
const (
	Complete Outcome = "complete"
	CutShort Outcome = "cut_short" // an admin stopped them
)
