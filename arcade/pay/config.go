package pay

import (
	"cmp"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/internal/userfile"
)

// DefaultListen is the address of a service whose settings name none.
const DefaultListen = "127.0.0.1:4021"

// settings is rung-pay.toml. docs/payments.md describes each key.
type settings struct {
	Listen            string           `toml:"listen"`
	Origin            string           `toml:"origin"`
	DB                string           `toml:"db"`
	Arcade            string           `toml:"arcade"`
	ResolverKey       string           `toml:"resolver_key"`
	WalletKey         string           `toml:"wallet_key"`
	Hosts             []common.Address `toml:"hosts"`
	AgentOrigins      []string         `toml:"agent_origins"`
	PollMS            int              `toml:"poll_ms"`
	TrustedProxies    []string         `toml:"trusted_proxies"`
	RequestsPerSecond int              `toml:"requests_per_second"`
	Networks          []network        `toml:"networks"`

	proxies throttle.Proxies
}

type network struct {
	RPC string `toml:"rpc"`
	chain.Deployment
}

func readConfig(name, defaultDB string) (c settings, err error) {
	data, err := userfile.Read(name, 1<<20)
	if err == nil {
		err = userfile.TOML(name, data, &c)
	}
	if err != nil {
		return c, err
	}
	c.DB, c.Origin, c.Arcade = cmp.Or(c.DB, defaultDB), strings.TrimRight(c.Origin, "/"), strings.TrimRight(c.Arcade, "/")
	if c.DB == "" || c.Arcade == "" || c.ResolverKey == "" || len(c.Networks) == 0 || c.PollMS < 0 || c.RequestsPerSecond < 0 {
		return c, fmt.Errorf("%s: db, arcade, resolver_key and one of [[networks]] are needed, and poll_ms and requests_per_second are positive", name)
	}
	if c.proxies, err = throttle.ParseProxies(c.TrustedProxies); err != nil {
		return c, fmt.Errorf("%s: %w", name, err)
	}
	for _, origin := range c.AgentOrigins {
		if u, err := url.Parse(origin); err != nil || origin != "https://"+u.Host {
			return c, fmt.Errorf("%s: agent_origins: %q should look like https://api.example", name, origin)
		}
	}
	for _, file := range []*string{&c.ResolverKey, &c.WalletKey} {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(name), *file)
		}
	}
	return c, nil
}

// readKey reads 32 bytes in hex. With create, it makes the file if there is none.
func readKey(name string, create bool) (*ecdsa.PrivateKey, error) {
	data, err := userfile.Read(name, 1024)
	if create && errors.Is(err, fs.ErrNotExist) {
		key, err := crypto.GenerateKey()
		if err != nil {
			return nil, err
		}
		return key, crypto.SaveECDSA(name, key)
	}
	if err != nil {
		return nil, err
	}
	key, err := crypto.HexToECDSA(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(string(userfile.Text(data)))), "0x"))
	if err != nil {
		return nil, fmt.Errorf("%s: a key is 64 hexadecimal digits", name)
	}
	return key, nil
}
