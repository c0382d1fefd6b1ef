package host

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rung-ladder/rung/arcade/internal/advisor"
	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/throttle"
)

// advice is the routes on which the operator's language model works for a user.
type advice struct {
	*Server
	// model is nil if none is configured.
	model *advisor.Advisor
	// The operator pays for each task, so each actor has a ration of them.
	reviews, games throttle.Rate
	answerSchema   *huma.Schema
}

// AddAdvice adds the review, coach and copilot routes.
func (s *Server) AddAdvice(model *advisor.Advisor, reviewsPerHour, gamesPerHour int) {
	hourly := func(n int) throttle.Rate { return throttle.Rate{PerSecond: float64(n) / 3600, Burst: n} }
	a := advice{s, model, hourly(reviewsPerHour), hourly(gamesPerHour), s.api.Schema(reflect.TypeFor[arcade.ReviewAnswer]())}
	TableRoute(s, Op{Pattern: "POST " + SeatPath + "/strategy/review", Summary: "Have the host's model review a seat", Scope: arcade.ScopePlay},
		func(ctx context.Context, v Visit, in arcade.HostedReview) (arcade.Reviewed, error) {
			return a.review(ctx, v, in, true)
		})
	TableRoute(s, Op{Pattern: "POST " + SeatPath + "/coach", Summary: "Have the host's model review a seat now, with a note", Scope: arcade.ScopePlay},
		func(ctx context.Context, v Visit, in arcade.Coaching) (arcade.Reviewed, error) {
			return a.review(ctx, v, arcade.HostedReview{AgentID: in.AgentID, Note: in.Prompt}, false)
		})
	Route(s, Op{Pattern: "POST " + ProjectPath + "/copilot", Summary: "Have the host's model write, test and mend a game", Scope: arcade.ScopeProjectsWrite}, onProject(s, catalog.Edit, a.copilot))
}

func (a advice) ready() error {
	if a.model == nil {
		return arcade.Refuse(http.StatusNotImplemented, "MODEL_NOT_CONFIGURED", "On this server %v.", advisor.ErrNoEndpoint)
	}
	return nil
}

func asProblem(err error) error {
	if errors.Is(err, advisor.ErrNoAnswer) {
		return arcade.Refuse(http.StatusBadGateway, "MODEL_FAILED", "%.4000s", err.Error())
	}
	return err
}

// review waits for the seat's turn only if it is patient.
func (a advice) review(ctx context.Context, v Visit, in arcade.HostedReview, patient bool) (out arcade.Reviewed, err error) {
	if err := a.ready(); err != nil {
		return out, err
	}
	match, err := v.Table.Describe(v.Who)
	if err != nil {
		return out, err
	}
	release, err := a.Catalog.Manifest(ctx, match.ReleaseID)
	if err != nil {
		return out, err
	}
	// Left with the seat, a note reaches a later review if this one comes to nothing.
	if in.Note != "" {
		if err := v.Table.Coach(v.Who, v.Seat, arcade.Note{Note: in.Note}); err != nil {
			return out, err
		}
	}
	review, err := v.Table.OpenReview(ctx, v.Who, v.Seat, arcade.ReviewRequest{AgentID: in.AgentID, WaitForDecisionPoint: patient})
	if err != nil {
		return out, err
	}
	defer func() { _ = v.Table.CancelReview(v.Who, v.Seat, review.RequestID) }() // After an update there is nothing to drop.

	out = arcade.Reviewed{SessionID: in.SessionID, ReviewsPerSession: 1, Performance: review.Performance, Engaged: review.Engaged}
	if patient && !advisor.Decidable(review) {
		out.Status, out.Applied = "waiting", standing(review)
		return out, nil
	}
	if err := a.frame.Routes.Limit("model review "+v.Who, a.reviews); err != nil {
		return out, err
	}
	out.Applied, err = a.model.Review(ctx, advisor.About(release.Manifest), review, func(update arcade.StrategyUpdate) (arcade.Applied, error) {
		// The update is held to the same schema as one that came over the wire.
		text := rawjson.Of(arcade.ReviewAnswer{RequestID: review.RequestID, ControllerID: review.ControllerID, Update: update})
		var answer arcade.ReviewAnswer
		if err := a.parse(text, a.answerSchema, &answer); err != nil {
			return arcade.Applied{}, err
		}
		return v.Table.UpdateStrategy(v.Who, v.Seat, answer)
	})
	out.Status, out.Engaged = out.Applied.Status, true
	return out, asProblem(err)
}

func standing(review arcade.Review) arcade.Applied {
	applied := arcade.Applied{
		SeatID: review.SeatID, Decision: "keep", Strategy: review.Strategy, StrategyEpoch: review.StrategyEpoch, Reason: review.LastReason,
		RequestID: review.RequestID, StateSequence: review.DecisionPoint.StateSequence, MaxDecisionsPerSecond: review.Cadence.MaxDecisionsPerSecond,
		ExecutableStrategy: arcade.Script{ActionWeights: map[string]float64{}, AvoidActions: []string{}, Rules: []arcade.ScriptRule{}},
	}
	if review.ExecutableStrategy != nil {
		applied.ExecutableStrategy, applied.LeaseExpiresAt = *review.ExecutableStrategy, *review.LeaseExpiresAt
	}
	return applied
}

// copilot saves nothing until a draft has passed, and then only on top of the
// revision that it began from.
func (a advice) copilot(ctx context.Context, c *Call, project arcade.Project, in arcade.CopilotRequest) (out arcade.CopilotResult, err error) {
	if in.Publish && (project.OwnerID != c.Actor.ID || permit(c.Actor, arcade.ScopePublish) != nil) {
		return out, arcade.Refuse(403, "AUTHORIZATION_DENIED", "Only the project's owner may publish it, with the scope %s.", arcade.ScopePublish)
	}
	if err := a.ready(); err != nil {
		return out, err
	}
	if err := a.frame.Routes.Limit("model game "+c.Actor.ID, a.games); err != nil {
		return out, err
	}
	draft, err := a.model.Write(ctx, in.Prompt, project.Document, func(doc arcade.Document) (err error) {
		trial := project
		trial.Document, trial.Digest = doc, doc.Digest()
		out.Warnings, err = a.tryDraft(ctx, &trial)
		return err
	})
	if err != nil {
		return out, asProblem(err)
	}
	out.Reply = draft.Reply
	for _, problem := range append(draft.Mended, "") {
		out.Attempts = append(out.Attempts, arcade.CopilotAttempt{Problem: problem})
	}
	if out.Project, err = a.Catalog.Revise(ctx, c.Actor.ID, project.ID, project.Revision, draft.Document); err != nil || !in.Publish {
		return out, err
	}
	release, _, err := a.Catalog.Publish(ctx, c.Actor.ID, project.ID, out.Project.Revision)
	out.Release = &release
	return out, err
}

func (a advice) tryDraft(ctx context.Context, project *arcade.Project) (warnings []string, err error) {
	if _, _, err := script.Page(&project.Document); err != nil {
		if errors.As(err, new(*arcade.Problem)) {
			return nil, err
		}
		return nil, advisor.Flaw("the page: %v", err)
	}
	report, err := a.Catalog.Test(ctx, project, arcade.NewRuntimeTest{Seed: "arcade-test", Steps: 200})
	if err == nil && !report.Deterministic {
		err = advisor.Flaw("two runs from one seed differ")
	}
	return report.Warnings, err
}
