// Package live runs matches that people and agents play as they happen.
//
// A [Round] is the rules with a record and no clock. A [Table] adds seats,
// sessions, time and durability. A [Host] owns tables on behalf of one process,
// and takes over those of a process that dies. Refusals are [*arcade.Problem].
package live

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Game is a release that is ready to play.
type Game struct {
	ReleaseID string
	Manifest  arcade.Manifest
	Cartridge *cartridge.Game
	// Document is set for a cartridge that takes the live calls. Any other is
	// played a whole turn at a time.
	Document *arcade.Document
	// Withdrawn, if set, says why the game may no longer run, or returns nil. Its
	// tables ask before each operation, so it must be quick.
	Withdrawn func() error
}

// A position is a round between two transitions. It never changes, except that
// its views are filled in when first needed.
type position struct {
	// Kept is what the rules need to go on.
	Kept   json.RawMessage `json:"kept"`
	State  json.RawMessage `json:"state"`
	Result json.RawMessage `json:"result,omitempty"`
	// Turn changes when the seats face a new decision.
	Turn   int             `json:"turn"`
	Views  []view          `json:"views,omitempty"`
	Public json.RawMessage `json:"public,omitempty"`

	// events are those of the transition that led here, as a JSON list.
	events json.RawMessage
	// unwatched is set on the positions of a table with no spectators. Rules may then leave out Public.
	unwatched bool
	// wave spares a game in JavaScript the reading of Kept.
	wave *cartridge.Wave
}

type view struct {
	State    json.RawMessage   `json:"state"`
	Legal    []json.RawMessage `json:"legal"`
	Feedback json.RawMessage   `json:"feedback,omitempty"`
	ToMove   bool              `json:"toMove"`
}

// rules are pure: a call that fails leaves its position as it was.
type rules interface {
	// seating checks a configuration and returns the seats that it calls for.
	seating(configuration []byte) (arcade.Seating, error)
	// open takes the version of the referee's rules, to which a round keeps for good.
	open(ctx context.Context, setup *Setup, semantics int) (*position, error)
	// act returns the next position with its views, or a verdict.
	act(ctx context.Context, p *position, seat int, action arcade.Action) (*position, *cartridge.Verdict, error)
	look(ctx context.Context, p *position) error
}

func (g *Game) rules() rules {
	if g.Document != nil {
		return scriptRules{g}
	}
	return turnRules{g}
}

// RulesFault returns what a game did wrong, if err is its doing and not the platform's.
func RulesFault(err error) (message string, ok bool) {
	failure, ok := errors.AsType[*sandbox.Error](err)
	if !ok || sandbox.Busy(err) {
		return "", false
	}
	return failure.Message, true
}

// patiently makes a call again while the sandbox is busy, for up to busyPatience.
// It is for what a table cannot refuse, and cannot go on without.
func patiently(call func() error) error {
	const busyPatience, pause = 10 * time.Second, 20 * time.Millisecond
	deadline := time.Now().Add(busyPatience)
	for {
		if err := call(); !sandbox.Busy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// isMistake reports whether rules threw or answered nonsense, which costs little
// to try again, as running out of work, memory or time does not.
func isMistake(err error) bool {
	failure, ok := errors.AsType[*sandbox.Error](err)
	return ok && (failure.Code == "RULES_FAILED" || failure.Code == "BAD_RESULT")
}

func badResult(message string) error {
	return sandbox.BadResult("step", message)
}

// encode marshals values whose raw parts are known to be JSON.
func encode(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		return json.RawMessage("null")
	}
	return data
}

func invalid(field, message string) error {
	return arcade.Invalid(arcade.Violation{Field: field, Code: "invalid", Message: message})
}

func denied(format string, args ...any) error {
	return arcade.Refuse(403, "CONTROL_REVOKED", format, args...)
}

func conflict(format string, args ...any) error {
	return arcade.Refuse(409, "CONFLICT", format, args...)
}
func notFound(format string, args ...any) error {
	return arcade.Refuse(404, "NOT_FOUND", format, args...)
}
func full(format string, args ...any) error { return arcade.Refuse(429, "CONFLICT", format, args...) }
