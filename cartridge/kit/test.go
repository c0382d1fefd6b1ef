package kit

import (
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/source"
	"github.com/rung-ladder/rung/cartridge/kit/internal/conform"
	"github.com/rung-ladder/rung/cartridge/kit/internal/lint"
	"github.com/rung-ladder/rung/internal/refusal"
)

// Status is how a check came out.
type Status string

const (
	// Passed means that the game keeps the promise.
	Passed Status = "passed"
	// Failed means that the game breaks it.
	Failed Status = "failed"
	// Skipped means that the check does not apply to the game, or could not be made.
	Skipped Status = "skipped"
)

// A Check is one promise of the contract, and whether a game keeps it.
type Check struct {
	// Name is stable. docs/adding-a-game.md lists the names.
	Name string `json:"name"`
	// Status is how the check came out.
	Status Status `json:"status"`
	// Message says what was tried, what went wrong, or why nothing was tried.
	Message string `json:"message"`

	// Function is that of the call that shows a failure, if one does. The call is
	// from the smallest board, the plainest play and the earliest turn that fail.
	Function string `json:"function,omitempty"`
	// Input is that call's JSON, for `rung cartridge call`.
	Input string `json:"input,omitempty"`
}

// A Report lists checks in the order that they ran.
type Report []Check

// Err returns nil if no check failed, and otherwise a refusal with
// the code CONFORMANCE_FAILED that gives each failure.
func (r Report) Err() error {
	failures := lo.FilterMap(r, func(check Check, _ int) (string, bool) {
		return check.Name + ": " + check.Message, check.Status == Failed
	})
	if len(failures) == 0 {
		return nil
	}
	return &refusal.Error{Code: "CONFORMANCE_FAILED", Detail: strings.Join(failures, "\n")}
}

// Test holds a game in any language to the contract. Its play is seeded, so one
// bundle always gets one report. The error is for a fault of the platform.
func Test(ctx context.Context, game *cartridge.Game) (Report, error) {
	return reportOf(conform.Run(ctx, game, false))
}

// Admit is [Test] for a ladder that is offered the game. It leaves out the check
// large-actions, whose faults the referee contains.
func Admit(ctx context.Context, game *cartridge.Game) (Report, error) {
	return reportOf(conform.Run(ctx, game, true))
}

func reportOf(outcomes []conform.Outcome, err error) (Report, error) {
	report := make(Report, len(outcomes))
	for i, o := range outcomes {
		report[i] = Check{o.Name, Passed, o.Message, o.Call.Function, string(o.Call.Input)}
		if o.Failed {
			report[i].Status = Failed
		} else if o.Skipped {
			report[i].Status = Skipped
		}
	}
	return report, err
}

// Lint is the check that needs a game's source, in dir. It refuses Go that can
// play differently on two runs: floats, iteration over a map, clocks and
// unseeded randomness. It is skipped for a game in another language. It runs the
// go command with the variables of environ.
func Lint(ctx context.Context, dir string, environ []string) (Check, error) {
	const name, mostShown = "source", 20
	src, err := source.Read(dir)
	if err != nil {
		return Check{}, err
	}
	if src.Module != "" || src.IsScript() {
		return Check{Name: name, Status: Skipped, Message: "only Go is read"}, nil
	}
	findings, err := lint.Run(ctx, dir, environ)
	if err != nil || len(findings) == 0 {
		return Check{Name: name, Status: Passed, Message: "no floats, map iteration, clocks or unseeded randomness"}, err
	}
	if more := len(findings) - mostShown; more > 0 {
		findings = append(findings[:mostShown], fmt.Sprintf("and %d more", more))
	}
	return Check{Name: name, Status: Failed, Message: strings.Join(findings, "\n")}, nil
}
