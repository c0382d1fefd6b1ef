package soma

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// Settings are what an operator chooses about the HTTP side of a server. The
// zero value suits one machine with no proxy. They are the top of rung.toml.
type Settings struct {
	// PublicURL is where users reach the server, such as "https://ladder.example".
	// Links and providers' redirects are built on it. Default: the request's own host.
	PublicURL string `toml:"public_url"`
	// TrustedProxies are the addresses or networks whose X-Forwarded-For is believed.
	TrustedProxies []string `toml:"trusted_proxies"`
	// SignUp is who may make an account: "open" (anyone; the default), "providers"
	// (whoever a provider vouches for) or "closed" (only the invited).
	SignUp string `toml:"sign_up"`
	// Providers are the ways to sign in besides a password, by a name for URLs.
	Providers map[string]Provider `toml:"providers"`
	Rates     Rates               `toml:"rates"`
	Arcade    ArcadeSettings      `toml:"arcade"`
	Model     ModelSettings       `toml:"model"`
	// FrameCacheBytes bounds the decoded matches that are kept, compressed, for
	// viewers. Default 128 MiB.
	FrameCacheBytes int `toml:"frame_cache_bytes"`
	// UploadDir is where uploads wait until they are stored. It should be on a
	// disk, and not in memory. Default: the data folder, or without one that for temporary files.
	UploadDir string `toml:"upload_dir"`
	// DiskReserveBytes is the room that uploads leave free, so that the ladder can
	// play on. Default: a twentieth of the disk, from 32 MiB to 512 MiB.
	DiskReserveBytes int64 `toml:"disk_reserve_bytes"`
	// DatabaseDir is the folder of the database, if that is on this machine. Its disk is watched too.
	DatabaseDir string `toml:"-"`
}

// A Provider is GitHub or an OpenID Connect issuer. Register the redirect URL
// PublicURL/v1/auth/NAME/callback with it.
type Provider struct {
	// Kind is "github" or "oidc". Default "github" under that name, else "oidc".
	Kind string `toml:"kind"`
	// Label is the word on its button. Default its name.
	Label string `toml:"label"`
	// Issuer is the OpenID issuer's URL, or that of a GitHub Enterprise Server.
	Issuer       string `toml:"issuer"`
	ClientID     string `toml:"client_id"`
	ClientSecret string `toml:"client_secret"`
	// ClientSecretEnv names an environment variable that holds the secret instead.
	ClientSecretEnv string `toml:"client_secret_env"`
	// Admins are the subjects (for GitHub, numeric ids) whose accounts start as admins.
	Admins []string `toml:"admins"`
}

// Rates limit requests. Admins have no limit.
type Rates struct {
	// Off lifts them all, for a server whose proxy does the limiting.
	Off bool `toml:"off"`
	// Anonymous is for each address. Default 50 a second after a burst of 300.
	Anonymous Rate `toml:"anonymous"`
	// Reads is for each user. Default 30 a second after a burst of 200.
	Reads Rate `toml:"reads"`
	// Writes is for each user. Default 10 a second after a burst of 50.
	Writes Rate `toml:"writes"`
	// Passwords is for each address that signs up, signs in or uses a link.
	// Default 1 a second after a burst of 300: a lecture hall at once.
	Passwords Rate `toml:"passwords"`
}

// A Rate allows Burst requests at once, and PerSecond from then on. Zero means the default.
type Rate struct {
	PerSecond float64 `toml:"per_second"`
	Burst     int     `toml:"burst"`
}

func (r Rates) resolve(given Rate, perSecond float64, burst int) throttle.Rate {
	if r.Off {
		return throttle.Rate{}
	}
	return throttle.Rate{PerSecond: cmp.Or(given.PerSecond, perSecond), Burst: cmp.Or(given.Burst, burst)}
}

func (s Settings) web() (config web.Config, err error) {
	rates := s.Rates
	for name, r := range map[string]Rate{"anonymous": rates.Anonymous, "reads": rates.Reads, "writes": rates.Writes, "passwords": rates.Passwords} {
		if !(r.PerSecond >= 0) || r.Burst < 0 {
			return config, fmt.Errorf("rates.%s: per_second and burst must be positive", name)
		}
	}
	config.Rates = web.Rates{
		Anonymous: rates.resolve(rates.Anonymous, 50, 300),
		Reads:     rates.resolve(rates.Reads, 30, 200),
		Writes:    rates.resolve(rates.Writes, 10, 50),
	}
	if s.PublicURL != "" {
		u, err := url.Parse(strings.ToLower(strings.TrimSpace(s.PublicURL)))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
			return config, fmt.Errorf("public_url: %q should look like https://ladder.example, with no path", s.PublicURL)
		}
		config.PublicURL = u
	}
	if config.UploadDir, config.Disk, err = s.watchDisks(); err != nil {
		return config, err
	}
	config.TrustedProxies, err = throttle.ParseProxies(s.TrustedProxies)
	return config, err
}
