package soma

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/kalam/live"
	"github.com/rung-ladder/rung/soma/internal/arcade/host"
)

// ArcadeSettings are the [arcade] table of rung.toml: live play. Zero means the default.
type ArcadeSettings struct {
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

func (a ArcadeSettings) check() error {
	if min(a.MaxMatches, a.MaxRealtimeMatches, a.MaxMatchesPerOwner, a.LeaseMS) < 0 || a.LeaseMS > 0 && a.LeaseMS < 500 {
		return errors.New("arcade: limits must be positive, and lease_ms at least 500")
	}
	if u, err := url.Parse(a.AdvertiseURL); a.AdvertiseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("arcade.advertise_url: %q should look like http://10.0.0.7:8080", a.AdvertiseURL)
	}
	return nil
}

func (s *Server) addArcade(ctx context.Context, config Config) (err error) {
	a := config.Arcade
	if err := a.check(); err != nil {
		return err
	}
	if config.Memory == nil {
		if config.Memory, err = budget.NewMemory(0); err != nil {
			return err
		}
	}
	s.arcade, err = host.New(ctx, s.api, host.Config{
		Tables: live.Config{
			MaxTables: a.MaxMatches, MaxRealtime: a.MaxRealtimeMatches, MaxOwned: a.MaxMatchesPerOwner, Lease: time.Duration(a.LeaseMS) * time.Millisecond,
			Memory: config.Memory,
		},
		Sandbox: s.box, Shelf: s.seasons.Shelf, Accounts: s.accounts, Examples: config.ArcadeExamples,
		LocalActors: a.LocalActors, Issuer: a.JWTIssuer, Audience: a.JWTAudience, JWKS: a.JWKSURL,
	})
	s.advertised = strings.TrimRight(a.AdvertiseURL, "/")
	return err
}

// nodeURL is where other servers reach this one, or "" if that is not known.
func (s *Server) nodeURL(listener net.Listener) string {
	if s.advertised != "" || listener == nil {
		return s.advertised
	}
	name, port, err := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(name).IsUnspecified() {
		name, err = os.Hostname()
	}
	if err != nil {
		return ""
	}
	return "http://" + net.JoinHostPort(name, port)
}
