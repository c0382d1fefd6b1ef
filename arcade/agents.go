package arcade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/rung-ladder/rung/arcade/internal/advisor"
	"github.com/rung-ladder/rung/arcade/internal/host"
	"github.com/rung-ladder/rung/arcade/internal/mcptools"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma"
	"github.com/rung-ladder/rung/soma/client"
)

const mcpPath = "/mcp"

func addAgents(frame soma.Frame, server *host.Server, m config.Model) error {
	if m.ReviewsPerHour < 0 || m.GamesPerHour < 0 {
		return errors.New("model: reviews_per_hour and games_per_hour must be positive")
	}
	model, err := advisor.New(m)
	if err != nil && !errors.Is(err, advisor.ErrNoEndpoint) {
		return fmt.Errorf("model: %w", err)
	}
	server.AddAdvice(model, cmp.Or(m.ReviewsPerHour, 600), cmp.Or(m.GamesPerHour, 20))

	server.MCP = mcpPath
	tools := mcptools.New(mcptools.Config{Connect: frame.Connect})
	for _, method := range []string{http.MethodPost, http.MethodGet} {
		frame.Routes.Handle(method+" "+mcpPath, mcptools.MaxRequestBytes, mcptools.Handler(tools, true))
	}
	return nil
}

// An Agent is a language model that plays seats from this machine.
type Agent struct {
	model      *advisor.Advisor
	maxReviews int
	told       func(arcade.Applied, error)
}

// NewAgent returns an agent that puts at most maxReviews questions to the model in
// a match. Told hears of each new strategy, or of why a review gave none.
func NewAgent(model config.Model, maxReviews int, told func(arcade.Applied, error)) (*Agent, error) {
	asked, err := advisor.New(model)
	if err != nil {
		return nil, err
	}
	return &Agent{asked, maxReviews, told}, nil
}

// Play writes and reviews the strategy of a seat that host's user has claimed as
// an agent. It returns the match once that is over.
func (a *Agent) Play(ctx context.Context, host *client.Arcade, matchID, seatID string) (arcade.Match, error) {
	return a.model.Play(ctx, advisor.Seat{Host: host, MatchID: matchID, SeatID: seatID, MaxReviews: a.maxReviews, Told: a.told})
}
