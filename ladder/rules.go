package ladder

import (
	"slices"

	"github.com/rung-ladder/rung/internal/entry"
)

// Rules are a season's rule blocks. Start from [DefaultSeason]: every field holds
// the value in force, and zero means no limit unless its description says
// otherwise. Those that decide results are fixed once a competitor has entered.
type Rules struct {
	Entries       EntryRules        `json:"entries"`        // what an owner may submit, and how often
	UniqueWeights UniqueWeightRules `json:"unique_weights"` // whether weights may be entered twice
	Classes       ClassRules        `json:"classes"`        // the weight classes on offer
	Graph         GraphRules        `json:"graph"`          // what a model may be
	Execution     ExecutionRules    `json:"execution"`      // a match's terms
	Pairing       PairingRules      `json:"pairing"`        // who plays how much, and against whom
	Rating        RatingRules       `json:"rating"`         // the scale of the ratings
	Standings     StandingRules     `json:"standings"`      // what the table shows
	Rounds        RoundRules        `json:"rounds"`         // rounds that start by themselves
	Closure       ClosureRules      `json:"closure"`        // when the season closes
	Replays       ReplayRules       `json:"replays"`        // how long replays are kept, and how many are checked
}

// EntryRules say what an owner may submit, and how often.
type EntryRules struct {
	Kinds               []string `json:"kinds" enum:"model,program,python,javascript" doc:"The kinds of entry admitted. A new season admits them all."`
	MaxPerUser          int      `json:"max_per_user,omitempty" minimum:"1" maximum:"1000" doc:"Models that one owner may enter."`
	InFlightMax         int      `json:"in_flight_max,omitempty" minimum:"1" maximum:"100" doc:"Versions of one owner in admission or trial at once."`
	VersionsMaxPerModel int      `json:"versions_max_per_model,omitempty" minimum:"1" maximum:"10000"` // versions of one model in the season
	VersionsMaxPerUser  int      `json:"versions_max_per_user,omitempty" minimum:"1" maximum:"10000"`  // versions of one owner in the season
	CooldownS           int      `json:"cooldown_s,omitempty" minimum:"0" maximum:"2592000" doc:"Seconds between one owner's submissions."`
	PublishAfterClose   bool     `json:"publish_after_close" doc:"Once the season has closed, whoever can see it may download the entries that played."`
}

// DefaultKinds are the kinds that a season with these rules admits once it is given settings that
// name none. That is every kind, but a season from before there were scripts stays as it is.
func (r EntryRules) DefaultKinds() []string {
	if before := []string{entry.KindModel, entry.KindProgram}; slices.Equal(r.Kinds, before) {
		return before
	}
	return entry.Kinds()
}

// UniqueWeightRules refuse weights that were entered before. Tensors are
// compared, not the bytes of the file. A program is compared by its files.
type UniqueWeightRules struct {
	Enabled bool   `json:"enabled"` // false lets the same weights be entered again
	Scope   string `json:"scope" enum:"game,season,user" doc:"Where to look: every season of the game, this season, or this owner's versions in this season."`
	Scripts bool   `json:"scripts,omitempty" doc:"Whether Python and JavaScript are compared too, byte for byte. Absent means not: a copy escapes by adding a space, so it would catch only those who sent the same starter."`
}

// ClassRules narrow the weight classes.
type ClassRules struct {
	Allow []string `json:"allow,omitempty" enum:"nano,micro,mini,small,large" doc:"The classes offered. Absent means all."`
}

// GraphRules narrow what a model may be. They never widen what the runtime runs.
type GraphRules struct {
	OpsetMin      int      `json:"opset_min,omitempty" minimum:"1" maximum:"30" doc:"Absent means the oldest that the runtime runs."`
	OpsetMax      int      `json:"opset_max,omitempty" minimum:"1" maximum:"30" doc:"Absent means the newest that the runtime runs."`
	OpAllowlist   []string `json:"op_allowlist,omitempty" doc:"Absent means every operator that the runtime runs."`
	ParamsMax     int64    `json:"params_max,omitempty" minimum:"1" maximum:"1000000000000"` // the most parameters that a graph may have
	AdapterOpsMax int64    `json:"adapter_ops_max,omitempty" minimum:"1" maximum:"1000000000" doc:"Absent means the cartridge's budget."`
	InferUSMax    int64    `json:"infer_us_max,omitempty" minimum:"1" maximum:"60000000" doc:"The most that a reference case may cost at admission. A microsecond is 10,000 units of work."`
}

// ExecutionRules set a match's terms.
type ExecutionRules struct {
	TurnMS             int       `json:"turn_ms,omitempty" minimum:"1" maximum:"60000" doc:"A millisecond buys 10 million units of a model's work, or 2 million of fuel. Absent means the cartridge's."`
	MaxTurns           int       `json:"max_turns,omitempty" minimum:"1" maximum:"1000" doc:"Absent means the cartridge's."`
	RefusalCeiling     int       `json:"refusal_ceiling" minimum:"1" maximum:"100" doc:"How often workers may hand a match back, unable to play it, before it fails."`
	ProgramMemoryBytes int64     `json:"program_memory_bytes,omitempty" minimum:"65536" maximum:"1073741824" doc:"A program's memory cap. Absent means the default of a match's terms. Scripts have their own, in by_kind."`
	BankMS             int       `json:"bank_ms,omitempty" minimum:"0" maximum:"600000" doc:"What a program or a script may spend beyond turn_ms, in all the turns of a match together. Absent means none."`
	ByKind             KindRules `json:"by_kind,omitzero"` // allowances for one kind of entry
}

// KindRules give each kind of entry an allowance of its own.
type KindRules struct {
	Model      ModelRules   `json:"model,omitzero"`      // for ONNX models
	Program    ProgramRules `json:"program,omitzero"`    // for WebAssembly programs
	Python     ProgramRules `json:"python,omitzero"`     // for Python scripts
	JavaScript ProgramRules `json:"javascript,omitzero"` // for JavaScript and TypeScript
}

// ModelRules are a model's allowance. It has no bank, since a graph cannot choose to think for longer.
type ModelRules struct {
	// TurnMS buys the work of one turn.
	TurnMS int `json:"turn_ms,omitempty" minimum:"1" maximum:"60000" doc:"Absent means the season's."`
}

// ProgramRules are the allowance of programs, or of one language's scripts.
type ProgramRules struct {
	// TurnMS buys the fuel of one turn.
	TurnMS int `json:"turn_ms,omitempty" minimum:"1" maximum:"60000" doc:"Absent means the season's. Scripts then get five times that, up to 2000, and never less."`
	// BankMS buys what the turns of a match may together spend beyond that.
	BankMS int `json:"bank_ms,omitempty" minimum:"1" maximum:"600000" doc:"Absent means the season's."`
	// StartMS buys the fuel of starting.
	StartMS int `json:"start_ms,omitempty" minimum:"1" maximum:"120000" doc:"What it may spend before its first view. Absent means the kind's default."`
	// MemoryBytes is what a seat may hold. A script's interpreter is not counted.
	MemoryBytes int64 `json:"memory_bytes,omitempty" minimum:"65536" maximum:"1073741824" doc:"Its memory cap. Absent means the kind's default."`
}

// PairingRules say who plays how much, and against whom.
type PairingRules struct {
	SelfPairing        bool    `json:"self_pairing" doc:"Whether one owner's entries may meet."`
	QueueShareMax      int     `json:"queue_share_max,omitempty" minimum:"1" maximum:"1000" doc:"Seats of one owner queued or playing at once."`
	CrossClassFraction float64 `json:"cross_class_fraction" minimum:"0" maximum:"1" doc:"The share of seats drawn from other weight classes."`
	Burst              int     `json:"burst" minimum:"0" maximum:"1000" doc:"Matches in flight for a new version, and the fewest that settle one."`
	SteadyCap          int     `json:"steady_cap" minimum:"0" maximum:"1000" doc:"Matches in flight for a version that has not settled."`
	TrialsMax          int     `json:"trials_max" minimum:"1" maximum:"100" doc:"Trials that may fail to finish before the version is rejected."`
	ForfeitStrikes     int     `json:"forfeit_strikes" minimum:"1" maximum:"1000" doc:"The strikes at which a seat forfeits."`
	SoloSeeds          int     `json:"solo_seeds" minimum:"1" maximum:"1000" doc:"In a game of one seat, the seeds that every entry plays on each board."`
}

// RatingRules are the parameters of the rating.
type RatingRules struct {
	PriorMu        float64 `json:"prior_mu" minimum:"-1000000" maximum:"1000000"` // the mean that a first version starts with
	PriorSigma     float64 `json:"prior_sigma" minimum:"0.001" maximum:"1000000"` // the deviation that a first version starts with
	Beta           float64 `json:"beta" minimum:"0.001" maximum:"1000000" doc:"How much a performance varies around the skill."`
	Tau            float64 `json:"tau" minimum:"0" maximum:"1000000" doc:"Uncertainty added before each match."`
	SigmaInflation float64 `json:"sigma_inflation" minimum:"1" maximum:"100" doc:"A successor starts with its predecessor's mu and this multiple of its sigma."`
	SettledSigma   float64 `json:"settled_sigma" minimum:"0.001" maximum:"1000000" doc:"A rating with a larger sigma is provisional."`
}

// StandingRules say what the table shows.
type StandingRules struct {
	RankedPerUserMax int    `json:"ranked_per_user_max,omitempty" minimum:"1" maximum:"1000" doc:"Rows that one owner may hold."`
	Visibility       string `json:"visibility" enum:"live,hidden_until_close"` // whether competitors see the table before the close
}

// RoundRules start a round every few days, so that old versions cannot rest on
// a small sigma.
type RoundRules struct {
	Enabled     bool    `json:"enabled"`                       // false leaves rounds to the admins
	Days        int     `json:"days" minimum:"1" maximum:"60"` // from one round's start to the next
	Games       int     `json:"games" minimum:"1" maximum:"100000" doc:"Matches that each version is owed in a round."`
	SigmaFloor  float64 `json:"sigma_floor,omitempty" minimum:"0" maximum:"1000000" doc:"Each sigma is raised to this at a round's start."`
	MuShrink    float64 `json:"mu_shrink" minimum:"0" maximum:"1" doc:"The share of its distance from the mean that each mu loses at a round's start."`
	WarnMinutes int     `json:"warn_minutes" minimum:"0" maximum:"1440" doc:"How long before its start a round is announced."`
}

// ClosureRules say when a season closes after its window.
type ClosureRules struct {
	Policy          string `json:"policy" enum:"settle,deadline,admin,finals"` // once ratings settle, at the deadline, when an admin says, or after the finals
	SettleGraceDays int    `json:"settle_grace_days" minimum:"0" maximum:"365" doc:"Under the deadline policy, the days after the window at which it closes, settled or not."`
}

// ReplayRules say how long replays are kept and how many results are checked.
type ReplayRules struct {
	RetentionDays int     `json:"retention_days,omitempty" minimum:"0" maximum:"36500" doc:"Replays older than this are deleted; results stay. Absent keeps them for good."`
	RecheckShare  float64 `json:"recheck_share" minimum:"0" maximum:"1" doc:"The share of matches played again on another worker."`
}

// defaultRules returns the rules of a season that sets none.
func defaultRules() Rules {
	return Rules{
		Entries:       EntryRules{Kinds: entry.Kinds()},
		UniqueWeights: UniqueWeightRules{Scope: "season"},
		Execution:     ExecutionRules{RefusalCeiling: 5},
		Pairing: PairingRules{
			CrossClassFraction: 0.2,
			Burst:              8,
			SteadyCap:          2,
			TrialsMax:          3,
			ForfeitStrikes:     5,
			SoloSeeds:          8,
		},
		Rating: RatingRules{
			PriorMu:        25,
			PriorSigma:     25.0 / 3,
			Beta:           25.0 / 6,
			Tau:            25.0 / 300,
			SigmaInflation: 2,
			SettledSigma:   3,
		},
		Standings: StandingRules{Visibility: "live"},
		Rounds:    RoundRules{Days: 7, Games: 100, WarnMinutes: 15},
		Closure:   ClosureRules{Policy: "settle"},
		Replays:   ReplayRules{RecheckShare: 0.02},
	}
}

// Deciding returns the rules without those that decide no result, which are
// quotas, retries, announcements, and what is kept and published.
func (r Rules) Deciding() Rules {
	r.Entries = EntryRules{Kinds: r.Entries.Kinds}
	r.Execution.RefusalCeiling = 0
	r.Pairing.QueueShareMax, r.Pairing.TrialsMax = 0, 0
	r.Rounds.WarnMinutes = 0
	r.Replays = ReplayRules{}
	return r
}

// refusedKeys are keys that TinyBrains takes and Rung would not enforce.
var refusedKeys = map[string]string{
	"fleet":                         "not supported: every worker of a ladder plays for every season",
	"rules.entries.max_per_class":   "not supported: use max_per_user",
	"rules.graph.size_metric":       "not supported: size is always the bytes of an entry's files",
	"rules.rating.draw_probability": "not supported: Weng-Lin ratings have no draw margin",
	"rules.standings.basis":         fixedStandings,
	"rules.standings.headline":      fixedStandings,
	"rules.standings.k":             fixedStandings,
	"rules.standings.lambda":        fixedStandings,
}

const fixedStandings = "not supported: live standings are by mu - 3 sigma, final ones by a whole-history fit"
