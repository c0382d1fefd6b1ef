package gym

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
)

// Replies are written by hand because views pass through unread, and are most
// of the bytes.

// openItem starts an item with the members that name its match.
func (g *group) openItem(list []byte, match int) []byte { return append(list, g.names[match]...) }

// appendMembers ends an item with the members of a struct.
func appendMembers(list []byte, members any) ([]byte, error) {
	object, err := json.Marshal(members)
	if err != nil {
		return list, err
	}
	return append(append(list, object[1:]...), ','), nil
}

func (g *group) writeSeat(ctx context.Context, view cartridge.View) error {
	g.seats = strconv.AppendInt(append(g.openItem(g.seats, view.Match), `"seat":`...), int64(view.Seat), 10)
	g.seats = strconv.AppendInt(append(g.seats, `,"turn":`...), int64(g.referee.Turn()), 10)
	g.seats = strconv.AppendBool(append(g.seats, `,"to_move":`...), view.ToMove)
	if notes := g.referee.Notes(view.Match, view.Seat); notes.Count > 0 && notes.Last.Turn == g.referee.Turn()-1 {
		message, _ := json.Marshal(notes.Last.Message) // Any string can be written.
		g.seats = append(append(g.seats, `,"fault":`...), message...)
	}
	g.seats = append(append(g.seats, `,"obs":`...), view.JSON...)
	if !g.Options && g.encoder == nil {
		g.seats = append(g.seats, "},"...)
		return nil
	}
	more := map[string]any{}
	if g.Options {
		options, err := g.Game.Head().Options(view.JSON)
		if err != nil {
			return err
		}
		more["units"], more["legal"], more["cells"] = options.Units, options.Legal, append([][2]int{}, options.Cells...)
	}
	var err error
	if g.encoder != nil {
		if more["tensors"], _, err = g.encoder.Encode(ctx, view.JSON, g.Terms); err != nil {
			return fmt.Errorf("the manifest, on turn %d of %s: %w", g.referee.Turn(), g.board.ID, err)
		}
	}
	g.seats, err = appendMembers(append(g.seats, ','), more)
	return err
}

type standing struct {
	Turns  int     `json:"turns"`
	Scores []int64 `json:"scores"`
}

type ending struct {
	standing
	Ranks   []int           `json:"ranks"`
	Reason  string          `json:"reason"`
	Board   json.RawMessage `json:"map"`
	BoardID string          `json:"map_id"`
	Seed    uint64          `json:"seed"`
	// Seat is the trainer's, against an opponent.
	Seat *int `json:"seat,omitempty"`
	// RuledTooSlow lists the opponent's seats that forfeited for that.
	RuledTooSlow []int `json:"ruled_too_slow,omitempty"`
}

func (g *group) ruledTooSlow(match int) (seats []int) {
	for seat := range g.board.Players {
		if g.referee.Seat(match, seat).Ruling() != nil {
			seats = append(seats, seat)
		}
	}
	return seats
}

func (g *group) writeResults(ctx context.Context) error {
	wanted := g.LiveScores
	for m, reported := range g.reported {
		wanted = wanted || !reported && g.referee.Ended(m)
	}
	if !wanted {
		return nil
	}
	results, err := g.referee.Results(ctx)
	for m := 0; m < len(results) && err == nil; m++ {
		r := results[m]
		switch now := (standing{r.Turns, r.Scores}); {
		case !g.referee.Ended(m) && g.LiveScores:
			g.scores, err = appendMembers(g.openItem(g.scores, m), now)
		case g.referee.Ended(m) && !g.reported[m]:
			g.reported[m] = true
			end := ending{now, envelope.Places(g.referee.Ranks(m, r)), r.Reason, r.Board, r.BoardID, g.seed(m), nil, g.ruledTooSlow(m)}
			if g.Opponent != nil {
				end.Seat = new(g.trainee(m))
			}
			g.ended, err = appendMembers(g.openItem(g.ended, m), end)
		}
	}
	return err
}

// writeReply leaves errors to out, which keeps the first until it is flushed.
func (e *env) writeReply(out *bufio.Writer, stepped []*group) {
	list := func(key string, groups []*group, items func(*group) []byte) {
		fmt.Fprintf(out, `,"%s":[`, key)
		comma := ""
		for _, g := range groups {
			if part := items(g); len(part) > 0 {
				_, _ = out.WriteString(comma)
				_, _ = out.Write(part[:len(part)-1])
				comma = ","
			}
		}
		_ = out.WriteByte(']')
	}
	fmt.Fprintf(out, `{"ok":true,"turn":%d`, e.turn)
	list("seats", e.groups(), func(g *group) []byte { return g.seats })
	list("scores", e.groups(), func(g *group) []byte { return g.scores })
	list("ended", stepped, func(g *group) []byte { return g.ended })
	_, _ = out.WriteString("}\n")
}

func (e *env) hello() any {
	boards := make([]map[string]any, len(e.Boards))
	for i, b := range e.Boards {
		boards[i] = map[string]any{"id": b.ID, "players": b.Players, "rows": b.Rows, "cols": b.Cols}
	}
	scores := "end"
	if e.LiveScores {
		scores = "every"
	}
	return struct {
		OK    bool           `json:"ok"`
		Hello map[string]any `json:"hello"`
	}{true, map[string]any{
		"game": e.Game.Slug, "engine_digest": e.Game.Digest, "evaluator": fmt.Sprintf("rung semantics %d", terms.LatestSemantics),
		"maps": boards, "limits": e.Game.Manifest.Limits, "budgets": e.Game.Manifest.Budgets, "head": e.Terms.Head,
		"waves": e.Waves, "matches_per_wave": e.MatchesPerWave, "max_turns": e.Terms.MaxTurns, "seed": e.Seed, "scores": scores,
	}}
}
