package arcade

import (
	"encoding/json"
	"time"
)

// A Project is a game being written, at one revision.
type Project struct {
	ID            string         `json:"id"`
	OwnerID       string         `json:"ownerId"`
	Revision      int            `json:"revision"`
	Digest        string         `json:"digest"`
	Document      Document       `json:"document"`
	Annotations   []Annotation   `json:"annotations"`
	CreatedAt     time.Time      `json:"createdAt"`
	UpdatedAt     time.Time      `json:"updatedAt"`
	ReleaseID     string         `json:"releaseId,omitempty"`
	Collaborators []Collaborator `json:"collaborators,omitempty"`
	ForkedFrom    *Origin        `json:"forkedFrom,omitempty"`
}

// A Collaborator may read a project, and do what the permissions say.
type Collaborator struct {
	ActorID     string   `json:"actorId" minLength:"1" maxLength:"200"`
	Permissions []string `json:"permissions" enum:"test,comment,edit" minItems:"1" maxItems:"3"`
}

// An Origin is the release that a project was forked from.
type Origin struct {
	ReleaseID         string `json:"releaseId"`
	Digest            string `json:"digest"`
	OriginalCreatorID string `json:"originalCreatorId"`
}

// NewAnnotation pins a note to a revision and a point of its view.
type NewAnnotation struct {
	Body     string          `json:"body" minLength:"1" maxLength:"4000"`
	Revision int             `json:"revision" minimum:"1"`
	X        float64         `json:"x" minimum:"0" maximum:"1"`
	Y        float64         `json:"y" minimum:"0" maximum:"1"`
	Width    float64         `json:"width,omitempty" minimum:"0" maximum:"1"`
	Height   float64         `json:"height,omitempty" minimum:"0" maximum:"1"`
	EntityID string          `json:"entityId,omitempty" maxLength:"200"`
	Tick     *int            `json:"tick,omitempty" minimum:"0"`
	Context  json.RawMessage `json:"context,omitempty"`
}

// An Annotation is a note on a project.
type Annotation struct {
	NewAnnotation
	ID        string    `json:"id"`
	AuthorID  string    `json:"authorId"`
	Status    string    `json:"status" enum:"open,resolved"`
	CreatedAt time.Time `json:"createdAt"`
}

// A StudioRelease is a published revision, with its source. It never changes.
type StudioRelease struct {
	ID           string       `json:"id"`
	ProjectID    string       `json:"projectId"`
	Revision     int          `json:"revision"`
	Document     Document     `json:"document"`
	Digest       string       `json:"digest"`
	Manifest     Manifest     `json:"manifest"`
	OwnerID      string       `json:"ownerId"`
	Distribution Distribution `json:"distribution"`
	PublishedAt  time.Time    `json:"publishedAt"`
}

// A Publication says whether a project's game is in the catalog.
type Publication struct {
	ProjectID   string `json:"projectId"`
	IsPublished bool   `json:"isPublished"`
}

// NewRuntimeTest asks for a project's rules to be run twice.
type NewRuntimeTest struct {
	Seed          string           `json:"seed,omitempty" minLength:"1" maxLength:"200" default:"arcade-test"`
	Steps         int              `json:"steps,omitempty" minimum:"1" maximum:"600" default:"60"`
	Configuration json.RawMessage  `json:"configuration,omitempty"`
	Actions       []ScriptedAction `json:"actions,omitempty" maxItems:"2000" doc:"Without these, legal actions are sampled."`
}

// A ScriptedAction is played in a runtime test. Step and Seat count from 0.
type ScriptedAction struct {
	Step   int             `json:"step" minimum:"0" maximum:"599"`
	Seat   int             `json:"seat" minimum:"0" maximum:"15"`
	Action json.RawMessage `json:"action"`
}

// A RuntimeTest is the report of that run.
type RuntimeTest struct {
	Kind           string          `json:"kind" enum:"runtime-test"`
	Deterministic  bool            `json:"deterministic"`
	Steps          int             `json:"steps"`
	RequestedSteps int             `json:"requestedSteps"`
	Truncated      bool            `json:"truncated"`
	SeatCount      int             `json:"seatCount"`
	Status         string          `json:"status"`
	Timing         Timing          `json:"timing"`
	Warnings       []string        `json:"warnings"`
	Replay         Replay          `json:"replay"`
	ReplayDiff     []Divergence    `json:"replayDiff"`
	Result         json.RawMessage `json:"result"`
}

// Timing is the cost of a runtime test's steps.
type Timing struct {
	MedianMS           float64 `json:"medianMs"`
	P95MS              float64 `json:"p95Ms"`
	MaximumMS          float64 `json:"maximumMs"`
	SimulationBudgetMS float64 `json:"simulationBudgetMs"`
	PerSeatMS          float64 `json:"perSeatMs"`
	Includes           string  `json:"includes"`
}

// A Divergence is a checkpoint on which two runs disagree.
type Divergence struct {
	StateSequence int `json:"stateSequence"`
}

// A CopilotRequest asks the host's model to write or change a project's game.
type CopilotRequest struct {
	Prompt  string `json:"prompt" minLength:"1" maxLength:"8000"`
	Publish bool   `json:"publish,omitempty" doc:"Publish the result. No words in the prompt or the answer can."`
}

// A CopilotResult is a game that passed its runtime test, saved as the next revision.
type CopilotResult struct {
	Project  Project          `json:"project"`
	Reply    string           `json:"reply"`
	Attempts []CopilotAttempt `json:"attempts"`
	Warnings []string         `json:"warnings" doc:"From the runtime test."`
	Release  *StudioRelease   `json:"release,omitempty"`
}

// A CopilotAttempt is one answer of the model. The last has no Problem.
type CopilotAttempt struct {
	Problem string `json:"problem,omitempty"`
}
