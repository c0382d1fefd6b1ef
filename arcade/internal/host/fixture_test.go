package host_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A venue is a server on which anyone can be anyone.
type venue struct {
	*somatest.Ladder
	t *testing.T
}

func open(t *testing.T, configure func(*config.File), games ...string) venue {
	ladder := arcadetest.Start(t, somatest.Options{Games: games, Configure: func(c *config.File) {
		if c.Arcade.LocalActors = true; configure != nil {
			configure(c)
		}
	}})
	v := venue{ladder, t}
	for _, slug := range games {
		v.DB.Await(t, slug+" to be listed", func() bool {
			_, err := v.as("").Game(t.Context(), "gam_cartridge_"+slug)
			return err == nil
		})
	}
	return v
}

func (v venue) as(actor string) *client.Arcade {
	if actor != "" {
		actor = "local:" + actor
	}
	return client.NewArcade(v.URL+"/arcade", client.Options{Token: actor})
}

// must stops the test by a panic, whose trace names the call.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refused(t *testing.T, status int, code string) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if problem, ok := errors.AsType[*arcade.Problem](err); !ok || problem.Status != status || problem.Code != code {
			t.Errorf("got %v, want %d %s", err, status, code)
		}
	}
}

func (v venue) rules(gameID string) arcade.MatchRules {
	return arcade.MatchRules{ReleaseID: must(v.as("").Releases(v.t.Context(), gameID))[0].ID}
}

var players = []string{"ann", "bob"}

// start opens a match of Ann's, and seats her and Bob as agents.
func (v venue) start(rules arcade.MatchRules) (match arcade.Match) {
	match = must(v.as("ann").CreateMatch(v.t.Context(), arcade.NewMatch{MatchRules: rules}, ""))
	for _, actor := range players {
		match = must(v.as(actor).Join(v.t.Context(), match.ID, arcade.Claim{ControllerID: actor, ControllerKind: arcade.Agent})).Match
	}
	return match
}

// sit connects a player, and reads up to the first match.transition.
func (v venue) sit(match arcade.Match, seat int) *client.LiveSession {
	session := must(v.as(players[seat]).Connect(v.t.Context(), match.ID, arcade.NewSession{Mode: "control", SeatID: match.Seats[seat].ID, ControllerID: players[seat]}))
	v.t.Cleanup(func() { session.Close() })
	next[arcade.Match](v.t, session, "match.transition")
	return session
}

func next[T any](t *testing.T, session *client.LiveSession, kinds ...string) (payload T) {
	for {
		frame := must(session.Next(t.Context()))
		for _, kind := range kinds {
			if frame.Type == kind {
				must(0, json.Unmarshal(frame.Payload, &payload))
				return payload
			}
		}
	}
}

// submit returns an action's verdict, or the error frame's code as one.
func submit(t *testing.T, session *client.LiveSession, action arcade.Action) arcade.Result {
	must(0, session.Submit(t.Context(), action))
	return next[arcade.Result](t, session, "action.result", "error")
}

// moveOnce plays the first legal action of whoever has one, and reports whether anyone did.
func (v venue) moveOnce(match arcade.Match) bool {
	for seat, actor := range players {
		seen := must(v.as(actor).Observe(v.t.Context(), match.ID, match.Seats[seat].ID))
		if len(seen.LegalActions) > 0 {
			result := must(v.as(actor).Move(v.t.Context(), match.ID, seen.SeatID, arcade.Move{BasedOnStateSequence: seen.StateSequence, Payload: seen.LegalActions[0]}))
			return result.Disposition == arcade.Accepted || result.Code == "RATE_LIMITED"
		}
	}
	return false
}

func (v venue) await(id, what string, done func(arcade.Match) bool) (match arcade.Match) {
	v.t.Helper()
	v.DB.Await(v.t, what, func() bool {
		var err error
		match, err = v.as("ann").Match(v.t.Context(), id)
		return err == nil && done(match)
	})
	return match
}

func (v venue) awaitEnd(id string) arcade.Match {
	v.t.Helper()
	return v.await(id, "the match to end", func(m arcade.Match) bool { return m.Over() })
}

func (v venue) verify(id string, round int) {
	v.t.Helper()
	if verdict := must(v.as("ann").Verify(v.t.Context(), id, round)); !verdict.Valid {
		v.t.Errorf("round %d does not verify: %s", round, verdict.Detail)
	}
}
