package sandbox

import (
	"fmt"
	"strings"
	"unicode"
)

// Category says how a call failed.
type Category string

// The categories of [Error].
const (
	CallerInput  Category = "caller_input"  // the guest refused the input
	GuestError   Category = "guest_error"   // the guest reported a fault of its own
	BadCode      Category = "bad_code"      // the guest's error code is malformed
	Trap         Category = "trap"          // the guest crashed, ran out of stack or broke the ABI
	BadResult    Category = "bad_result"    // the output is not JSON
	RequestSize  Category = "request_size"  // the input is too large
	ResponseSize Category = "response_size" // the output is too large
	Permit       Category = "permit"        // other calls held the function until the deadline
	Instances    Category = "instances"     // too many instances are live
	Fuel         Category = "fuel"          // the guest did too much work
	Memory       Category = "memory"        // the guest crashed after being refused memory
	Timeout      Category = "timeout"       // the deadline passed
)

// Class groups categories by who is at fault: "caller_input", "backend",
// "limit" or "timeout".
func (c Category) Class() string {
	switch c {
	case CallerInput, Timeout:
		return string(c)
	case GuestError, BadCode, Trap, BadResult:
		return "backend"
	default:
		return "limit"
	}
}

// Error is a failed call to a component.
type Error struct {
	Category Category
	Function string

	// Code is the guest's own for CallerInput and GuestError. Otherwise it is
	// the category in capitals, such as "TRAP".
	Code string

	// Message is one line, safe to show to whoever made the call.
	Message string

	// Detail is the engine's account of a trap, for the operator's log.
	Detail string
}

// Error returns "function: CODE: message".
func (e *Error) Error() string {
	return e.Function + ": " + e.Code + ": " + e.Message
}

// Retryable reports whether the same call may succeed later. Only a timeout may.
func (e *Error) Retryable() bool { return e.Category == Timeout }

func failure(category Category, function, format string, args ...any) *Error {
	return &Error{
		Category: category,
		Function: function,
		Code:     strings.ToUpper(string(category)),
		Message:  fmt.Sprintf(format, args...),
	}
}

// LoadError is the refusal of a component or a program. Any other error from
// loading is a fault of the platform.
type LoadError struct {
	// Stage is "size", "compile", "link" or "self_test".
	Stage string
	Err   error
}

// Error returns "stage: cause".
func (e *LoadError) Error() string { return e.Stage + ": " + oneLine(e.Err.Error()) }

// Unwrap returns the cause.
func (e *LoadError) Unwrap() error { return e.Err }

// Strike is a turn that a program lost through its own fault. The same
// program, terms and views always give the same strikes. Any other error from
// [Process.Ask] is a fault of the platform.
type Strike struct {
	// Cause is "fuel", "memory", "trap", "exit", "no_action", "extra_output"
	// or "action_size".
	Cause   string
	Message string
}

// Error returns "cause: message".
func (s *Strike) Error() string { return s.Cause + ": " + s.Message }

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
