package arcade

import (
	"encoding/json"
	"time"
)

// Modes of play.
const (
	TurnBased    = "turn-based"
	Simultaneous = "simultaneous"
	Realtime     = "realtime"
	Hybrid       = "hybrid"
)

// Ticks reports whether a clock drives games of that mode.
func Ticks(mode string) bool { return mode == Realtime || mode == Hybrid }

// The statuses that this host gives a match.
const (
	InLobby   = "lobby"
	Running   = "running"
	Completed = "completed"
	Canceled  = "canceled"
	Expired   = "expired"
	Failed    = "failed"
)

// The statuses of a seat.
const (
	SeatOpen         = "open"
	SeatClaimed      = "claimed"
	SeatConnected    = "connected"
	SeatDisconnected = "disconnected"
)

// The statuses of a series.
const (
	SeriesActive   = "active"
	SeriesAwaiting = "awaiting-restart"
	SeriesComplete = "complete"
)

// Kinds of controller.
const (
	Human = "human"
	Agent = "agent"
)

// A Match is what anyone who may see a match knows of it. Closed.
type Match struct {
	ID             string          `json:"id" pattern:"^mat_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	OwnerID        string          `json:"ownerId,omitempty"`
	ReleaseID      string          `json:"releaseId" pattern:"^rel_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	ReleaseDigest  string          `json:"releaseDigest" pattern:"^sha256:[0-9a-f]{64}$"`
	Mode           string          `json:"mode" enum:"turn-based,simultaneous,realtime,hybrid"`
	Status         string          `json:"status" enum:"created,lobby,ready,checking,starting,running,paused,finishing,completed,canceled,expired,failed,invalidated"`
	OwnershipEpoch int             `json:"ownershipEpoch" minimum:"1"`
	StateSequence  int             `json:"stateSequence" minimum:"0"`
	EventSequence  int             `json:"eventSequence" minimum:"0"`
	CreatedAt      time.Time       `json:"createdAt"`
	UpdatedAt      time.Time       `json:"updatedAt"`
	Visibility     string          `json:"visibility" enum:"public,unlisted,private"`
	ViewerCount    int             `json:"viewerCount"`
	Result         json.RawMessage `json:"result,omitempty"`
	Lobby          Lobby           `json:"lobby"`
	Series         Series          `json:"series"`
	Seats          []Seat          `json:"seats"`
}

// InPlay reports whether the current round is yet to end.
func (m *Match) InPlay() bool { return m.Status == InLobby || m.Status == Running }

// Over reports whether the match has ended and no round will follow.
func (m *Match) Over() bool { return !m.InPlay() && m.Series.Status == SeriesComplete }

// A Lobby says who may join and watch.
type Lobby struct {
	JoinPolicy         string   `json:"joinPolicy" enum:"open,invite-only"`
	AllowedControllers []string `json:"allowedControllers" enum:"human,agent"`
	InvitedActorIDs    []string `json:"invitedActorIds"`
	Spectating         string   `json:"spectating" enum:"enabled,disabled"`
}

// A Series is the rounds of a match.
type Series struct {
	CurrentRound  int            `json:"currentRound" minimum:"1"`
	MaximumRounds int            `json:"maximumRounds" minimum:"1"`
	RestartPolicy string         `json:"restartPolicy" enum:"automatic,owner,unanimous"`
	Status        string         `json:"status" enum:"active,awaiting-restart,complete"`
	Scores        map[string]int `json:"scores"`
	RestartVotes  []string       `json:"restartVotes"`
}

// A Seat is a place at a table.
type Seat struct {
	ID             string `json:"id" pattern:"^sea_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	Role           string `json:"role"`
	Status         string `json:"status" enum:"open,claimed,connected,disconnected"`
	Team           string `json:"team,omitempty"`
	Label          string `json:"label"`
	Joinable       bool   `json:"joinable"`
	ActorID        string `json:"actorId,omitempty"`
	ControllerID   string `json:"controllerId,omitempty"`
	ControllerKind string `json:"controllerKind,omitempty" enum:"human,agent"`
}

// A ListedMatch is a match in a list. Closed.
type ListedMatch struct {
	Match
	GameID    string `json:"gameId"`
	GameTitle string `json:"gameTitle"`
	Summary   string `json:"summary"`
}

// MatchRules are what a match's creator chooses, apart from who sees it.
type MatchRules struct {
	ReleaseID     string          `json:"releaseId" maxLength:"132"`
	Configuration json.RawMessage `json:"configuration,omitempty"`
	Seed          string          `json:"seed,omitempty" minLength:"1" maxLength:"200" doc:"Seeds the first round. Whoever knows it can work out hidden state."`
	Lobby         LobbyRules      `json:"lobby,omitzero" required:"false"`
	Series        SeriesRules     `json:"series,omitzero" required:"false"`
	TurnTimeoutMS int             `json:"turnTimeoutMs,omitempty" minimum:"1000" maximum:"600000" doc:"Rung's own: replaces the manifest's turn clock."`
}

// LobbyRules are a Lobby whose fields have defaults.
type LobbyRules struct {
	JoinPolicy         string   `json:"joinPolicy,omitempty" enum:"open,invite-only" default:"open"`
	AllowedControllers []string `json:"allowedControllers,omitempty" enum:"human,agent" minItems:"1" maxItems:"2"`
	InvitedActorIDs    []string `json:"invitedActorIds,omitempty" maxItems:"100"`
	Spectating         string   `json:"spectating,omitempty" enum:"enabled,disabled" default:"enabled"`
}

// SeriesRules say how many rounds there are, and who starts the next.
type SeriesRules struct {
	MaximumRounds int    `json:"maximumRounds,omitempty" minimum:"1" maximum:"99" default:"1"`
	RestartPolicy string `json:"restartPolicy,omitempty" enum:"automatic,owner,unanimous" default:"owner"`
}

// NewMatch asks for a match.
type NewMatch struct {
	MatchRules
	Visibility string `json:"visibility,omitempty" enum:"public,unlisted,private" default:"unlisted"`
}

// A Claim asks for a seat.
type Claim struct {
	ControllerID   string `json:"controllerId" minLength:"1" maxLength:"200"`
	ControllerKind string `json:"controllerKind,omitempty" enum:"human,agent" default:"human"`
}

// Matchmaking asks for a seat in any lobby with those rules.
type Matchmaking struct {
	MatchRules
	Claim
}

// Seated is a match, and the seat just taken in it.
type Seated struct {
	Match  Match  `json:"match"`
	SeatID string `json:"seatId"`
}

// A SeatRelease gives up a seat.
type SeatRelease struct {
	ExpectedControllerID string `json:"expectedControllerId" minLength:"1" maxLength:"200"`
}

// A Handoff passes a seat to another controller.
type Handoff struct {
	SeatRelease
	Claim
}

// A Bot is a player that the host runs. Exactly one field is set.
type Bot struct {
	Baseline string `json:"baseline,omitempty" maxLength:"100" doc:"One that the game ships, or random."`
	Entry    string `json:"entry,omitempty" maxLength:"100" doc:"The id of a version that is public on the ladder."`
}

// An Opponent is a bot that can play a release.
type Opponent struct {
	Name string `json:"name"`
	Bot  Bot    `json:"bot"`
}

// MatchDetails is what Rung tells of a match beyond the closed [Match].
type MatchDetails struct {
	GameID        string          `json:"gameId"`
	Configuration json.RawMessage `json:"configuration"`
	SeedChosen    bool            `json:"seedChosen" doc:"The owner chose the first round's seed, and so can know its hidden state."`
	TurnTimeoutMS int             `json:"turnTimeoutMs,omitempty"`
	Reason        string          `json:"reason,omitempty" doc:"Why the match was canceled, expired or failed."`
}

// NewSession asks for a ticket to the WebSocket.
type NewSession struct {
	Mode         string `json:"mode" enum:"control,spectate"`
	SeatID       string `json:"seatId,omitempty" maxLength:"132"`
	ControllerID string `json:"controllerId,omitempty" maxLength:"200"`
}

// A Ticket opens one session, once.
type Ticket struct {
	SessionID        string `json:"sessionId" pattern:"^ses_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	Ticket           string `json:"ticket"`
	ExpiresInSeconds int    `json:"expiresInSeconds"`
	RealtimeURL      string `json:"realtimeUrl"`
}
