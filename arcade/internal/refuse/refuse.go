// Package refuse gives the refusals of live play the codes of the Arcade protocol.
// Each function formats its detail as [fmt.Sprintf] does.
package refuse

import (
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
)

// Field refuses a request for a mistake in one field of its body. It is in the
// form that a document's own checks give, which lists violations.
func Field(field, format string, args ...any) error {
	return arcade.Invalid(arcade.Violation{Field: field, Code: "invalid", Message: fmt.Sprintf(format, args...)})
}

// Control refuses a caller who has no right to a match or a seat.
func Control(format string, args ...any) error {
	return refusal.Forbidden.New("CONTROL_REVOKED", format, args...)
}

// Permission refuses a caller who has no right to a project or a release.
func Permission(format string, args ...any) error {
	return refusal.Forbidden.New("AUTHORIZATION_DENIED", format, args...)
}

// NotFound refuses a request for what does not exist.
func NotFound(format string, args ...any) error {
	return refusal.NotFound.New("NOT_FOUND", format, args...)
}

// Conflict refuses a request that the state of things forbids.
func Conflict(format string, args ...any) error {
	return refusal.Conflict.New("CONFLICT", format, args...)
}

// NotRunning refuses what only a match in play allows.
func NotRunning(format string, args ...any) error {
	return refusal.Conflict.New("MATCH_NOT_RUNNING", format, args...)
}

// NotReady refuses a game that cannot be played live.
func NotReady(format string, args ...any) error {
	return refusal.Conflict.New("GAME_NOT_LIVE_READY", format, args...)
}

// Full refuses a request for which there may be room later.
func Full(format string, args ...any) error {
	return refusal.TooMany.New("CONFLICT", format, args...)
}

// Unavailable refuses a request because of the host's own trouble, which passes.
func Unavailable(format string, args ...any) error {
	return refusal.Unavailable.New("SERVICE_UNAVAILABLE", format, args...)
}

// Lasts reports whether err is a refusal that asking again will not change.
func Lasts(err error) bool {
	if problem, ok := errors.AsType[*arcade.Problem](err); ok {
		return !problem.Retryable
	}
	refused, ok := refusal.As(err)
	return ok && refused.Class != refusal.TooMany && refused.Class != refusal.Unavailable
}

// Detail returns what a refusal tells people, or the text of any other error.
func Detail(err error) string {
	if problem, ok := errors.AsType[*arcade.Problem](err); ok {
		return problem.Detail
	}
	if refused, ok := refusal.As(err); ok {
		return refused.Detail
	}
	return err.Error()
}
