package client

import (
	"context"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

func seatPath(matchID, seatID, rest string) string {
	return path("/matches/%s/seats/%s", matchID, seatID) + rest
}

// CreateMatch opens a lobby. The key may be empty.
func (a *Arcade) CreateMatch(ctx context.Context, match arcade.NewMatch, idempotencyKey string) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "POST", "/v1/matches", match, once(idempotencyKey)...)
}

// Matchmake takes a seat in any suitable lobby. The key may be empty.
func (a *Arcade) Matchmake(ctx context.Context, request arcade.Matchmaking, idempotencyKey string) (arcade.Seated, error) {
	return ask[arcade.Seated](ctx, a, "POST", "/v1/matchmaking", request, once(idempotencyKey)...)
}

// Matches lists unfinished matches: the public ones, or the caller's own.
func (a *Arcade) Matches(ctx context.Context, mine bool) ([]arcade.ListedMatch, error) {
	if mine {
		return list[arcade.ListedMatch](ctx, a, "/v1/matches?scope=mine", "matches")
	}
	return list[arcade.ListedMatch](ctx, a, "/v1/matches", "matches")
}

// Match returns a match.
func (a *Arcade) Match(ctx context.Context, id string) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "GET", path("/matches/%s", id), nil)
}

// MatchDetails returns a match's configuration, and why it ended.
func (a *Arcade) MatchDetails(ctx context.Context, id string) (arcade.MatchDetails, error) {
	return ask[arcade.MatchDetails](ctx, a, "GET", path("/matches/%s/details", id), nil)
}

// State returns the public view, and the public events after a sequence.
func (a *Arcade) State(ctx context.Context, id string, afterEvent int) (arcade.Snapshot, error) {
	return ask[arcade.Snapshot](ctx, a, "GET", path("/matches/%s/state?afterEventSequence=%v", id, afterEvent), nil)
}

// CancelMatch ends a match of the caller's.
func (a *Arcade) CancelMatch(ctx context.Context, id string) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "DELETE", path("/matches/%s", id), nil)
}

// Restart starts, or votes for, the next round of a series.
func (a *Arcade) Restart(ctx context.Context, id string) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "POST", path("/matches/%s/restart", id), struct{}{})
}

// Join takes the first open seat.
func (a *Arcade) Join(ctx context.Context, id string, claim arcade.Claim) (arcade.Seated, error) {
	return ask[arcade.Seated](ctx, a, "POST", path("/matches/%s/join", id), claim)
}

// Claim takes a seat.
func (a *Arcade) Claim(ctx context.Context, matchID, seatID string, claim arcade.Claim) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "POST", seatPath(matchID, seatID, "/claim"), claim)
}

// ReleaseSeat gives up a seat.
func (a *Arcade) ReleaseSeat(ctx context.Context, matchID, seatID, controllerID string) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "POST", seatPath(matchID, seatID, "/release"), arcade.SeatRelease{ExpectedControllerID: controllerID})
}

// HandOff passes a seat from one of the caller's controllers to another.
func (a *Arcade) HandOff(ctx context.Context, matchID, seatID, from string, to arcade.Claim) (arcade.Match, error) {
	handoff := arcade.Handoff{SeatRelease: arcade.SeatRelease{ExpectedControllerID: from}, Claim: to}
	return ask[arcade.Match](ctx, a, "POST", seatPath(matchID, seatID, "/controller"), handoff)
}

// SeatBot gives a seat to a baseline or a ladder entry.
func (a *Arcade) SeatBot(ctx context.Context, matchID, seatID string, bot arcade.Bot) (arcade.Match, error) {
	return ask[arcade.Match](ctx, a, "POST", seatPath(matchID, seatID, "/bot"), bot)
}

// Observe returns what one of the caller's seats knows.
func (a *Arcade) Observe(ctx context.Context, matchID, seatID string) (arcade.Observation, error) {
	return ask[arcade.Observation](ctx, a, "GET", seatPath(matchID, seatID, "/observation"), nil)
}

// Move plays an action without a session.
func (a *Arcade) Move(ctx context.Context, matchID, seatID string, move arcade.Move) (arcade.Result, error) {
	return ask[arcade.Result](ctx, a, "POST", seatPath(matchID, seatID, "/actions"), move)
}

// Ticket asks for a session, which [Arcade.Connect] opens.
func (a *Arcade) Ticket(ctx context.Context, matchID string, session arcade.NewSession) (arcade.Ticket, error) {
	return ask[arcade.Ticket](ctx, a, "POST", path("/matches/%s/sessions", matchID), session)
}

// Replay returns a round that has ended, counting from 1. Round 0 is the current one.
func (a *Arcade) Replay(ctx context.Context, id string, round int) (arcade.Replay, error) {
	if round == 0 {
		return ask[arcade.Replay](ctx, a, "GET", path("/matches/%s/replay", id), nil)
	}
	return ask[arcade.Replay](ctx, a, "GET", path("/matches/%s/rounds/%v/replay", id, round), nil)
}

// Verify has the host play a round again, counting from 1.
func (a *Arcade) Verify(ctx context.Context, id string, round int) (arcade.Verification, error) {
	return ask[arcade.Verification](ctx, a, "GET", path("/matches/%s/rounds/%v/verification", id, round), nil)
}

// OpenReview starts a review of an agent seat's script.
func (a *Arcade) OpenReview(ctx context.Context, matchID, seatID string, request arcade.ReviewRequest) (arcade.Review, error) {
	return ask[arcade.Review](ctx, a, "POST", seatPath(matchID, seatID, "/strategy/requests"), request)
}

// UpdateStrategy closes a review by keeping or replacing the script.
func (a *Arcade) UpdateStrategy(ctx context.Context, matchID, seatID string, answer arcade.ReviewAnswer) (arcade.Applied, error) {
	return ask[arcade.Applied](ctx, a, "PUT", seatPath(matchID, seatID, "/strategy"), answer)
}

// CancelReview drops a review.
func (a *Arcade) CancelReview(ctx context.Context, matchID, seatID, requestID string) error {
	return a.Do(ctx, "DELETE", path("/matches/%s/seats/%s/strategy/requests/%s", matchID, seatID, requestID), nil, new(any))
}

// LeaveNote coaches a seat's agent: its reviews show the note until its next update.
func (a *Arcade) LeaveNote(ctx context.Context, matchID, seatID, note string) error {
	return a.Do(ctx, "POST", seatPath(matchID, seatID, "/strategy/notes"), arcade.Note{Note: note}, new(any))
}
