package lifecycle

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
