// Package config is the operator's rung.toml, a type for each table. A setting
// that is left at zero takes its default.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"strings"

	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/userfile"
)

const maxFileBytes = 1 << 20

// A File is a whole rung.toml. One file serves up, serve and worker.
type File struct {
	// Listen is the address of the site and the API.
	Listen string `toml:"listen"`
	// DB is the URL of a Postgres server. Without one Rung runs its own.
	DB string `toml:"db"`
	// MemoryBytes is the budget that matches, checks and live bots share in this
	// process. Default half of the machine's or the container's memory, at least 256 MiB.
	MemoryBytes int64 `toml:"memory_bytes"`
	Server
	Arcade   Arcade          `toml:"arcade"`
	Model    Model           `toml:"model"`
	Worker   Worker          `toml:"worker"`
	Sandbox  Sandbox         `toml:"sandbox"`
	Postgres postgres.Config `toml:"postgres"`
}

// Read reads a rung.toml, and refuses keys that it does not know.
func Read(name string) (config File, err error) {
	data, err := userfile.Read(name, maxFileBytes)
	if err != nil {
		return config, err
	}
	return config, userfile.TOML(name, data, &config)
}

// Worker is the [worker] table.
type Worker struct {
	// Name stands for the machine: a match is checked by a worker of another
	// name, and sidelining goes by name. Default the host's name.
	Name string `toml:"name"`

	// Slots is how many cores matches may keep busy. Long matches share them.
	// Default the number of cores, at most 1,000.
	Slots int `toml:"slots"`

	// LeaseSeconds is how long a silent worker keeps its match. Shorter recovers
	// sooner and costs more renewals. Default 15, from 1 to 3,600.
	LeaseSeconds int `toml:"lease_seconds"`

	// DrainSeconds is how long matches may go on once the worker is told to stop.
	// Those still running are then handed back, at no cost to anyone. Default 25.
	DrainSeconds int `toml:"drain_seconds"`

	// EntryCacheBytes bounds the files of the entries that stay compiled.
	// Default 64 MiB.
	EntryCacheBytes int `toml:"entry_cache_bytes"`

	// Runtimes says when it compiles the runtime of a kind of script that a running season admits:
	// [RuntimesAhead] or, if empty, [RuntimesOnDemand]. The commands default to the first.
	Runtimes string `toml:"runtimes"`
}

const (
	// RuntimesAhead is once the ladder has rated its first match, so that the first script need not wait.
	RuntimesAhead = "ahead"
	// RuntimesOnDemand is once a script is entered, so that a ladder with none spends nothing.
	RuntimesOnDemand = "on_demand"
)

// Resolve fills in the defaults and reports every setting that is out of range.
func (c Worker) Resolve() (Worker, error) {
	if c.Name == "" {
		host, err := os.Hostname()
		if err != nil {
			return c, fmt.Errorf("the worker needs a name: %w", err)
		}
		c.Name = host
	}
	if c.Runtimes = cmp.Or(strings.ToLower(c.Runtimes), RuntimesOnDemand); c.Runtimes != RuntimesAhead && c.Runtimes != RuntimesOnDemand {
		return c, fmt.Errorf("worker.runtimes is %q; it must be %q or %q", c.Runtimes, RuntimesAhead, RuntimesOnDemand)
	}
	err := errors.Join(
		settle("worker.slots", &c.Slots, runtime.GOMAXPROCS(0), 1000),
		settle("worker.lease_seconds", &c.LeaseSeconds, 15, 3600),
		settle("worker.drain_seconds", &c.DrainSeconds, 25, 6*3600),
		settle("worker.entry_cache_bytes", &c.EntryCacheBytes, 64<<20, 1<<40),
	)
	return c, err
}

// settle gives a setting that is left at zero its default, and reports one that is out of range.
func settle(name string, value *int, fallback, most int) error {
	if *value < 0 || *value > most {
		return fmt.Errorf("%s is %d; it must be from 1 to %d", name, *value, most)
	}
	*value = cmp.Or(*value, fallback)
	return nil
}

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
