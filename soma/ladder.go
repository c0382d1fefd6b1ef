package soma

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/internal/ladderapi"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/clock"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
)

const (
	defaultFrameCacheBytes = 128 << 20
	// A server's only entries are the bots of live tables. Their buffers are small, since they mostly wait, and may do so for hours.
	botCacheBytes, botBufferBytes = 64 << 20, 4 << 20
)

// addLadder adds the ladder's routes and its clocks.
func (s *Server) addLadder(ctx context.Context, c Config) (err error) {
	if c.Settings.FrameCacheBytes < 0 {
		return fmt.Errorf("frame_cache_bytes is %d; it must be positive", c.Settings.FrameCacheBytes)
	}
	if s.box = c.Sandbox; s.box == nil {
		if s.box, err = sandbox.New(config.Sandbox{}); err != nil {
			return err
		}
	}
	cartridges := kalam.NewShelf(c.DB, s.box, s.api.Log, botCacheBytes, botBufferBytes)
	if s.seasons, err = season.New(c.DB, cartridges, s.api.Log, rand.Reader); err != nil {
		return err
	}
	if err := s.seasons.Clock.Sync(ctx, c.DB); err != nil {
		return err
	}
	s.ladder = ladderapi.Register(s.api, s.seasons, cmp.Or(c.Settings.FrameCacheBytes, defaultFrameCacheBytes))
	s.loops = append(s.loops, func(ctx context.Context) error {
		defer cartridges.Close()
		clock.New(s.seasons).Run(ctx)
		return nil
	})
	return cartridges.Refresh(ctx)
}

// Install registers a signed bundle without the checks of an upload, unless the
// database has its engine. With demo it also opens a season "demo" that plays by itself.
// New seasons take it unless an admin has put the game on an engine that is not among former.
func (s *Server) Install(ctx context.Context, bundle *cartridge.Bundle, demo bool, former ...string) error {
	if err := stock.InstallCartridge(ctx, s.seasons, bundle, former); err != nil || !demo {
		return err
	}
	return stock.OpenDemo(ctx, s.seasons, bundle)
}

// Metrics takes more collectors for /metrics, such as those of a worker in the same process.
func (s *Server) Metrics() prometheus.Registerer { return s.api.Metrics }
