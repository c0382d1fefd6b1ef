package conform

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Call is a request to one of the five functions.
type Call struct {
	Function string // its label
	Input    []byte
}

type object = map[string]any

func newCall(function string, input object) Call {
	text, _ := rawjson.Encode(input) // inputs are made of decoded JSON
	return Call{function, text}
}

func (c Call) fail(format string, args ...any) error {
	return &failure{fmt.Sprintf(format, args...), c}
}

// exchange is a call that was answered.
type exchange struct {
	Call
	output json.RawMessage
	usage  sandbox.Usage
}

func (s *suite) fullName(label string) string { return "tb." + s.game.Slug + "." + label }

func (s *suite) engineFor(c Call) *sandbox.Component {
	if c.Function == plugin.Decode {
		return s.game.Engine().Long()
	}
	return s.game.Engine()
}

// try makes a call that the cartridge may refuse as the caller's mistake. A
// timeout counts against the cartridge only if it happens twice.
func (s *suite) try(c Call) (e exchange, refusal *sandbox.Error, err error) {
	e.Call = c
	for range 2 {
		e.output, e.usage, err = s.engineFor(c).Measure(s.ctx, s.fullName(c.Function), c.Input)
		if failed, ok := errors.AsType[*sandbox.Error](err); !ok || !failed.TimedOut() {
			break
		}
	}
	if failed, ok := errors.AsType[*sandbox.Error](err); ok && failed.Refused() {
		return e, failed, nil
	}
	return e, nil, s.blame(c, err)
}

// blame makes a failure of an error that is the cartridge's fault.
func (s *suite) blame(c Call, err error) error {
	failed, ok := errors.AsType[*sandbox.Error](err)
	if !ok || s.ctx.Err() != nil || sandbox.Busy(err) {
		return err
	}
	return c.fail("%s fails with %s: %s", c.Function, failed.Code, failed.Message)
}

// ask makes a call that must be answered, and decodes the answer into each of answers.
func (s *suite) ask(c Call, answers ...any) (exchange, error) {
	e, refusal, err := s.try(c)
	if err != nil {
		return e, err
	}
	if refusal != nil {
		return e, c.fail("%s refuses with %s: %s", c.Function, refusal.Code, refusal.Message)
	}
	for _, answer := range answers {
		if err := e.decode(answer); err != nil {
			return e, err
		}
	}
	return e, nil
}

func (e exchange) decode(answer any) error {
	err := json.Unmarshal(e.output, answer)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return e.fail("%s's answer has the %s at %q, where the contract has %v", e.Function, wrong.Value, wrong.Field, wrong.Type)
	}
	return err
}

// refuses makes a call that the cartridge must refuse as the caller's mistake.
func (s *suite) refuses(c Call, what string) error {
	_, refusal, err := s.try(c)
	if err != nil {
		return fmt.Errorf("given %s, %w; it must refuse with an error of class caller-input", what, err)
	}
	if refusal == nil {
		return c.fail("%s accepts %s; it must refuse with an error of class caller-input", c.Function, what)
	}
	return nil
}

// answers makes a call that must be answered with the same value as want.
func (s *suite) answers(c Call, want []byte, when string) error {
	got, err := s.ask(c)
	if err != nil {
		return fmt.Errorf("%s, %w", when, err)
	}
	if diff := difference(got.output, want); diff != "" {
		return c.fail("%s, %s answers differently: %s", when, c.Function, diff)
	}
	return nil
}
