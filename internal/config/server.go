package config

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/internal/throttle"
)

// Server is what an operator chooses about the HTTP side of a server. The
// zero value suits one machine with no proxy. It is the top of rung.toml.
type Server struct {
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
	// The command reads it into ClientSecret.
	ClientSecretEnv string `toml:"client_secret_env"`
	// Admins are the subjects (for GitHub, numeric ids) whose accounts start as admins.
	Admins []string `toml:"admins"`
}

// Rates limit requests, in each process by itself. Admins have no limit. Those who are signed
// in count by account, so that a class behind one address does not share a limit.
type Rates struct {
	// Off lifts them all, for a server whose proxy does the limiting.
	Off bool `toml:"off"`
	// Anonymous is for each address. Default 50 a second after a burst of 300.
	Anonymous throttle.Rate `toml:"anonymous"`
	// Reads is for each user. Default 30 a second after a burst of 200.
	Reads throttle.Rate `toml:"reads"`
	// Writes is for each user. Default 10 a second after a burst of 50.
	Writes throttle.Rate `toml:"writes"`
	// Passwords is for each address that signs up, signs in or uses a link.
	// Default 1 a second after a burst of 300: a lecture hall at once.
	Passwords throttle.Rate `toml:"passwords"`
}

// Resolve fills in the defaults, or with Off makes every rate the zero one, which is no limit.
func (r Rates) Resolve() (Rates, error) {
	var problems []error
	set := func(name string, rate *throttle.Rate, perSecond float64, burst int) {
		if !(rate.PerSecond >= 0) || rate.Burst < 0 {
			problems = append(problems, fmt.Errorf("rates.%s: per_second and burst must be positive", name))
		}
		*rate = throttle.Rate{PerSecond: cmp.Or(rate.PerSecond, perSecond), Burst: cmp.Or(rate.Burst, burst)}
	}
	set("anonymous", &r.Anonymous, 50, 300)
	set("reads", &r.Reads, 30, 200)
	set("writes", &r.Writes, 10, 50)
	set("passwords", &r.Passwords, 1, 300)
	if r.Off {
		r = Rates{Off: true}
	}
	return r, errors.Join(problems...)
}
