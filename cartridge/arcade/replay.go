package arcade

import (
	"encoding/json"
	"time"
)

// A Replay is one round, complete enough to play again. Closed.
type Replay struct {
	ID             string          `json:"id" pattern:"^rpl_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	MatchID        string          `json:"matchId"`
	ReleaseID      string          `json:"releaseId"`
	ReleaseDigest  string          `json:"releaseDigest" doc:"The digest of the document or the component, not of the manifest."`
	RuntimeVersion string          `json:"runtimeVersion"`
	Seed           string          `json:"seed"`
	Profile        string          `json:"profile" enum:"replay-v1"`
	Configuration  json.RawMessage `json:"configuration"`
	Roster         []RosterSeat    `json:"roster"`
	Commands       []Command       `json:"commands"`
	Timeline       []Moment        `json:"timeline,omitempty" doc:"Absent means the commands in order."`
	Events         []Event         `json:"events"`
	Checkpoints    []Checkpoint    `json:"checkpoints" minItems:"1"`
	FinalStateHash string          `json:"finalStateHash"`
	CreatedAt      time.Time       `json:"createdAt"`
}

// A RosterSeat is a seat as the rules know it.
type RosterSeat struct {
	SeatID string `json:"seatId"`
	Role   string `json:"role"`
	Team   string `json:"team,omitempty"`
}

// A Command is an accepted action.
type Command struct {
	Sequence int    `json:"sequence" minimum:"1"`
	Action   Action `json:"action"`
	Result   Result `json:"result"`
}

// A Moment is one transition: a command or a tick.
type Moment struct {
	Kind            string `json:"kind" enum:"action,tick"`
	Sequence        int    `json:"sequence" minimum:"1"`
	CommandSequence int    `json:"commandSequence,omitempty"`
	DeltaMS         int    `json:"deltaMs,omitempty" minimum:"1" maximum:"1000"`
}

// A Checkpoint is the whole state after some transition. Closed.
type Checkpoint struct {
	StateSequence int             `json:"stateSequence"`
	EventSequence int             `json:"eventSequence"`
	State         json.RawMessage `json:"state"`
	StateHash     string          `json:"stateHash" pattern:"^sha256:[0-9a-f]{64}$"`
}

// A Verification is the outcome of playing a replay again.
type Verification struct {
	Valid  bool   `json:"valid"`
	Detail string `json:"detail,omitempty" doc:"The first difference."`
}
