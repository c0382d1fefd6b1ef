// Package gym serves a game to a trainer over JSON Lines, as docs/env.md
// describes. Replies do not depend on the number of cores.
package gym

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

// Config is what an environment plays and what it tells.
type Config struct {
	Game   *cartridge.Game
	Terms  terms.Terms // with the game's own head
	Boards []cartridge.Board
	Seed   uint64
	// Waves is the number of slots. Each is refilled when all its matches have ended.
	Waves, MatchesPerWave int
	// LiveScores adds the scores of live matches to each reply.
	LiveScores bool
	// Options adds to each seat what the game's head lets it choose.
	Options bool
	// Manifest, if set, is a manifest.json that adds to each seat its adapters' tensors.
	Manifest []byte
	// Kernel is as for [model.NewEncoder].
	Kernel string
	// Opponent, if set, plays every seat but one, which alone is listed.
	Opponent kalam.Entrant
}

// groupSeats bounds the seats in one call to the cartridge. That keeps a wave of
// any size within the sandbox's ceilings, and lets cores share it.
const groupSeats = 32

type env struct {
	Config
	slots [][]*group
	// Since the last reset: waves and matches opened, and steps taken.
	waves, episodes uint64
	turn            int
}

func (e *env) groups() []*group { return slices.Concat(e.slots...) }

func (e *env) close() (err error) {
	for _, g := range e.groups() {
		err = errors.Join(err, g.close())
	}
	return err
}

func (e *env) reset(ctx context.Context, seed uint64) error {
	if err := e.close(); err != nil {
		return err
	}
	*e = env{Config: e.Config, slots: make([][]*group, e.Waves)}
	e.Seed = seed
	return e.refill(ctx)
}

// refill opens a wave in each slot that has no live match.
func (e *env) refill(ctx context.Context) error {
	var opened []*group
	for w, slot := range e.slots {
		if slices.ContainsFunc(slot, (*group).live) {
			continue
		}
		board := e.Boards[(e.Seed+e.waves)%uint64(len(e.Boards))]
		e.waves++
		e.slots[w] = nil
		size := max(1, groupSeats/board.Players)
		for m := 0; m < e.MatchesPerWave; m += size {
			g := &group{Config: &e.Config, board: board, slot: w, first: m, matches: min(size, e.MatchesPerWave-m), episode: e.episodes}
			e.episodes += uint64(g.matches)
			e.slots[w] = append(e.slots[w], g)
			opened = append(opened, g)
		}
	}
	return each(ctx, opened, (*group).open)
}

// step hands each group its share of the orders. It returns the groups that
// were stepped, which hold the matches that ended.
func (e *env) step(ctx context.Context, orders []order) ([]*group, error) {
	live := slices.DeleteFunc(e.groups(), func(g *group) bool { return !g.live() })
	seats := lo.SumBy(live, func(g *group) int { return len(g.listed) })
	if len(orders) != seats {
		return nil, fmt.Errorf("step needs one action for each of the %d seats of the last reply, not %d", seats, len(orders))
	}
	for _, g := range live {
		g.orders, orders = orders[:len(g.listed)], orders[len(g.listed):]
	}
	if err := each(ctx, live, (*group).step); err != nil {
		return nil, err
	}
	e.turn++
	return live, e.refill(ctx)
}

// each works on groups side by side, and returns the error of the first in order.
func each(ctx context.Context, groups []*group, work func(*group, context.Context) error) error {
	// Those with the most to tell go first, so that no core is left alone with a long one.
	queue, errs := make(chan int, len(groups)), make([]error, len(groups))
	order := lo.Range(len(groups))
	slices.SortStableFunc(order, func(a, b int) int { return len(groups[b].seats) - len(groups[a].seats) })
	for _, i := range order {
		queue <- i
	}
	close(queue)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(groups)) {
		workers.Go(func() { // A goroutine for each group would grow a new stack for each.
			for i := range queue {
				errs[i] = work(groups[i], ctx)
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
