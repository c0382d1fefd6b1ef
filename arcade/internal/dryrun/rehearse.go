// Package dryrun plays a game with simple movers and no table, to show its author how it behaves.
package dryrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// rehearsalTime is for both runs together.
const rehearsalTime = 10 * time.Second

// Rehearse is the runtime test: it plays a game twice from one seed, and reports
// whether the runs agree, how long a step takes and what agents would lack. Rules
// that fail are not an error, but the status "failed" with the cause as the first warning.
func Rehearse(ctx context.Context, game *rounds.Game, request arcade.NewRuntimeTest) (arcade.RuntimeTest, error) {
	request.Seed, request.Steps = cmp.Or(request.Seed, "arcade-test"), cmp.Or(request.Steps, 60)
	setup, err := game.Setup("mat_runtime_test", "test", request.Seed, request.Configuration)
	if err != nil {
		return arcade.RuntimeTest{}, err
	}
	for i, action := range request.Actions {
		if action.Seat < 0 || action.Seat >= len(setup.Roster) {
			return arcade.RuntimeTest{}, refuse.Field(fmt.Sprintf("actions.%d.seat", i), "must be below %d", len(setup.Roster))
		}
	}
	first, second := rehearsal{request: request}, rehearsal{request: request}
	if err := first.run(ctx, game, setup, request.Steps, time.Now().Add(rehearsalTime/2)); err != nil {
		return arcade.RuntimeTest{}, err
	}
	if err := second.run(ctx, game, setup, first.attempted, time.Now().Add(rehearsalTime)); err != nil {
		return arcade.RuntimeTest{}, err
	}
	return first.report(game, &second), nil
}

type rehearsal struct {
	request   arcade.NewRuntimeTest
	round     *rounds.Round
	random    *rand.Rand
	attempted int
	stepMS    []float64
	warnings  []string
	fault     string
}

// run's error is of rules that cannot even start, or of the platform.
func (r *rehearsal) run(ctx context.Context, game *rounds.Game, setup rounds.Setup, steps int, deadline time.Time) (err error) {
	if r.round, err = rounds.Begin(ctx, game, setup); err != nil {
		return err
	}
	r.random = rand.New(rand.NewPCG(rounds.NumericSeed(setup.Seed), 0))
	for ; r.attempted < steps && !r.round.Ended && r.fault == "" && time.Now().Before(deadline); r.attempted++ {
		began := time.Now()
		if err := r.step(ctx, game.Manifest.Spec); err != nil {
			message, ok := rounds.RulesFault(err)
			if !ok {
				return err
			}
			r.fault = fmt.Sprintf("Step %d failed: %s", r.attempted, message)
		}
		r.stepMS = append(r.stepMS, time.Since(began).Seconds()*1000)
	}
	return nil
}

func (r *rehearsal) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); len(r.warnings) < 20 && !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

func (r *rehearsal) step(ctx context.Context, spec arcade.Spec) error {
	deciding := r.attempted%max(1, spec.Clock.SimulationHz/spec.Policy.MaxDecisionsPerSecond) == 0
	for seat := range r.round.Roster {
		seen, err := r.round.Observe(ctx, seat)
		if err != nil {
			return err
		}
		r.judge(seen, spec)
		if r.request.Actions == nil && deciding && len(seen.LegalActions) > 0 {
			if err := r.play(ctx, seat, seen.LegalActions[r.random.IntN(len(seen.LegalActions))]); err != nil {
				return err
			}
		}
	}
	for _, scripted := range r.request.Actions {
		if scripted.Step == r.attempted {
			if err := r.play(ctx, scripted.Seat, scripted.Action); err != nil {
				return err
			}
		}
	}
	if arcade.Ticks(spec.Mode) && !r.round.Ended {
		return r.round.Tick(ctx, spec.Clock.TickMS(), true)
	}
	return nil
}

func (r *rehearsal) play(ctx context.Context, seat int, payload json.RawMessage) error {
	result, err := r.round.Act(ctx, r.round.Action(seat, payload, ""))
	if err == nil && result.Disposition != arcade.Accepted {
		r.warn("Seat %d's action %.100s was rejected: %s: %s", seat, payload, result.Code, result.Detail)
	}
	return err
}

func (r *rehearsal) judge(seen arcade.Observation, spec arcade.Spec) {
	if seen.Feedback == nil {
		r.warn("observe gives no feedback, so an agent cannot tell whether it is doing well.")
	}
	var hints struct{ Perception struct{ HorizonMS *float64 } }
	decisionMS := 1000 / float64(spec.Policy.MaxDecisionsPerSecond)
	if json.Unmarshal(seen.VisibleState, &hints) == nil && hints.Perception.HorizonMS != nil && *hints.Perception.HorizonMS < decisionMS {
		r.warn("perception.horizonMs is shorter than the %.0f ms between an agent's decisions.", decisionMS)
	}
}

func (r *rehearsal) report(game *rounds.Game, again *rehearsal) arcade.RuntimeTest {
	spec := game.Manifest.Spec
	report := arcade.RuntimeTest{
		Kind: "runtime-test", Steps: r.attempted, RequestedSteps: r.request.Steps, SeatCount: len(r.round.Roster),
		Status: arcade.Running, Replay: r.round.Replay(), ReplayDiff: []arcade.Divergence{}, Result: r.round.Result(), Warnings: []string{},
	}
	switch {
	case r.fault != "":
		report.Status, report.Warnings = arcade.Failed, []string{r.fault}
	case r.round.Ended:
		report.Status = arcade.Completed
	default:
		report.Truncated = r.attempted < r.request.Steps
	}
	repeated := again.round.Replay().Checkpoints
	for i, checkpoint := range report.Replay.Checkpoints {
		if i >= len(repeated) || repeated[i].StateHash != checkpoint.StateHash {
			report.ReplayDiff = append(report.ReplayDiff, arcade.Divergence{StateSequence: checkpoint.StateSequence})
		}
	}
	report.Deterministic = len(report.ReplayDiff) == 0

	slices.Sort(r.stepMS)
	quantile := func(q float64) float64 {
		if len(r.stepMS) == 0 {
			return 0
		}
		return math.Round(r.stepMS[int(q*float64(len(r.stepMS)-1))]*1000) / 1000
	}
	report.Timing = arcade.Timing{
		MedianMS: quantile(0.5), P95MS: quantile(0.95), MaximumMS: quantile(1), PerSeatMS: quantile(0.5) / float64(report.SeatCount),
		SimulationBudgetMS: float64(cmp.Or(spec.Clock.TickMS(), 1000/spec.Policy.MaxDecisionsPerSecond)),
		Includes:           "every seat's observation, the actions, the tick and the result",
	}
	if report.Timing.P95MS > report.Timing.SimulationBudgetMS {
		r.warn("One step in twenty takes over its budget of %.0f ms.", report.Timing.SimulationBudgetMS)
	}
	report.Warnings = append(report.Warnings, r.warnings...)
	return report
}
