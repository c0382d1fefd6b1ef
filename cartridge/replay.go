package cartridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// ParseReplay reads an envelope, and ignores keys that it does not know. Its
// errors mention name.
func ParseReplay(name string, data []byte) (*envelope.Replay, error) {
	if len(data) > envelope.MaxBytes {
		return nil, fmt.Errorf("%s: a replay is at most %d MiB", name, envelope.MaxBytes>>20)
	}
	var r envelope.Replay
	if err := userfile.JSON(name, data, &r); err != nil {
		return nil, err
	}
	if r.Terms != nil {
		if _, err := model.CompileHead(r.Terms.Head); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(r.Board) == 0 || r.Board[0] != '{' {
		return nil, fmt.Errorf(`%s: this is not a replay: it has no "map" that holds a board`, name)
	}
	if r.Game != "" && !manifest.IsSlug(r.Game) {
		return nil, fmt.Errorf(`%s: "game" is %.64q, which is no game's slug`, name, r.Game)
	}
	if r.MaxTurns < 0 || r.Turns < 0 {
		return nil, fmt.Errorf(`%s: "turns" and "max_turns" cannot be negative`, name)
	}
	r.MaxTurns = cmp.Or(r.MaxTurns, defaultMaxTurns)
	return &r, nil
}

// Conclude records the result in a match's replay, and then its ResultDigest.
// Call it once everything else is set.
func (result Result) Conclude(r *envelope.Replay) (err error) {
	r.EngineRanks, r.Scores, r.Reason, r.Turns = result.Ranks, result.Scores, result.Reason, result.Turns
	r.BoardID, r.Board = result.BoardID, result.Board
	r.ResultDigest, err = r.Digest()
	return err
}

// framesPerCall is long because every call plays from turn zero. A range that
// breaks a ceiling is halved.
const framesPerCall = 1 << 14

// Frame returns the frame of one turn, or the last if the replay ends before it.
func (g *Game) Frame(ctx context.Context, r *envelope.Replay, turn int) (json.RawMessage, error) {
	output, err := g.decode(ctx, r, fmt.Sprintf(`"turn":%d`, max(turn, 0)))
	if err != nil {
		return nil, err
	}
	frame := rawjson.Member(output, "frame")
	if frame == nil {
		return nil, g.badResult(plugin.Decode, "the answer has no frame")
	}
	return rawjson.OneLine(frame), nil
}

// Frames yields the frames of the turns from and to and all between, each on one
// line, and stops after the replay's last. If the replay ends before from, that
// last frame is the only one. An error is the last thing yielded.
func (g *Game) Frames(ctx context.Context, r *envelope.Replay, from, to int) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		last := min(max(from, to), len(r.Deltas))
		first := max(min(from, to, last), 0)
		for at, span := first, framesPerCall; at <= last; {
			span = min(span, last-at+1)
			frames, reached, err := g.decodeRange(ctx, r, at, at+span-1)
			if span > 1 && isTooLarge(err) {
				span /= 2
				continue
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if reached < at && at > first {
				return // The range before ended with the match.
			}
			for _, frame := range frames {
				if !yield(frame, nil) {
					return
				}
			}
			if at += span; reached < at-1 {
				return
			}
		}
	}
}

func isTooLarge(err error) bool {
	failure, ok := errors.AsType[*sandbox.Error](err)
	if !ok {
		return false
	}
	const scriptOutOfMemory = "RULES_EXHAUSTED"
	return failure.OverCeiling() && (failure.Code == "RESPONSE_SIZE" || failure.Code == "MEMORY") || failure.Code == scriptOutOfMemory
}

func (g *Game) decodeRange(ctx context.Context, r *envelope.Replay, from, to int) (frames []json.RawMessage, reached int, err error) {
	output, err := g.decode(ctx, r, fmt.Sprintf(`"from":%d,"to":%d`, from, to))
	if err != nil {
		return nil, 0, err
	}
	reached = -1
	c := rawjson.New(output)
	for key := range c.Object() {
		switch string(key) {
		case "to":
			reached = c.Int()
		case "frames":
			for range c.Array() {
				frames = append(frames, rawjson.OneLine(c.Value()))
			}
		}
	}
	if c.Failed || reached < 0 || len(frames) == 0 {
		return nil, 0, g.badResult(plugin.Decode, `the answer must have at least one of "frames", and the last one's turn as "to"`)
	}
	return frames, reached, nil
}

// decode sends only what decoding reads. A replay that the cartridge refuses
// gives a refusal.
func (g *Game) decode(ctx context.Context, r *envelope.Replay, which string) ([]byte, error) {
	input := fmt.Appendf(nil, `{%s,"payload":{"seed":%d,"max_turns":%d,"map":%s,"deltas":[`, which, r.Seed, r.MaxTurns, []byte(r.Board))
	for i, delta := range r.Deltas {
		if i > 0 {
			input = append(input, ',')
		}
		input = append(input, delta...)
	}
	output, err := g.Call(ctx, plugin.Decode, append(input, "]}}"...))
	return output, asRefusal(err)
}

// VerifyReplay plays a replay's actions again and returns a refusal unless they
// end the match on the recorded turn with the recorded scores and ranks, and the
// envelope matches its result digest if it has one. Whether the replay names
// this engine is for the caller to ask.
func (g *Game) VerifyReplay(ctx context.Context, r *envelope.Replay) error {
	text, err := g.Frame(ctx, r, len(r.Deltas))
	if err != nil {
		return err
	}
	var last struct {
		Turn  *int    `json:"turn"`
		Done  *bool   `json:"done"`
		Score []int64 `json:"score"`
		Ranks []int   `json:"ranks"`
	}
	if err := json.Unmarshal(text, &last); err != nil || last.Turn == nil || last.Done == nil || last.Score == nil || last.Ranks == nil {
		return g.badResult(plugin.Decode, "its frames lack turn, done, score or ranks, so there is nothing to compare with the result")
	}
	differs := func(what string, played, recorded any) error {
		return refuse(codeReplayMismatch, "the actions give %s %v, but the replay records %v", what, played, recorded)
	}
	switch {
	case !*last.Done:
		return refuse(codeReplayMismatch, "the actions stop at turn %d, before the match is over; the replay records %d turns", *last.Turn, r.Turns)
	case *last.Turn != r.Turns:
		return differs("an end at turn", *last.Turn, r.Turns)
	case !slices.Equal(last.Score, r.Scores):
		return differs("the scores", last.Score, r.Scores)
	case !slices.Equal(last.Ranks, r.EngineRanks):
		return differs("the ranks", last.Ranks, r.EngineRanks)
	case r.ResultDigest == "":
		return nil
	}
	digest, err := r.Digest()
	if err == nil && digest != r.ResultDigest {
		return refuse(codeReplayMismatch, "the envelope changed after the match: its contents give the result digest %s, not %.71s", digest, r.ResultDigest)
	}
	return err
}
