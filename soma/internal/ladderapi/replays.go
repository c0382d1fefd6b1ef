package ladderapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// replayed returns the id of a match whose replay the caller may see.
func (r *Routes) replayed(ctx context.Context, id string) (uuid.UUID, error) {
	m, err := r.match(ctx, id)
	switch {
	case err != nil:
	case !m.row.Status.Played():
		err = refusal.Conflict.New("match_not_played", "the match is %s", m.Status)
	case m.ReplayURL == "":
		err = refusal.Gone.New("replay_expired", "the season keeps replays for %d days", m.season.RetentionDays)
	}
	return m.row.ID, err
}

func (r *Routes) getReplay(ctx context.Context, id uuid.UUID, in *struct {
	web.ByID
	Encodings
}) (*zipped, error) {
	body, err := r.seasons.Blobs.OpenReplay(ctx, id)
	if err != nil {
		return nil, store.OrUnknown(err, "replay")
	}
	return in.answer(body)
}

func (r *Routes) getFrames(ctx context.Context, id uuid.UUID, in *struct {
	web.ByID
	From int `query:"from" minimum:"0"`
	To   int `query:"to" minimum:"-1" default:"-1" doc:"Default: 99 turns after from. Beyond the last turn means the last. The answer says where it ends."`
	Encodings
}) (*zipped, error) {
	if in.To < 0 {
		in.To = max(in.From, in.From+client.FramesPerPage-1)
	}
	if in.To < in.From {
		return nil, refusal.Invalid.New("invalid_request", "to is before from")
	}
	body, err := r.frames.Range(ctx, id, in.From, in.To)
	if err != nil {
		return nil, err
	}
	return in.answer(bytes.NewReader(body))
}

func (r *Routes) getLastFrame(ctx context.Context, id uuid.UUID, _ *web.ByID) (json.RawMessage, error) {
	body, err := r.frames.Range(ctx, id, math.MaxInt32, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if body, err = gunzip(body); err != nil {
		return nil, err
	}
	var last client.Frames
	if err := json.Unmarshal(body, &last); err != nil {
		return nil, err
	}
	return last.Frames[0], nil
}

// decode yields a match's frames from the engine that played it, whichever its season has now.
func (r *Routes) decode(ctx context.Context, match uuid.UUID, from, to int, yield func(int, []byte) error) error {
	r.decodes.Inc()
	body, err := r.db.Replay(ctx, match)
	if err != nil {
		return store.OrUnknown(err, "replay")
	}
	var replay *envelope.Replay
	if body, err = gunzip(body); err == nil {
		replay, err = cartridge.ParseReplay("replay", body)
	}
	if err != nil {
		return refusal.Invalid.New("replay_undecodable", "%v", err)
	}
	game, release, err := r.seasons.Shelf.Lend(ctx, replay.EngineDigest)
	if err != nil {
		return shelfError(err)
	}
	defer release()
	err = yieldFrames(ctx, game, replay, from, to, yield)
	failure, failed := errors.AsType[*sandbox.Error](err)
	switch {
	case failed && (failure.TimedOut() || sandbox.Busy(err)), errors.Is(err, context.DeadlineExceeded):
		return refusal.Unavailable.Until(time.Now().Add(5*time.Second), "unavailable", "the server is too busy to decode the match")
	case failed, refusal.Is(err, refusal.Invalid):
		return refusal.Invalid.New("replay_undecodable", "%v", err)
	}
	return err
}

func yieldFrames(ctx context.Context, game *cartridge.Game, replay *envelope.Replay, from, to int, yield func(int, []byte) error) error {
	turn := min(from, replay.Turns)
	for frame, err := range game.Frames(ctx, replay, turn, min(to, replay.Turns)) {
		if err == nil {
			err = yield(turn, frame)
		}
		if err != nil {
			return err
		}
		turn++
	}
	return nil
}

func (r *Routes) getLog(ctx context.Context, m match, in *struct {
	web.ByID
	Seat int `path:"seat" minimum:"0" maximum:"1000"`
}) (*file, error) {
	if in.Seat >= len(m.Players) || !m.Players[in.Seat].HasLog {
		return nil, refusal.Unknown("log")
	}
	body, err := r.db.MatchLog(ctx, m.row.ID, in.Seat)
	return &file{Type: "text/plain; charset=utf-8", Body: body}, store.OrUnknown(err, "log")
}
