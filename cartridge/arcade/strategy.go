package arcade

import (
	"encoding/json"
	"time"
)

// A Script chooses among legal actions. A target is an action's id, with or
// without its hash. Closed.
type Script struct {
	ActionWeights map[string]float64 `json:"actionWeights" maxProperties:"80"`
	AvoidActions  []string           `json:"avoidActions" maxItems:"80"`
	Rules         []ScriptRule       `json:"rules" maxItems:"32"`
}

// A ScriptRule adds its weight to an action while all its conditions hold.
type ScriptRule struct {
	When     []Condition `json:"when" minItems:"1" maxItems:"8"`
	ActionID string      `json:"actionId" minLength:"1" maxLength:"200"`
	Weight   float64     `json:"weight" minimum:"-100" maximum:"100"`
}

// A Condition tests the value at a dotted path of the visible state.
type Condition struct {
	Path  string          `json:"path" minLength:"1" maxLength:"200"`
	Op    string          `json:"op" enum:"exists,eq,ne,lt,lte,gt,gte"`
	Value json.RawMessage `json:"value" doc:"A string, number, boolean or null."`
}

// A StrategyUpdate keeps or replaces a seat's script.
type StrategyUpdate struct {
	Decision           string  `json:"decision,omitempty" enum:"keep,replace" default:"replace"`
	Strategy           string  `json:"strategy,omitempty" minLength:"1" maxLength:"2000" doc:"The plan in words; needed to replace."`
	Reason             string  `json:"reason" minLength:"1" maxLength:"1000"`
	ExecutableStrategy *Script `json:"executableStrategy,omitempty"`
}

// A ReviewRequest opens a review.
type ReviewRequest struct {
	AgentID              string `json:"agentId,omitempty" maxLength:"200"`
	WaitForDecisionPoint bool   `json:"waitForDecisionPoint,omitempty"`
}

// A ReviewAnswer closes a review.
type ReviewAnswer struct {
	RequestID    string         `json:"requestId" maxLength:"200"`
	ControllerID string         `json:"controllerId" maxLength:"200"`
	Update       StrategyUpdate `json:"update"`
}

// A Note is an owner's coaching, for the seat's next review.
type Note struct {
	Note string `json:"note" minLength:"1" maxLength:"2000"`
}

// A Review is all that an agent needs to judge its script.
type Review struct {
	RequestID          string            `json:"requestId"`
	ControllerID       string            `json:"controllerId"`
	MatchID            string            `json:"matchId"`
	SeatID             string            `json:"seatId"`
	Mode               string            `json:"mode"`
	Status             string            `json:"status"`
	Strategy           string            `json:"strategy"`
	StrategyEpoch      int               `json:"strategyEpoch"`
	ExecutableStrategy *Script           `json:"executableStrategy,omitempty"`
	LastReason         string            `json:"lastReason,omitempty"`
	Coaching           []string          `json:"coaching,omitempty" doc:"Rung's own: the owner's notes since the last update."`
	Engaged            bool              `json:"engaged"`
	LeaseExpiresAt     *time.Time        `json:"leaseExpiresAt"`
	DecisionPoint      DecisionPoint     `json:"decisionPoint"`
	Observation        ReviewObservation `json:"observation"`
	Performance        Performance       `json:"performance"`
	History            []PastStrategy    `json:"history"`
	Cadence            Cadence           `json:"cadence"`
	Series             ReviewSeries      `json:"series"`
}

// A DecisionPoint is ready when the seat can act and has no plan for this state.
type DecisionPoint struct {
	Ready         bool      `json:"ready"`
	StateSequence int       `json:"stateSequence"`
	Turn          int       `json:"turn,omitempty"`
	DeadlineAt    time.Time `json:"deadlineAt,omitzero" required:"false"`
}

// A ReviewObservation is the visible state, and the actions by the ids that scripts use.
type ReviewObservation struct {
	State   json.RawMessage `json:"state"`
	Actions []NamedAction   `json:"actions"`
}

// A NamedAction is a legal action as a script names it.
type NamedAction struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Performance is what a script did since the last update.
type Performance struct {
	WindowMS         int             `json:"windowMs"`
	Decisions        int             `json:"decisions"`
	SubmittedActions int             `json:"submittedActions"`
	RejectedActions  int             `json:"rejectedActions"`
	LastRejection    string          `json:"lastRejection,omitempty"`
	TopActions       []ActionCount   `json:"topActions"`
	RuleHits         map[string]int  `json:"ruleHits"`
	UnusedRules      []int           `json:"unusedRules"`
	Reward           Reward          `json:"reward"`
	RecentFeedback   []string        `json:"recentFeedback"`
	GameFeedback     json.RawMessage `json:"gameFeedback,omitempty"`
}

// An ActionCount is how often an action was chosen.
type ActionCount struct {
	Action string `json:"action"`
	Count  int    `json:"count"`
}

// Reward sums the game's feedback, and counts its good and bad moments.
type Reward struct {
	Total    float64 `json:"total"`
	Positive int     `json:"positive"`
	Negative int     `json:"negative"`
}

// A PastStrategy is one that was replaced.
type PastStrategy struct {
	StrategyEpoch int     `json:"strategyEpoch"`
	Strategy      string  `json:"strategy"`
	Reason        string  `json:"reason"`
	Decisions     int     `json:"decisions"`
	Reward        float64 `json:"reward"`
	ActiveMS      int     `json:"activeMs"`
}

// Cadence is how often an agent should review.
type Cadence struct {
	RefreshMS             int `json:"refreshMs"`
	LeaseMS               int `json:"leaseMs"`
	TurnPlanningMS        int `json:"turnPlanningMs"`
	MaxDecisionsPerSecond int `json:"maxDecisionsPerSecond"`
}

// ReviewSeries is where the series stands.
type ReviewSeries struct {
	Round         int            `json:"round"`
	MaximumRounds int            `json:"maximumRounds"`
	Scores        map[string]int `json:"scores"`
}

// Applied confirms an update.
type Applied struct {
	SeatID                string    `json:"seatId"`
	Decision              string    `json:"decision" enum:"keep,replace"`
	Status                string    `json:"status" enum:"kept,applied"`
	Strategy              string    `json:"strategy"`
	StrategyEpoch         int       `json:"strategyEpoch"`
	Reason                string    `json:"reason"`
	ExecutableStrategy    Script    `json:"executableStrategy"`
	RequestID             string    `json:"requestId"`
	StateSequence         int       `json:"stateSequence"`
	LeaseExpiresAt        time.Time `json:"leaseExpiresAt"`
	NextReviewInMS        int       `json:"nextReviewInMs"`
	MaxDecisionsPerSecond int       `json:"maxDecisionsPerSecond"`
}

// A HostedReview asks the host's own model to review a seat.
type HostedReview struct {
	AgentID   string `json:"agentId,omitempty" maxLength:"200"`
	Note      string `json:"note,omitempty" minLength:"1" maxLength:"2000"`
	SessionID string `json:"sessionId,omitempty" maxLength:"200" doc:"Echoed. The model keeps nothing between reviews."`
}

// Coaching is a hosted review, run at once with Prompt as its note.
type Coaching struct {
	AgentID string `json:"agentId,omitempty" maxLength:"200"`
	Prompt  string `json:"prompt" minLength:"1" maxLength:"2000"`
}

// Reviewed is the outcome of a hosted review. While Status is "waiting" there was
// nothing to decide, and the other fields of Applied describe the standing script.
type Reviewed struct {
	Applied
	Status            string      `json:"status" enum:"kept,applied,waiting"`
	SessionID         string      `json:"sessionId,omitempty"`
	ReviewsPerSession int         `json:"reviewsPerSession"`
	Performance       Performance `json:"performance"`
	Engaged           bool        `json:"engaged"`
}
