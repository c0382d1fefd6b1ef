package soma

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/rung-ladder/rung/internal/advisor"
	"github.com/rung-ladder/rung/internal/mcptools"
	"github.com/rung-ladder/rung/soma/client"
)

// ModelSettings are the [model] table of rung.toml: a language model at an
// OpenAI-compatible endpoint, for the review, coach and copilot routes. Zero
// means the default.
type ModelSettings struct {
	// URL, Name and Key default to $RUNG_MODEL_URL, $RUNG_MODEL and $RUNG_MODEL_KEY.
	URL  string `toml:"url"`
	Name string `toml:"name"`
	Key  string `toml:"key"`
	// MaxCalls and MaxTokens bound one review or game, with its repairs and
	// retries. Defaults 4 and 100,000.
	MaxCalls  int `toml:"max_calls"`
	MaxTokens int `toml:"max_tokens"`
	// TimeoutSeconds bounds one call. Default 20 for a review and 140 for a game.
	TimeoutSeconds int `toml:"timeout_seconds"`
	// ReviewsPerHour and GamesPerHour ration each user, on each server. Defaults 600 and 20.
	ReviewsPerHour int `toml:"reviews_per_hour"`
	GamesPerHour   int `toml:"games_per_hour"`
}

const mcpPath = "/mcp"

func (s *Server) addAgents(m ModelSettings) error {
	if m.ReviewsPerHour < 0 || m.GamesPerHour < 0 {
		return errors.New("model: reviews_per_hour and games_per_hour must be positive")
	}
	model, err := advisor.New(advisor.Config{
		URL: m.URL, Name: m.Name, Key: m.Key, MaxCalls: m.MaxCalls, MaxTokens: m.MaxTokens, Timeout: time.Duration(m.TimeoutSeconds) * time.Second,
	})
	if err != nil && !errors.Is(err, advisor.ErrNoEndpoint) {
		return fmt.Errorf("model: %w", err)
	}
	s.arcade.AddAdvice(model, cmp.Or(m.ReviewsPerHour, 600), cmp.Or(m.GamesPerHour, 20))

	s.arcade.MCP = mcpPath
	tools := mcptools.New(mcptools.Config{Connect: func(token string) (*client.Client, *client.Arcade) {
		c := s.api.ClientWithToken(token)
		return c, c.Arcade()
	}})
	for _, method := range []string{http.MethodPost, http.MethodGet} {
		s.api.HandleUpload(method+" "+mcpPath, mcptools.MaxRequestBytes, mcptools.Handler(tools, true))
	}
	return nil
}
