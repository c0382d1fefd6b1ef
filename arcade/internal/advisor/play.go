package advisor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	// maxFailures is how many reviews in a row may get no usable answer.
	maxFailures = 3
	// idlePoll paces a match that has not started, or is between rounds.
	idlePoll = 500 * time.Millisecond
)

// A Seat is an agent's place in a live match.
type Seat struct {
	Host            *client.Arcade
	MatchID, SeatID string
	// MaxReviews bounds the questions put to the model.
	MaxReviews int
	// Told hears of each update, or of why a review gave none.
	Told func(arcade.Applied, error)
}

// Play reviews a seat until its match is over, and returns the match. A review
// that the model fails is dropped and not answered for it, so a script never
// outlives its model by more than the host's lease.
func (a *Advisor) Play(ctx context.Context, seat Seat) (match arcade.Match, err error) {
	var about string
	for reviews, failures := 0, 0; ; {
		if match, err = seat.Host.Match(ctx, seat.MatchID); err != nil || match.Over() {
			return match, err
		}
		if about == "" {
			release, err := seat.Host.Manifest(ctx, match.ReleaseID)
			if err != nil {
				return match, err
			}
			about = About(release.Manifest)
		}
		if match.Status != arcade.Running {
			wait.Sleep(ctx, idlePoll)
			continue
		}
		if reviews == seat.MaxReviews {
			return match, fmt.Errorf("the match goes on after %d reviews, the most allowed", reviews)
		}
		applied, asked, err := a.reviewOnce(ctx, seat, about)
		if asked {
			reviews++
			seat.Told(applied, err)
		}
		problem, refused := errors.AsType[*arcade.Problem](err)
		switch {
		case err == nil:
			failures = 0
			wait.Sleep(ctx, time.Duration(applied.NextReviewInMS)*time.Millisecond)
		case refused && problem.Status == http.StatusConflict: // The round ended, or another review took over.
			wait.Sleep(ctx, idlePoll)
		case errors.Is(err, ErrNoAnswer) && failures+1 < maxFailures:
			failures++
		default:
			return match, err
		}
	}
}

func (a *Advisor) reviewOnce(ctx context.Context, seat Seat, about string) (applied arcade.Applied, asked bool, err error) {
	review, err := seat.Host.OpenReview(ctx, seat.MatchID, seat.SeatID, arcade.ReviewRequest{WaitForDecisionPoint: true})
	if err != nil || !Decidable(review) {
		return applied, false, err
	}
	applied, err = a.Review(ctx, about, review, func(update arcade.StrategyUpdate) (arcade.Applied, error) {
		return seat.Host.UpdateStrategy(ctx, seat.MatchID, seat.SeatID, arcade.ReviewAnswer{RequestID: review.RequestID, ControllerID: review.ControllerID, Update: update})
	})
	if errors.Is(err, ErrNoAnswer) {
		err = errors.Join(err, seat.Host.CancelReview(ctx, seat.MatchID, seat.SeatID, review.RequestID))
	}
	return applied, true, err
}

// Decidable reports whether a review is worth a model's time.
func Decidable(review arcade.Review) bool {
	return review.Status == arcade.Running && (review.DecisionPoint.Ready || arcade.Ticks(review.Mode))
}

// About is what a model is told of a game.
func About(game arcade.Manifest) string { return game.Metadata.Title + ": " + game.Metadata.Summary }
