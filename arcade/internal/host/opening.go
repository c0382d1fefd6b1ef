package host

import (
	"context"
	"encoding/json"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/route"
)

type opening struct {
	Observations []arcade.Observation `json:"observations" doc:"One for each seat."`
}

func (s *Server) addOpening() {
	Route(s, Op{Pattern: "GET " + ProjectPath + "/opening", Summary: "What each seat sees as the current revision starts", Scope: arcade.ScopeProjectsRead}, s.opening)
}

func (s *Server) opening(ctx context.Context, c *Call, _ route.None) (opening, error) {
	project, err := s.Catalog.Project(ctx, c.Actor.ID, c.PathValue("id"), catalog.Test)
	if err == nil {
		err = s.LimitHeavyWork(c)
	}
	if err != nil {
		return opening{}, err
	}
	game, release, err := s.Catalog.Draft(ctx, &project)
	if err != nil {
		return opening{}, err
	}
	defer release()
	seen, err := observeOpening(ctx, game)
	if message, ok := rounds.RulesFault(err); ok {
		err = arcade.Refuse(422, "INVALID_REQUEST", "%s", message)
	}
	return opening{seen}, err
}

func observeOpening(ctx context.Context, game *rounds.Game) ([]arcade.Observation, error) {
	configuration := json.RawMessage("{}")
	seats, err := game.Seats("preview", configuration)
	if err != nil {
		return nil, err
	}
	round, err := rounds.Deal(ctx, game, rounds.Setup{MatchID: "mat_preview", Seed: "preview", Configuration: configuration, Roster: rounds.Roster(seats)})
	if err != nil {
		return nil, err
	}
	round.Start(1)
	seen := make([]arcade.Observation, len(seats))
	for seat := 0; seat < len(seen) && err == nil; seat++ {
		seen[seat], err = round.Observe(ctx, seat)
	}
	return seen, err
}
