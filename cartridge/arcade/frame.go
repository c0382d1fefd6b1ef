package arcade

import (
	"encoding/json"
	"time"
)

// MaxFrameBytes bounds a frame from a client, and a request's body.
const MaxFrameBytes = 256 << 10

// A Frame is one WebSocket message in its envelope. Closed.
type Frame struct {
	V       string          `json:"v" enum:"v0alpha1"`
	Type    string          `json:"type" minLength:"1" maxLength:"100"`
	Session string          `json:"session,omitempty"`
	Match   string          `json:"match,omitempty"`
	Seq     int             `json:"seq" minimum:"0"`
	Tick    *int            `json:"tick,omitempty" minimum:"0"`
	SentAt  time.Time       `json:"sentAt"`
	Trace   string          `json:"trace,omitempty" maxLength:"200"`
	Payload json.RawMessage `json:"payload"`
}

// Hello is the payload of a new session's first frame.
type Hello struct {
	Ticket string `json:"ticket"`
}

// Resume is the payload of the first frame after a lost connection.
type Resume struct {
	SessionID    string `json:"sessionId"`
	ResumeToken  string `json:"resumeToken"`
	LastSequence int    `json:"lastSequence" minimum:"0"`
}

// Welcome answers Hello and Resume.
type Welcome struct {
	Protocol            string `json:"protocol"`
	Profile             string `json:"profile"`
	Compression         string `json:"compression"`
	HeartbeatSeconds    int    `json:"heartbeatSeconds"`
	MaxPayloadBytes     int    `json:"maxPayloadBytes"`
	RetainedMessages    int    `json:"retainedMessages"`
	ResumeWindowSeconds int    `json:"resumeWindowSeconds"`
	ResumeToken         string `json:"resumeToken"`
	Resumed             bool   `json:"resumed"`
}

// A Grant is the payload of control.granted.
type Grant struct {
	SeatID         string `json:"seatId"`
	ControlLease   string `json:"controlLease"`
	OwnershipEpoch int    `json:"ownershipEpoch"`
}

// A Notice is the payload of goodbye, resync.required and control.revoked.
type Notice struct {
	Reason string `json:"reason"`
}

// A FrameError is the payload of error. The socket stays open.
type FrameError struct {
	Code      string `json:"code"`
	Detail    string `json:"detail"`
	Retryable bool   `json:"retryable"`
}

func (e *FrameError) Error() string { return e.Code + ": " + e.Detail }

// Flow is the payload of flow.notice. A client asks for deltas by sending
// {"deltas":true} as flow.preference.
type Flow struct {
	Compression   string `json:"compression"`
	SpectatorRate string `json:"spectatorRate"`
	Deltas        bool   `json:"deltas,omitempty"`
}

// An Action is a move. Closed. A replay keeps it without its lease.
type Action struct {
	ActionID             string          `json:"actionId" pattern:"^act_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	MatchID              string          `json:"matchId" maxLength:"132"`
	SeatID               string          `json:"seatId" maxLength:"132"`
	ControlLease         string          `json:"controlLease,omitempty" minLength:"16" maxLength:"4096"`
	ClientSequence       int             `json:"clientSequence" minimum:"1"`
	BasedOnStateSequence int             `json:"basedOnStateSequence" minimum:"0"`
	TargetTick           *int            `json:"targetTick,omitempty" minimum:"0"`
	TargetTurn           *int            `json:"targetTurn,omitempty" minimum:"0"`
	Payload              json.RawMessage `json:"payload"`
	PolicyExecutionID    string          `json:"policyExecutionId,omitempty" maxLength:"200"`
	Trace                string          `json:"trace,omitempty" maxLength:"200"`
}

// Dispositions of an action.
const (
	Accepted  = "accepted"
	Rejected  = "rejected"
	Duplicate = "duplicate"
)

// A Result is the verdict on an action. Closed.
type Result struct {
	ActionID        string `json:"actionId"`
	Disposition     string `json:"disposition" enum:"accepted,rejected,duplicate,deferred,superseded"`
	Code            string `json:"code,omitempty" enum:"NOT_LEGAL,STALE_OBSERVATION,TOO_LATE,RATE_LIMITED,CONTROL_REVOKED,INVALID_SCHEMA,COOLDOWN,MATCH_NOT_RUNNING"`
	Detail          string `json:"detail,omitempty" maxLength:"500"`
	AcceptedForTick *int   `json:"acceptedForTick,omitempty"`
	AcceptedForTurn *int   `json:"acceptedForTurn,omitempty"`
	StateSequence   int    `json:"stateSequence"`
	EventSequence   int    `json:"eventSequence"`
}

// An Observation is what one seat knows. Closed.
type Observation struct {
	MatchID       string            `json:"matchId"`
	SeatID        string            `json:"seatId"`
	StateSequence int               `json:"stateSequence"`
	EventSequence int               `json:"eventSequence"`
	SchemaVersion string            `json:"schemaVersion" enum:"v0alpha1"`
	Turn          *int              `json:"turn,omitempty"`
	Tick          *int              `json:"tick,omitempty"`
	VisibleState  json.RawMessage   `json:"visibleState"`
	LegalActions  []json.RawMessage `json:"legalActions"`
	Feedback      json.RawMessage   `json:"feedback,omitempty"`
	DeadlineAt    time.Time         `json:"deadlineAt,omitzero" required:"false"`
	Events        []Event           `json:"events"`
	StateHash     string            `json:"stateHash" pattern:"^sha256:[0-9a-f]{64}$" doc:"Of visibleState until the round ends, then of the whole state."`
}

// A Delta is the payload of observation.delta: a JSON Patch (RFC 6902) of the
// last observation sent on this connection.
type Delta struct {
	BaseStateSequence int       `json:"baseStateSequence"`
	Patch             []PatchOp `json:"patch"`
}

// A PatchOp is one step of a Delta.
type PatchOp struct {
	Op    string          `json:"op" enum:"add,remove,replace"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// A Snapshot is what a spectator knows.
type Snapshot struct {
	Match       Match           `json:"match"`
	PublicState json.RawMessage `json:"publicState"`
	Events      []Event         `json:"events"`
}

// An Event is something that happened. Closed.
type Event struct {
	ID         string          `json:"id" pattern:"^evt_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	MatchID    string          `json:"matchId"`
	Sequence   int             `json:"sequence" minimum:"1"`
	Turn       *int            `json:"turn,omitempty"`
	Tick       *int            `json:"tick,omitempty"`
	Type       string          `json:"type" pattern:"^[a-z][a-z0-9]*(\\.[a-z][a-z0-9]*)+$"`
	Visibility string          `json:"visibility" enum:"public,team,seat,referee"`
	AudienceID string          `json:"audienceId,omitempty"`
	At         time.Time       `json:"at"`
	Payload    json.RawMessage `json:"payload"`
}

// A Move is an action that is sent over HTTP, without a session. Rung's own.
type Move struct {
	ActionID             string          `json:"actionId,omitempty" pattern:"^act_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$" doc:"Makes a retry safe."`
	BasedOnStateSequence int             `json:"basedOnStateSequence" minimum:"0"`
	Payload              json.RawMessage `json:"payload"`
}
