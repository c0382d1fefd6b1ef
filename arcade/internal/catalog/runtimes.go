package catalog

import (
	"context"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/warm"
)

// runtimePatience is enough to load a runtime that was compiled before. A first compile goes on after the request.
const runtimePatience = 5 * time.Second

// Close stops getting runtimes ready, and lets them go.
func (c *Catalog) Close() { c.runtimes.Close() }

func (c *Catalog) loadRuntime(ctx context.Context, build warm.Build, progress func(string, int64) io.WriteCloser) (release func(), err error) {
	if pin, _ := fetch.Runtime(build.Kind); pin.Digest == build.Digest {
		if _, err := c.fetcher.Get(ctx, pin); err != nil { // That puts it in the database.
			return nil, err
		}
	}
	return c.shelf.LendRuntime(ctx, c.memory, build.Kind, build.Digest, progress)
}

// termsFor returns the terms under which a bot of a kind is loaded. A script gets the build that the season
// of its version pins, or with no version the default. It is refused for as long as that is not ready.
func (c *Catalog) termsFor(ctx context.Context, game *rounds.Game, kind string, version *uuid.UUID) (terms.Terms, error) {
	t := game.Cartridge.Terms()
	pin, isScript := fetch.Runtime(kind)
	if !isScript {
		return t, nil
	}
	digest, err := c.buildOf(ctx, kind, version)
	if err != nil {
		return t, err
	}
	patience, cancel := context.WithTimeout(ctx, runtimePatience)
	defer cancel()
	switch c.runtimes.Await(patience, warm.Build{Kind: kind, Digest: digest}).Stage {
	case warm.Ready:
		return t.WithRuntime(kind, digest), nil
	case warm.Compiling:
		return t, refuse.Unavailable("The server is getting %s ready for this bot. Try again in a minute.", pin.Title)
	}
	return t, refuse.Unavailable("The server cannot get %s ready for this bot, and its log says why. It keeps trying.", pin.Title)
}

func (c *Catalog) buildOf(ctx context.Context, kind string, version *uuid.UUID) (digest string, err error) {
	if version != nil {
		pinned, err := c.queries.RuntimesOfVersions(ctx, []uuid.UUID{*version})
		if err != nil {
			return "", err
		}
		if len(pinned) > 0 {
			return pinned[0].Digest, nil
		}
	}
	return store.DefaultRuntime(ctx, c.queries, kind)
}
