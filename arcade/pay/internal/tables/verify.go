package tables

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Verify checks a settled pool against its replay. It believes only the chain:
// the table and the release must hash to what the pool holds, and are then played again.
func Verify(ctx context.Context, c *chain.Chain, box *sandbox.Sandbox, fetcher *fetch.Fetcher, v View, release *arcade.StudioRelease) (chain.Accounting, error) {
	if v.Seats < 2 || v.Seats > 64 || !unitsPattern.MatchString(v.Economy.StakeUnits) {
		return chain.Accounting{}, errors.New("that is not a table")
	}
	pool, err := c.Pool(ctx, c.PoolID(v.ID, release.Digest), v.Seats, nil)
	if err != nil {
		return chain.Accounting{}, err
	}
	var replay arcade.Replay
	revenue, _ := revenueOf(release, v.Economy) // A refusal shows as a difference.
	switch {
	case pool.Status != chain.Settled:
		err = errors.New("the chain has no settled pool for this table and game")
	case crypto.Keccak256Hash(v.Replay) != pool.ResultHash || json.Unmarshal(v.Replay, &replay) != nil:
		err = errors.New("the replay is not the one whose hash is on chain")
	case v.rulesHash() != v.RulesHash || chain.Hash(revenue) != chain.Hash(v.Revenue) ||
		chain.Hash(v.terms(pool.Terms.Resolver, pool.Terms.Treasury)) != chain.Hash(pool.Terms):
		err = errors.New("the pool's terms are not those of the table and its release")
	case chain.Hash(v.ID, replay.Seed) != v.Commitment:
		err = errors.New("the replay's seed is not the one that was committed to")
	default:
		err = replayTo(ctx, box, fetcher, v.Record, release, replay, pool)
	}
	return pool.Accounting(), err
}

func replayTo(ctx context.Context, box *sandbox.Sandbox, fetcher *fetch.Fetcher, r Record, release *arcade.StudioRelease, replay arcade.Replay, pool chain.Pool) error {
	bundle, err := build(ctx, fetcher, release)
	if err != nil {
		return err
	}
	rules, err := load(ctx, box, release, bundle)
	if err != nil {
		return err
	}
	defer rules.Cartridge.Close()
	r.Seed = replay.Seed
	setup, err := r.setup(rules)
	if err != nil {
		return err
	}
	if !slices.Equal(setup.Roster, replay.Roster) || string(replay.Configuration) != "{}" {
		return errors.New("the replay has other seats or another configuration than the game")
	}
	if found, err := rounds.Verify(ctx, rules, replay); err != nil || !found.Valid {
		return errors.Join(fmt.Errorf("the replay does not play as recorded: %s", found.Detail), err)
	}
	// The result is taken from the rules, never from the replay's events.
	g, err := newGame(ctx, rules, setup)
	if err != nil {
		return err
	}
	for i := 0; i < len(replay.Commands) && err == nil; i++ {
		if err = g.tickTo(ctx, min(replay.Commands[i].Result.StateSequence-i-1, len(replay.Timeline))); err == nil {
			_, err = g.Act(ctx, replay.Commands[i].Action)
		}
	}
	if err = errors.Join(err, g.tickTo(ctx, len(replay.Timeline)-len(replay.Commands))); err != nil {
		return err
	}
	if winner := winnerOf(g.Result(), r.Seats); winner < 0 || chain.SeatHash(winner) != pool.Winner {
		return fmt.Errorf("the pool paid another seat than the rules name: %s", g.Result())
	}
	return nil
}
