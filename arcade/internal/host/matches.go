package host

import (
	"context"

	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/throttle"
)

const (
	// MatchPath and SeatPath are how routes name a match and one of its seats.
	MatchPath = "/v1/matches/{id}"
	SeatPath  = MatchPath + "/seats/{seatId}"
)

// heavyWork is each caller's rate of requests that build, test or verify rules.
var heavyWork = throttle.Rate{PerSecond: 0.5, Burst: 30}

// A Visit is a call to the table of a route under [MatchPath].
type Visit struct {
	*Call
	Table *live.Table
	// Who is the actor's id, and Seat the one in the path.
	Who, Seat string
}

// TableRoute is [Route] for a route under [MatchPath]. It runs on the node that owns the match.
func TableRoute[In, Out any](s *Server, op Op, handle func(context.Context, Visit, In) (Out, error)) {
	Route(s, op, func(ctx context.Context, c *Call, in In) (out Out, err error) {
		table, err := s.Tables.Table(ctx, c.PathValue("id"))
		if err != nil {
			return out, err
		}
		return handle(ctx, Visit{c, table, c.Actor.ID, c.PathValue("seatId")}, in)
	})
}

// seatRoute adds a route that is one method of a table, for a seat's holder.
func seatRoute[In, Out any](s *Server, pattern, summary string, method func(t *live.Table, actor, seatID string, in In) (Out, error)) {
	TableRoute(s, Op{Pattern: pattern, Summary: summary, Scope: arcade.ScopePlay},
		func(_ context.Context, v Visit, in In) (Out, error) { return method(v.Table, v.Who, v.Seat, in) })
}

// matchRoute adds a route that is one method of a table, and takes no body.
func matchRoute[Out any](s *Server, op Op, method func(t *live.Table, actor string) (Out, error)) {
	TableRoute(s, op, func(_ context.Context, v Visit, _ route.None) (Out, error) { return method(v.Table, v.Who) })
}

type matchList struct {
	Matches []arcade.ListedMatch `json:"matches"`
}

func (s *Server) addMatches() {
	const play = arcade.ScopePlay
	Route(s, Op{Pattern: "POST /v1/matches", Summary: "Open a lobby", Scope: play, Status: 201, Header: keyHeader, Stores: true}, s.createMatch)
	Route(s, Op{Pattern: "POST /v1/matchmaking", Summary: "Take a seat in any suitable lobby", Scope: play, Status: 201, Header: keyHeader, Stores: true}, s.matchmake)
	Route(s, Op{Pattern: "GET /v1/matches", Summary: "List unfinished matches: the public ones or, with scope=mine, the caller's", Query: []string{"scope"}}, s.listMatches)

	matchRoute(s, Op{Pattern: "GET " + MatchPath, Summary: "A match"}, (*live.Table).Describe)
	matchRoute(s, Op{Pattern: "GET " + MatchPath + "/details", Summary: "A match's configuration, and why it ended"}, (*live.Table).Details)
	matchRoute(s, Op{Pattern: "DELETE " + MatchPath, Summary: "Cancel a match", Scope: play}, (*live.Table).Cancel)
	matchRoute(s, Op{Pattern: "POST " + MatchPath + "/restart", Summary: "Start or vote for the next round", Scope: play, Stores: true}, (*live.Table).Restart)
	TableRoute(s, Op{Pattern: "GET " + MatchPath + "/state", Summary: "The public view and events", Query: []string{"afterEventSequence"}},
		func(_ context.Context, v Visit, _ route.None) (arcade.Snapshot, error) {
			after, err := Number("afterEventSequence", v.URL.Query().Get("afterEventSequence"))
			if err != nil {
				return arcade.Snapshot{}, err
			}
			return v.Table.State(v.Who, after)
		})
	TableRoute(s, Op{Pattern: "POST " + MatchPath + "/join", Summary: "Take the first open seat", Scope: play},
		func(_ context.Context, v Visit, claim arcade.Claim) (arcade.Seated, error) {
			return v.Table.Join(v.Who, claim)
		})
	TableRoute(s, Op{Pattern: "POST " + MatchPath + "/sessions", Summary: "Get a ticket to the WebSocket", Status: 201}, s.openSession)

	seatRoute(s, "POST "+SeatPath+"/claim", "Take a seat", (*live.Table).Claim)
	seatRoute(s, "POST "+SeatPath+"/release", "Give up a seat", (*live.Table).Release)
	seatRoute(s, "POST "+SeatPath+"/controller", "Hand a seat to another controller", (*live.Table).HandOff)
	seatRoute(s, "POST "+SeatPath+"/actions", "Make a move without a session", (*live.Table).Move)
	seatRoute(s, "GET "+SeatPath+"/observation", "What a seat knows", func(t *live.Table, actor, seatID string, _ route.None) (arcade.Observation, error) {
		return t.Observe(actor, seatID)
	})
	TableRoute(s, Op{Pattern: "POST " + SeatPath + "/bot", Summary: "Give a seat to a baseline or a ladder entry", Scope: play},
		func(ctx context.Context, v Visit, bot arcade.Bot) (arcade.Match, error) {
			return v.Table.SeatBot(ctx, v.Who, v.Seat, bot)
		})

	TableRoute(s, Op{Pattern: "GET " + MatchPath + "/replay", Summary: "The current round's replay, once it has ended"}, replay)
	TableRoute(s, Op{Pattern: "GET " + MatchPath + "/rounds/{n}/replay", Summary: "A round's replay, once it has ended"}, replay)
	TableRoute(s, Op{Pattern: "GET " + MatchPath + "/rounds/{n}/verification", Summary: "Play a round again and compare its hashes"}, s.verify)
}

func (s *Server) createMatch(ctx context.Context, c *Call, request arcade.NewMatch) (arcade.Match, error) {
	table, err := s.Tables.Requested(ctx, c.Actor.ID, c.key)
	if table == nil && err == nil {
		if err = s.Catalog.CheckPublished(ctx, request.ReleaseID); err == nil {
			table, err = s.Tables.Create(ctx, c.Actor.ID, c.key, request)
		}
	}
	if err != nil {
		return arcade.Match{}, err
	}
	return table.Describe(c.Actor.ID)
}

func (s *Server) matchmake(ctx context.Context, c *Call, request arcade.Matchmaking) (arcade.Seated, error) {
	if err := s.Catalog.CheckPublished(ctx, request.ReleaseID); err != nil {
		return arcade.Seated{}, err
	}
	return s.Tables.Matchmake(ctx, c.Actor.ID, c.key, request, forwarded(c.Request))
}

func (s *Server) listMatches(ctx context.Context, c *Call, _ route.None) (matchList, error) {
	actor := ""
	if c.URL.Query().Get("scope") == "mine" {
		if actor = c.Actor.ID; actor == "" {
			return matchList{}, errUnauthenticated("Sign in to list your own matches.")
		}
	}
	matches, err := s.Tables.List(ctx, actor)
	return matchList{matches}, err
}

func (s *Server) openSession(_ context.Context, v Visit, request arcade.NewSession) (arcade.Ticket, error) {
	if request.Mode == "control" {
		if err := permit(v.Actor, arcade.ScopePlay); err != nil {
			return arcade.Ticket{}, err
		}
	}
	ticket, err := v.Table.Ticket(v.Who, credentialOf(v.Context()), request)
	ticket.RealtimeURL = socketURL(v.baseURL())
	return ticket, err
}

func replay(ctx context.Context, v Visit, _ route.None) (arcade.Replay, error) {
	round, err := Number("n", v.PathValue("n"))
	if err != nil || round == 0 && v.PathValue("n") != "" {
		return arcade.Replay{}, arcade.Refuse(404, "NOT_FOUND", "Rounds are numbered from 1.")
	}
	return v.Table.Replay(ctx, v.Who, round)
}

// LimitHeavyWork charges the caller for a request that runs a game's rules at length.
func (s *Server) LimitHeavyWork(c *Call) error {
	who := c.Actor.ID
	if who == "" {
		who = auth.From(c.Context()).Network()
	}
	return s.frame.Routes.Limit("arcade "+who, heavyWork)
}

func (s *Server) verify(ctx context.Context, v Visit, _ route.None) (arcade.Verification, error) {
	if err := s.LimitHeavyWork(v.Call); err != nil {
		return arcade.Verification{}, err
	}
	record, err := replay(ctx, v, route.None{})
	if err != nil {
		return arcade.Verification{}, err
	}
	game, release, err := s.Catalog.Open(ctx, record.ReleaseID)
	if err != nil {
		return arcade.Verification{}, err
	}
	defer release()
	if err := s.verifying.Acquire(ctx, 1); err != nil {
		return arcade.Verification{}, err
	}
	defer s.verifying.Release(1)
	return rounds.Verify(ctx, game, record)
}

type cancellation struct {
	Cancelled bool `json:"cancelled"`
}

func (s *Server) addStrategies() {
	const play = arcade.ScopePlay
	TableRoute(s, Op{Pattern: "POST " + SeatPath + "/strategy/requests", Summary: "Open a review of a seat's script", Scope: play},
		func(ctx context.Context, v Visit, request arcade.ReviewRequest) (arcade.Review, error) {
			return v.Table.OpenReview(ctx, v.Who, v.Seat, request)
		})
	TableRoute(s, Op{Pattern: "DELETE " + SeatPath + "/strategy/requests/{requestId}", Summary: "Drop a review", Scope: play},
		func(_ context.Context, v Visit, _ route.None) (cancellation, error) {
			return cancellation{true}, v.Table.CancelReview(v.Who, v.Seat, v.PathValue("requestId"))
		})
	seatRoute(s, "PUT "+SeatPath+"/strategy", "Keep or replace a seat's script", (*live.Table).UpdateStrategy)
	seatRoute(s, "POST "+SeatPath+"/strategy/notes", "Coach a seat's agent at its next review", func(t *live.Table, actor, seatID string, note arcade.Note) (arcade.Note, error) {
		return note, t.Coach(actor, seatID, note)
	})
}
