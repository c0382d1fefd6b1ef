package rounds

import (
	"errors"

	"github.com/rung-ladder/rung/runtime/sandbox"
)

// RulesFault returns what a game did wrong, if err is its doing and not the platform's.
func RulesFault(err error) (message string, ok bool) {
	failure, ok := errors.AsType[*sandbox.Error](err)
	if !ok || sandbox.Busy(err) {
		return "", false
	}
	return failure.Message, true
}

// IsMistake reports whether rules threw or answered nonsense, which costs little
// to try again, as running out of work, memory or time does not.
func IsMistake(err error) bool {
	failure, ok := errors.AsType[*sandbox.Error](err)
	return ok && (failure.Code == "RULES_FAILED" || failure.Code == "BAD_RESULT")
}

func badResult(message string) error {
	return sandbox.BadResult("step", message)
}
