package pay

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/tables"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Demo runs the program anvil as a local chain, an escrow, and a service with one table, until
// ctx ends. It keeps nothing. It calls ready with what a visitor needs, a funded wallet's key among it.
func Demo(ctx context.Context, box *sandbox.Sandbox, fetcher *fetch.Fetcher, anvil string, rpcPort int, listen string, ready func(origin, matchID, rpc, token, key string)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rpc, wait, err := chain.StartAnvil(ctx, anvil, rpcPort)
	if err != nil {
		return err
	}
	defer wait()
	defer stop()
	dir, err := os.MkdirTemp("", "rung-pay-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := postgres.StartScratch(ctx)
	if err != nil {
		return err
	}
	defer db.Stop()
	local, err := newLocalChain(ctx, rpc, dir)
	if err != nil {
		return err
	}
	release, err := paidRelease("rel_demo", script.Starter(), chain.Address(local.creator))
	if err != nil {
		return err
	}
	local.settings.Listen, local.settings.DB = listen, db.URL(postgres.Owner, postgres.Database)
	releases := func(_ context.Context, id string) (*arcade.StudioRelease, error) {
		if id != release.ID {
			return nil, refusal.NotFound.New("unknown_release", "the demo has one release, %s", release.ID)
		}
		return release, nil
	}
	return serve(ctx, box, fetcher, local.settings, releases, func(origin string) error {
		table, player, err := local.openDemoTable(ctx, origin, release.ID)
		if err == nil {
			ready(origin, table, rpc, local.Token.Hex(), hexutil.Encode(crypto.FromECDSA(player)))
		}
		return err
	})
}

// A localChain is anvil with an escrow on it, and the settings of a service for that.
type localChain struct {
	*chain.Chain
	owner, resolver, creator *ecdsa.PrivateKey
	settings                 settings
}

func newLocalChain(ctx context.Context, rpc, dir string) (l localChain, err error) {
	if l.Chain, err = chain.Dial(ctx, rpc, chain.Deployment{}); err != nil {
		return l, err
	}
	for _, key := range []**ecdsa.PrivateKey{&l.owner, &l.resolver, &l.creator} {
		if *key, err = l.NewLocalAccount(ctx); err != nil {
			return l, err
		}
	}
	err = l.Deploy(ctx, l.owner, chain.Address(l.resolver))
	l.settings = settings{
		ResolverKey: filepath.Join(dir, "resolver.key"), WalletKey: filepath.Join(dir, "wallet.key"),
		PollMS: 250, Networks: []network{{rpc, l.Deployment}},
	}
	return l, errors.Join(err, crypto.SaveECDSA(l.settings.ResolverKey, l.resolver))
}

// newPlayer makes an account with gas and so many units of the token.
func (l localChain) newPlayer(ctx context.Context, units int64) (*ecdsa.PrivateKey, error) {
	key, err := l.NewLocalAccount(ctx)
	if err == nil {
		_, err = l.USDC.Send(ctx, key, "mint", chain.Address(key), big.NewInt(units))
	}
	return key, err
}

// paidRelease is a game's folder as an arcade would publish it with earning terms.
func paidRelease(id string, folder fs.FS, creator common.Address) (*arcade.StudioRelease, error) {
	doc, err := script.ReadFolder(folder)
	doc.Monetization = chain.JSON(arcade.Earning{
		Mode: "revenue-share", AllowedModes: []string{"staked", "sponsored"}, FeeBps: 250, CreatorShareBps: 7000,
		Payouts: map[string]string{"local": creator.Hex()}, SpectatorBets: true,
	})
	release := &arcade.StudioRelease{ID: id, Document: doc, Digest: doc.Digest(), Manifest: arcade.Manifest{Spec: doc.Spec()}}
	release.Manifest.Spec.Extensions = append(release.Manifest.Spec.Extensions, arcade.Extension{ID: arcade.PaymentsExtension, Config: doc.Monetization})
	return release, err
}

// openDemoTable seats the scorer at a new table, by approving and staking, and funds a wallet for the visitor.
func (l localChain) openDemoTable(ctx context.Context, origin, releaseID string) (id string, visitor *ecdsa.PrivateKey, err error) {
	const stake = 5_000_000
	house, err := l.newPlayer(ctx, stake)
	if err != nil {
		return "", nil, err
	}
	var table tables.View
	request := uuid.NewString()
	id = "mat_" + request
	post := func(path, operation string, body any) error {
		auth := wire.Command{Domain: origin, MatchID: id, Operation: operation, Body: body}.Sign(house)
		return exchange(ctx, origin+"/v1/economy/matches"+path, bytes.NewReader(chain.JSON(map[string]any{"body": body, "auth": auth})), &table)
	}
	err = post("", "create", map[string]any{"id": request, "releaseId": releaseID, "startWhenReady": true, "economy": map[string]any{
		"mode": "escrow", "network": l.Name(), "stakeUnits": fmt.Sprint(stake), "bounties": true, "spectatorBets": true, "fundingSeconds": 3600,
	}})
	if err == nil {
		_, err = l.USDC.Send(ctx, house, "approve", l.Contract, big.NewInt(stake))
	}
	if err == nil {
		_, err = l.Escrow.Send(ctx, house, "stake", table.Pool, chain.SeatHash(0))
	}
	if err == nil { // It has the service look at the chain now.
		err = exchange(ctx, origin+"/v1/economy/matches/"+id+"/settle", bytes.NewReader(nil), &table)
	}
	if err == nil {
		err = post("/"+id+"/autoplay", "autoplay", map[string]any{"enabled": true, "expiresAt": time.Unix(table.SettlementDeadline, 0).UnixMilli()})
	}
	if err != nil {
		return "", nil, err
	}
	visitor, err = l.newPlayer(ctx, 20*stake)
	return id, visitor, err
}
