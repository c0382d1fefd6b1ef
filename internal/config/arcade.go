package config

import (
	"errors"
	"fmt"
	"net/url"
)

// Arcade is the [arcade] table: live play.
type Arcade struct {
	// AdvertiseURL is where other servers on the same database reach this one.
	// Default: the address that it listens on, with the machine's name for 0.0.0.0.
	AdvertiseURL string `toml:"advertise_url"`
	// MaxMatches bounds the unfinished matches that this server starts, and
	// MaxRealtimeMatches those of them with a clock. Defaults 2,000 and 64.
	MaxMatches         int `toml:"max_matches"`
	MaxRealtimeMatches int `toml:"max_realtime_matches"`
	// MaxMatchesPerOwner bounds one account's unfinished matches. Default 16.
	MaxMatchesPerOwner int `toml:"max_matches_per_owner"`
	// LeaseMS is how long a silent server keeps its matches. Shorter recovers
	// sooner, and mistakes a pause for a death more often. Default 5,000, at least 500.
	LeaseMS int `toml:"lease_ms"`
	// LocalActors lets anyone be anyone, with the token local:<name>. For development only.
	LocalActors bool `toml:"local_actors"`
	// JWTIssuer's tokens are accepted if they are meant for JWTAudience. Its keys
	// are at JWKSURL or, by default, where its OpenID discovery says.
	JWTIssuer   string `toml:"jwt_issuer"`
	JWTAudience string `toml:"jwt_audience"`
	JWKSURL     string `toml:"jwks_url"`
}

// Check reports a setting that is out of range.
func (a Arcade) Check() error {
	if min(a.MaxMatches, a.MaxRealtimeMatches, a.MaxMatchesPerOwner, a.LeaseMS) < 0 || a.LeaseMS > 0 && a.LeaseMS < 500 {
		return errors.New("arcade: limits must be positive, and lease_ms at least 500")
	}
	if u, err := url.Parse(a.AdvertiseURL); a.AdvertiseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("arcade.advertise_url: %q should look like http://10.0.0.7:8080", a.AdvertiseURL)
	}
	return nil
}

// Model is the [model] table: a language model at an
// OpenAI-compatible endpoint, for the review, coach and copilot routes.
type Model struct {
	// URL, Name and Key default to $RUNG_MODEL_URL, $RUNG_MODEL and $RUNG_MODEL_KEY.
	URL  string `toml:"url"`
	Name string `toml:"name"`
	Key  string `toml:"key"`
	// MaxCalls and MaxTokens bound one review or game, with its repairs and
	// retries. Defaults 4 and 100,000.
	MaxCalls  int `toml:"max_calls"`
	MaxTokens int `toml:"max_tokens"`
	// TimeoutSeconds bounds one call. Default 20 for a review and 140 for a game.
	TimeoutSeconds float64 `toml:"timeout_seconds"`
	// ReviewsPerHour and GamesPerHour ration each user, on each server. Defaults 600 and 20.
	ReviewsPerHour int `toml:"reviews_per_hour"`
	GamesPerHour   int `toml:"games_per_hour"`
}
