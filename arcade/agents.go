package arcade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rung-ladder/rung/arcade/internal/advisor"
	"github.com/rung-ladder/rung/arcade/internal/host"
	"github.com/rung-ladder/rung/arcade/internal/mcptools"
	"github.com/rung-ladder/rung/arcade/internal/skill"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/soma"
	"github.com/rung-ladder/rung/soma/client"
)

func addAgents(frame soma.Frame, server *host.Server, m config.Model) error {
	if m.ReviewsPerHour < 0 || m.GamesPerHour < 0 {
		return errors.New("model: reviews_per_hour and games_per_hour must be positive")
	}
	model, err := advisor.New(m)
	if err != nil && !errors.Is(err, advisor.ErrNoEndpoint) {
		return fmt.Errorf("model: %w", err)
	}
	server.AddAdvice(model, cmp.Or(m.ReviewsPerHour, 600), cmp.Or(m.GamesPerHour, 20))

	tools := mcptools.New(mcptools.Config{Connect: frame.Connect})
	for _, method := range []string{http.MethodPost, http.MethodGet} {
		frame.Routes.Handle(method+" "+host.MCPPath, mcptools.MaxRequestBytes, mcptools.Handler(tools, true))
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

// Skill returns SKILL.md, which teaches a language model to play and to write games.
func Skill() string { return skill.Text }

// Entries is what the machine that serves MCP tools can do with an entry.
type Entries interface {
	// Read packs the entry at a path on this machine.
	Read(ctx context.Context, path string) (entry.Entry, error)
	// Check gives admission's verdict in a season of server, as a value to encode in JSON, without entering it.
	Check(ctx context.Context, server *client.Client, season client.SeasonID, files entry.Entry) (any, error)
}

// ServeMCP offers a server to a language model until ctx ends, on listener or, if
// that is nil, on standard input and output. Connect returns the client of one
// call. Over HTTP it is given the request's bearer token, which may be empty, and no path is read.
func ServeMCP(ctx context.Context, listener net.Listener, version string, connect func(token string) *client.Client, entries Entries) error {
	tools := mcptools.Config{Version: version, Connect: connect, Check: entries.Check}
	if listener == nil {
		tools.Read = entries.Read
		if err := mcptools.New(tools).Run(ctx, &mcp.StdioTransport{}); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	}
	tools.Check = func(ctx context.Context, server *client.Client, season client.SeasonID, files entry.Entry) (any, error) {
		if _, err := server.Me(ctx); err != nil { // This machine works only for those whom the server knows.
			return nil, err
		}
		return entries.Check(ctx, server, season, files)
	}
	handler := mcptools.Handler(mcptools.New(tools), false)
	return route.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := route.Bound(w, r, mcptools.MaxRequestBytes); err != nil {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		}
		handler.ServeHTTP(w, r)
	}), slog.Default())
}
