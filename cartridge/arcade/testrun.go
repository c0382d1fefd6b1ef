package arcade

import (
	"encoding/json"
	"time"
)

// NewTestRun asks for a release to be played by simple movers, with diagnostics.
type NewTestRun struct {
	ReleaseID        string `json:"releaseId,omitempty" maxLength:"132" default:"rel_tictactoe1" doc:"Rung's own: any release."`
	Seed             string `json:"seed,omitempty" minLength:"1" maxLength:"200" default:"arcade-test"`
	FirstPreference  []int  `json:"firstPreference,omitempty" maxItems:"64" doc:"The first seat's cells in a grid game, the best first. Otherwise moves are drawn from the seed."`
	SecondPreference []int  `json:"secondPreference,omitempty" maxItems:"64"`
	Execution        string `json:"execution,omitempty" enum:"step,complete" default:"complete"`
}

// A TestRun is such a game, after some steps.
type TestRun struct {
	RunID       string          `json:"runId"`
	MatchID     string          `json:"matchId"`
	Status      string          `json:"status" enum:"running,completed,failed"`
	Result      json.RawMessage `json:"result,omitempty"`
	Steps       int             `json:"steps"`
	Replay      Replay          `json:"replay"`
	Diagnostics []Diagnostic    `json:"diagnostics"`
}

// A Diagnostic is one line of a test run's log.
type Diagnostic struct {
	Sequence int             `json:"sequence"`
	Step     int             `json:"step"`
	Category string          `json:"category" enum:"build,runtime,transport,policy,adaptation,coordination,security,test"`
	Level    string          `json:"level" enum:"info,warn,error"`
	Type     string          `json:"type"`
	SeatID   string          `json:"seatId,omitempty"`
	Message  string          `json:"message"`
	Data     json.RawMessage `json:"data,omitempty"`
}

// NewPlaytest starts the record of a game that a browser plays from a project's preview.
type NewPlaytest struct {
	AgentID     string               `json:"agentId,omitempty" maxLength:"200"`
	Controllers []PlaytestController `json:"controllers,omitempty" maxItems:"16"`
}

// A PlaytestController plays one seat of a playtest.
type PlaytestController struct {
	SeatID             string  `json:"seatId" minLength:"1" maxLength:"200"`
	Label              string  `json:"label" maxLength:"200"`
	Kind               string  `json:"kind" enum:"human,agent"`
	AgentID            string  `json:"agentId,omitempty" maxLength:"200"`
	Strategy           string  `json:"strategy,omitempty" maxLength:"2000"`
	ExecutableStrategy *Script `json:"executableStrategy,omitempty" doc:"Rung's own: what decides for the seat."`
}

// A Playtest is that record.
type Playtest struct {
	NewPlaytest
	ID        string     `json:"id"`
	ProjectID string     `json:"projectId"`
	Revision  int        `json:"revision"`
	Step      int        `json:"step"`
	Decisions []Decision `json:"decisions"`
	CreatedAt time.Time  `json:"createdAt"`
}

// A Dilemma asks what a seat of a playtest does, or says so with ActionID.
type Dilemma struct {
	Step        int               `json:"step" minimum:"0"`
	SeatID      string            `json:"seatId,omitempty" maxLength:"200"`
	Observation ReviewObservation `json:"observation"`
	ActionID    string            `json:"actionId,omitempty" maxLength:"200"`
}

// A Decision is the action taken, and why.
type Decision struct {
	SeatID   string `json:"seatId,omitempty"`
	ActionID string `json:"actionId"`
	Reason   string `json:"reason"`
}

// Decided answers a Dilemma. Step is the next one.
type Decided struct {
	Step     int      `json:"step"`
	Decision Decision `json:"decision"`
}
