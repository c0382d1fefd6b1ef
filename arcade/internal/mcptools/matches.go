package mcptools

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
)

type matchID struct {
	MatchID string `json:"matchId"`
}

type seatID struct {
	matchID
	SeatID string `json:"seatId"`
}

func (t toolbox) addMatches() {
	add(t, tool{name: "arcade.search_games", key: "games", does: "List the games whose title, summary or tags hold the query."}, searchGames)
	add(t, tool{name: "arcade.get_game", key: "game", does: "Read a game's manifest and releases."},
		func(ctx context.Context, c caller, in struct {
			GameID string `json:"gameId"`
		}) (object, error) {
			manifest, err := c.arcade.Game(ctx, in.GameID)
			if err != nil {
				return nil, err
			}
			releases, err := c.arcade.Releases(ctx, in.GameID)
			return object{"manifest": manifest, "releases": releases}, err
		})
	add(t, tool{name: "arcade.list_matches", key: "matches", does: "List unfinished matches: the public ones, or your own."},
		func(ctx context.Context, c caller, in struct {
			Mine bool `json:"mine,omitempty"`
		}) ([]arcade.ListedMatch, error) {
			return c.arcade.Matches(ctx, in.Mine)
		})
	add(t, tool{"arcade.create_match", "match", "Open a match of a release. It starts when its seats are filled.", true}, createMatch)
	add(t, tool{"arcade.join_match", "session", "Claim a seat and get a ticket to the match's socket, or get a spectator's.", true}, joinMatch)
	add(t, tool{"arcade.seat_bot", "match", "Give a seat of your match to a baseline, or to a public entry of the ladder.", true},
		func(ctx context.Context, c caller, in struct {
			seatID
			Baseline string `json:"baseline,omitempty" jsonschema:"one that the game ships; every game has random"`
			Entry    string `json:"entry,omitempty" jsonschema:"a version's id"`
		}) (arcade.Match, error) {
			return c.arcade.SeatBot(ctx, in.MatchID, in.SeatID, arcade.Bot{Baseline: in.Baseline, Entry: in.Entry})
		})
	add(t, tool{name: "arcade.get_match", key: "match", does: "Read a match's status, seats and result."},
		func(ctx context.Context, c caller, in matchID) (arcade.Match, error) {
			return c.arcade.Match(ctx, in.MatchID)
		})
	add(t, tool{name: "arcade.get_replay", key: "replay", does: "Read the replay of a match's present round."},
		func(ctx context.Context, c caller, in matchID) (arcade.Replay, error) {
			return c.arcade.Replay(ctx, in.MatchID, 0)
		})
	t.addPlay()
}

func (t toolbox) addPlay() {
	add(t, tool{name: "arcade.observe", key: "observation", does: "Read what your seat sees, with its legal actions."},
		func(ctx context.Context, c caller, in seatID) (arcade.Observation, error) {
			return c.arcade.Observe(ctx, in.MatchID, in.SeatID)
		})
	add(t, tool{"arcade.make_move", "result", "Make one move in a game of turns.", true},
		func(ctx context.Context, c caller, in struct {
			seatID
			StateSequence int `json:"stateSequence" jsonschema:"that of the observation which the move answers"`
			Action        any `json:"action" jsonschema:"one of that observation's legalActions, whole"`
		}) (arcade.Result, error) {
			return c.arcade.Move(ctx, in.MatchID, in.SeatID, arcade.Move{BasedOnStateSequence: in.StateSequence, Payload: rawjson.Of(in.Action)})
		})
	add(t, tool{"arcade.open_strategy_review", "review", "Read your agent seat's state, legal actions, script and its performance. Answer with arcade.update_strategy.", true},
		func(ctx context.Context, c caller, in struct {
			seatID
			Wait bool `json:"waitForDecisionPoint,omitempty" jsonschema:"in a game of turns, wait up to 20 seconds for yours, and hold the move"`
		}) (arcade.Review, error) {
			return c.arcade.OpenReview(ctx, in.MatchID, in.SeatID, arcade.ReviewRequest{WaitForDecisionPoint: in.Wait})
		})
	add(t, tool{"arcade.update_strategy", "strategy", "Keep or replace your seat's script, which then plays for up to a minute.", true},
		func(ctx context.Context, c caller, in struct {
			seatID
			RequestID    string `json:"requestId" jsonschema:"from the review"`
			ControllerID string `json:"controllerId" jsonschema:"from the review"`
			Update       object `json:"update" jsonschema:"{decision: keep, reason}, or {decision: replace, strategy, reason, executableStrategy: {actionWeights: {id: weight}, avoidActions: [id], rules: [{when: [{path, op, value}], actionId, weight}]}}"`
		}) (arcade.Applied, error) {
			answer := arcade.ReviewAnswer{RequestID: in.RequestID, ControllerID: in.ControllerID}
			if err := userfile.StrictJSON("update", rawjson.Of(in.Update), &answer.Update); err != nil {
				return arcade.Applied{}, err
			}
			return c.arcade.UpdateStrategy(ctx, in.MatchID, in.SeatID, answer)
		})
}

func searchGames(ctx context.Context, c caller, in struct {
	Query string `json:"query,omitempty"`
}) ([]arcade.Manifest, error) {
	games, err := c.arcade.Games(ctx)
	return slices.DeleteFunc(games, func(game arcade.Manifest) bool { return !game.Mentions(in.Query) }), err
}

func createMatch(ctx context.Context, c caller, in struct {
	ReleaseID      string `json:"releaseId"`
	Seed           string `json:"seed,omitempty"`
	Configuration  object `json:"configuration,omitempty"`
	Visibility     string `json:"visibility,omitempty" jsonschema:"public, unlisted or private"`
	IdempotencyKey string `json:"idempotencyKey,omitempty" jsonschema:"8 to 200 characters; makes a retry safe"`
}) (arcade.Match, error) {
	rules := arcade.MatchRules{ReleaseID: in.ReleaseID, Seed: in.Seed}
	if in.Configuration != nil {
		rules.Configuration = rawjson.Of(in.Configuration)
	}
	return c.arcade.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules, Visibility: in.Visibility}, in.IdempotencyKey)
}

type session struct {
	arcade.Ticket
	SeatID       string `json:"seatId,omitempty"`
	ControllerID string `json:"controllerId,omitempty"`
}

func joinMatch(ctx context.Context, c caller, in struct {
	matchID
	Mode           string `json:"mode" jsonschema:"control or spectate"`
	SeatID         string `json:"seatId,omitempty" jsonschema:"default: the first open seat"`
	ControllerID   string `json:"controllerId,omitempty"`
	ControllerKind string `json:"controllerKind,omitempty" jsonschema:"agent, the default, or human; only an agent's seat takes a strategy"`
}) (s session, err error) {
	claim := arcade.Claim{ControllerID: cmp.Or(in.ControllerID, "mcp"), ControllerKind: cmp.Or(in.ControllerKind, "agent")}
	switch {
	case in.Mode == "spectate":
	case in.Mode != "control":
		return s, errors.New(`mode must be "control" or "spectate"`)
	case in.SeatID == "":
		var seated arcade.Seated
		seated, err = c.arcade.Join(ctx, in.MatchID, claim)
		s.SeatID, s.ControllerID = seated.SeatID, claim.ControllerID
	default:
		_, err = c.arcade.Claim(ctx, in.MatchID, in.SeatID, claim)
		s.SeatID, s.ControllerID = in.SeatID, claim.ControllerID
	}
	if err == nil {
		s.Ticket, err = c.arcade.Ticket(ctx, in.MatchID, arcade.NewSession{Mode: in.Mode, SeatID: s.SeatID, ControllerID: s.ControllerID})
	}
	return s, err
}
