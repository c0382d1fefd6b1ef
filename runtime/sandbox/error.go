package sandbox

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
)

// A category says how a call failed.
type category string

const (
	callerInput  category = "caller_input"  // the guest refused the input
	guestError   category = "guest_error"   // the guest reported a fault of its own
	badCode      category = "bad_code"      // the guest's error code is malformed
	trap         category = "trap"          // the guest crashed, ran out of stack or broke the ABI
	badResult    category = "bad_result"    // the output is not JSON, or breaks the caller's contract
	requestSize  category = "request_size"  // the input is too large
	responseSize category = "response_size" // the output is too large
	noPermit     category = "permit"        // other calls held the function until the deadline
	noInstance   category = "instances"     // too many instances are live
	overFuel     category = "fuel"          // the guest did too much work
	overMemory   category = "memory"        // the guest crashed after being refused memory
	timeout      category = "timeout"       // the deadline passed
)

// Error is a failed call to a component. Unless it is [Busy] or [Error.TimedOut],
// the same call always fails in the same way. It is not a refusal, because who
// is to blame depends on who chose the input.
type Error struct {
	// Code is the guest's own if the guest returned the error. Otherwise it is
	// TRAP, BAD_CODE, BAD_RESULT, REQUEST_SIZE, RESPONSE_SIZE, FUEL, MEMORY,
	// TIMEOUT, PERMIT or INSTANCES.
	Code string
	// Message is one line, safe to show to whoever made the call.
	Message string

	category category
	function string
}

// Error returns "function: CODE: message".
func (e *Error) Error() string {
	return e.function + ": " + e.Code + ": " + e.Message
}

// Refused reports whether the guest said that the input is at fault.
func (e *Error) Refused() bool { return e.category == callerInput }

// TimedOut reports whether the call passed its deadline. It may succeed later.
func (e *Error) TimedOut() bool { return e.category == timeout }

// OverCeiling reports whether the call needed more fuel, memory, input or output
// than its limits allow. A smaller input may succeed.
func (e *Error) OverCeiling() bool {
	return slices.Contains([]category{requestSize, responseSize, overMemory, overFuel}, e.category)
}

// Busy reports whether err says that the sandbox had no room for a call. Nobody
// is at fault, and the call may be made again.
func Busy(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && (failed.category == noPermit || failed.category == noInstance)
}

// BadResult returns the [*Error] for an answer of function that is JSON, but
// breaks the caller's contract.
func BadResult(function, message string) error { return failure(badResult, function, "%s", message) }

// answered reports whether the guest itself returned err, and so is still sound.
func answered(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && (failed.category == callerInput || failed.category == guestError)
}

func failure(category category, function, format string, args ...any) *Error {
	return &Error{
		Code:     strings.ToUpper(string(category)),
		Message:  fmt.Sprintf(format, args...),
		category: category,
		function: function,
	}
}

// A loadCode is the code of a file's refusal.
type loadCode string

const (
	componentInvalid loadCode = "COMPONENT_INVALID"
	programInvalid   loadCode = "PROGRAM_INVALID"
	programTooLarge  loadCode = "SIZE_FAILED"
)

// at refuses a file at a stage of loading: "size", "compile", "link" or "self_test".
func (code loadCode) at(stage string, cause error) error {
	return refusal.Invalid.New(string(code), "%s: %s", stage, oneLine(cause.Error()))
}

const maxMessageRunes = 512

// oneLine makes a guest's text fit to print: short, and free of control characters.
func oneLine(text string) string {
	var line strings.Builder
	count := 0
	for _, r := range text {
		if count++; count > maxMessageRunes {
			line.WriteRune('…')
			break
		}
		if unicode.IsControl(r) {
			r = ' '
		}
		line.WriteRune(r)
	}
	return line.String()
}

// strike is a turn that a program lost.
func strike(cause, format string, args ...any) *terms.Strike {
	return &terms.Strike{Cause: cause, Message: fmt.Sprintf(format, args...)}
}
