package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"runtime"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
)

// fetchEngine loads the cartridge that has a digest.
func (a *audit) fetchEngine(ctx context.Context, digest string) (*cartridge.Game, error) {
	archive, err := a.server.Bundle(ctx, digest)
	if err != nil {
		return nil, fmt.Errorf("fetching the engine %.71q: %w", digest, err)
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err != nil {
		return nil, err
	}
	if bundle.Digest != digest {
		return nil, &refusal.Error{Code: "ENGINE_MISMATCH", Detail: "the server sent another engine than the one that the replay names"}
	}
	return cartridge.Load(ctx, a.Sandbox, bundle)
}

func (a *audit) replayAll(ctx context.Context, lines []seasonlog.Line) error {
	a.engines = lend.New[string](math.MaxInt, func(game *cartridge.Game) { game.Close() })
	defer a.engines.Close()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, line := range lines {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			err := a.replay(ctx, line)
			expired := client.StatusOf(err) == http.StatusGone
			failure, failed := errors.AsType[*sandbox.Error](err)
			switch {
			case refusal.Is(err, refusal.Invalid), failed && !failure.TimedOut(), client.StatusOf(err) == http.StatusNotFound:
				a.findf("match %s: %v", line.MatchID, err)
			case err != nil && !expired:
				return err
			}
			a.count(expired, len(lines))
			return nil
		})
	}
	return group.Wait()
}

func (a *audit) count(expired bool, total int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if expired {
		a.Expired++
	} else {
		a.Replays++
	}
	if a.Progress != nil {
		a.Progress(a.Expired+a.Replays, total)
	}
}

// replay holds a line of the log to its envelope, and the envelope to the cartridge.
func (a *audit) replay(ctx context.Context, line seasonlog.Line) error {
	data, err := a.server.Replay(ctx, line.MatchID.String())
	if err != nil {
		return err
	}
	differs := func(format string, args ...any) error {
		return &refusal.Error{Code: "REPLAY_MISMATCH", Detail: fmt.Sprintf(format, args...)}
	}
	replay, err := cartridge.ParseReplay("its replay", data)
	if err != nil {
		return differs("%v", err)
	}
	sat := func(seat envelope.Seat, version uuid.UUID) bool { return seat.Model == version.String() }
	switch {
	case replay.MatchID != line.MatchID.String() || !slices.EqualFunc(replay.Seats, line.Versions, sat):
		return differs("its replay is of another match, or of other versions")
	case !slices.Equal(replay.Ranks(), line.Ranks) || !slices.Equal(replay.Scores, line.Scores):
		return differs("the log has ranks %v and scores %v, and the replay %v and %v", line.Ranks, line.Scores, replay.Ranks(), replay.Scores)
	}
	game, release, err := a.engines.Borrow(replay.EngineDigest, func() (*cartridge.Game, int, error) {
		game, err := a.fetchEngine(ctx, replay.EngineDigest)
		return game, 1, err
	})
	if err != nil {
		return err
	}
	defer release()
	return game.VerifyReplay(ctx, replay)
}
