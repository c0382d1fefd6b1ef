// Package refusal is how every part of Rung says no. Domain code returns a
// refusal and knows no HTTP: each API turns its class into a status.
package refusal

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A Class says what kind of no a refusal is, and so what the caller can do about it.
type Class int

const (
	// Invalid input is always refused, so there is no use in sending it again.
	Invalid Class = iota
	// Malformed input could not even be read.
	Malformed
	// Unauthenticated means that the caller must say who they are.
	Unauthenticated
	// Forbidden means that this caller may not do it.
	Forbidden
	// NotFound is for what does not exist, and for what the caller may not see.
	NotFound
	// Conflict means that the request is sound, and the state of things forbids it.
	Conflict
	// Gone is for what once existed.
	Gone
	// TooLarge input is past a stated limit.
	TooLarge
	// TooSlow input did not arrive in time.
	TooSlow
	// TooMany means that a rate or a quota is used up for now.
	TooMany
	// Unavailable is the platform's own trouble, and passes.
	Unavailable
	// Full means that a disk has no room.
	Full
)

// An Error is a refusal. Any other error is a fault, whose text a caller is not told.
type Error struct {
	Class Class `json:"-"`
	// Code is stable, for programs to go by.
	Code string `json:"code"`
	// Detail gives people the place and the cause.
	Detail string `json:"detail"`
	// Problems has the mistakes one by one, in a refusal from [Listing].
	Problems []Problem `json:"-"`
	// RetryAt is when the same request may succeed, or zero if that is not known.
	RetryAt time.Time `json:"-"`
}

func (e *Error) Error() string {
	if e.Detail == "" {
		return e.Code
	}
	return e.Code + ": " + e.Detail
}

// New returns a refusal whose detail is formatted as by [fmt.Sprintf].
func (class Class) New(code, format string, args ...any) error {
	return &Error{Class: class, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Until is [Class.New] for a request that may succeed from a given time on.
func (class Class) Until(at time.Time, code, format string, args ...any) error {
	return &Error{Class: class, Code: code, Detail: fmt.Sprintf(format, args...), RetryAt: at}
}

// Unknown is the refusal "unknown_<thing>", of the class [NotFound].
func Unknown(thing string) error {
	return NotFound.New("unknown_"+thing, "no such %s", strings.ReplaceAll(thing, "_", " "))
}

// As returns the refusal that err is or wraps.
func As(err error) (*Error, bool) { return errors.AsType[*Error](err) }

// Is reports whether err is or wraps a refusal of the class.
func Is(err error, class Class) bool {
	refused, ok := As(err)
	return ok && refused.Class == class
}
