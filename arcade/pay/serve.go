// Package pay runs staked and sponsored matches on test networks. Only rung-pay
// imports it, so that a ladder holds no chain key and links no chain client.
package pay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/grants"
	"github.com/rung-ladder/rung/arcade/pay/internal/pages"
	"github.com/rung-ladder/rung/arcade/pay/internal/records"
	"github.com/rung-ladder/rung/arcade/pay/internal/tables"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Serve runs the service that a rung-pay.toml describes until ctx ends, and calls
// ready once it answers. It uses the database at defaultDB if the file names none.
func Serve(ctx context.Context, box *sandbox.Sandbox, fetcher *fetch.Fetcher, configFile, defaultDB string, ready func(origin string)) error {
	c, err := readConfig(configFile, defaultDB)
	if err != nil {
		return err
	}
	releases := func(ctx context.Context, id string) (release *arcade.StudioRelease, err error) {
		err = exchange(ctx, c.Arcade+"/v1/studio/releases/"+url.PathEscape(id), nil, &release)
		if err != nil || release == nil || release.ID != id {
			return nil, refusal.NotFound.New("unknown_release", "the arcade has no release %.200q with its source, or does not answer", id)
		}
		return release, nil
	}
	return serve(ctx, box, fetcher, c, releases, func(origin string) error {
		ready(origin)
		return nil
	})
}

// serve runs the service until ctx ends, and calls ready once it answers.
func serve(ctx context.Context, box *sandbox.Sandbox, fetcher *fetch.Fetcher, c settings, releases func(context.Context, string) (*arcade.StudioRelease, error), ready func(origin string) error) error {
	resolver, err := readKey(c.ResolverKey, false)
	if err != nil {
		return err
	}
	chains := map[string]*chain.Chain{}
	for i, n := range c.Networks {
		on, err := dialResolver(ctx, n, chain.Address(resolver))
		if err != nil {
			return fmt.Errorf("networks[%d]: %w", i, err)
		}
		defer on.RPC.Close()
		chains[on.Name()] = on
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(c.Listen, DefaultListen))
	if err != nil {
		return err
	}
	defer listener.Close()
	origin := cmp.Or(c.Origin, "http://"+listener.Addr().String())
	book, err := records.Open(ctx, c.DB)
	if err != nil {
		return err
	}
	defer book.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	service, err := tables.Start(ctx, book, tables.Config{
		Origin: origin, Resolver: resolver, Chains: chains, Hosts: c.Hosts, Releases: releases, Sandbox: box, Fetcher: fetcher,
		Poll: time.Duration(cmp.Or(c.PollMS, 2000)) * time.Millisecond,
	})
	if err != nil {
		return err
	}
	defer service.Wait()
	defer stop()
	server := wire.NewServer(ctx, c.proxies, cmp.Or(c.RequestsPerSecond, 50))
	service.Mount(server)
	pages.Mount(server.Server)
	if c.WalletKey != "" {
		key, err := readKey(c.WalletKey, true)
		if err == nil {
			err = grants.Mount(server, book, grants.Config{Origin: origin, Origins: c.AgentOrigins, SealingKey: crypto.FromECDSA(key), Chains: chains, Tables: service})
		}
		if err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, stop)
	group.Go(func() error { return route.Serve(ctx, listener, server, server.Log) })
	group.Go(func() error { return book.Hold(ctx) })
	group.Go(func() error { return ready(origin) })
	return group.Wait()
}

// exchange gets JSON from a URL, or with a body posts to it.
func exchange(ctx context.Context, address string, body io.Reader, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, 256<<20))
	if resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %s: %.200q", address, resp.Status, data)
	}
	return errors.Join(err, json.Unmarshal(data, answer))
}

// dialResolver connects to a network whose escrow lets this resolver use its token.
func dialResolver(ctx context.Context, n network, resolver common.Address) (*chain.Chain, error) {
	on, err := chain.Dial(ctx, n.RPC, n.Deployment)
	if err != nil {
		return nil, err
	}
	for list, address := range map[string]common.Address{"resolvers": resolver, "allowedTokens": on.Token} {
		if listed, err := chain.Read[bool](ctx, on.Escrow, nil, list, address); err != nil || !listed {
			on.RPC.Close()
			return nil, fmt.Errorf("%s is no escrow with %s among its %s", on.Contract, address, list)
		}
	}
	return on, nil
}
