package arcade

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/rung-ladder/rung/arcade/advisor"
	"github.com/rung-ladder/rung/arcade/internal/host"
	"github.com/rung-ladder/rung/arcade/mcptools"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/web"
)

const mcpPath = "/mcp"

func addAgents(api *web.API, server *host.Server, m config.Model) error {
	if m.ReviewsPerHour < 0 || m.GamesPerHour < 0 {
		return errors.New("model: reviews_per_hour and games_per_hour must be positive")
	}
	model, err := advisor.New(advisor.Config{
		URL: m.URL, Name: m.Name, Key: m.Key, MaxCalls: m.MaxCalls, MaxTokens: m.MaxTokens, Timeout: time.Duration(m.TimeoutSeconds) * time.Second,
	})
	if err != nil && !errors.Is(err, advisor.ErrNoEndpoint) {
		return fmt.Errorf("model: %w", err)
	}
	server.AddAdvice(model, cmp.Or(m.ReviewsPerHour, 600), cmp.Or(m.GamesPerHour, 20))

	server.MCP = mcpPath
	tools := mcptools.New(mcptools.Config{Connect: func(token string) (*client.Client, *client.Arcade) {
		c := api.ClientWithToken(token)
		return c, c.Arcade()
	}})
	for _, method := range []string{http.MethodPost, http.MethodGet} {
		api.HandleUpload(method+" "+mcpPath, mcptools.MaxRequestBytes, mcptools.Handler(tools, true))
	}
	return nil
}
