package gym

import (
	"context"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/model"
)

// A group is the matches of a wave that share a referee. It writes its own part
// of each reply, on its own core.
type group struct {
	*Config
	board cartridge.Board
	// Its matches are first, first+1 and so on of the wave in slot, and the
	// first is that episode.
	slot, first, matches int
	episode              uint64

	referee   *kalam.Referee
	encoder   *model.Encoder
	opponents map[[2]int]kalam.Player // by match and seat
	names     []string                // by match, how each item about it starts
	reported  []bool                  // matches whose end has been written

	// The views of this turn: the trainer's, and the opponent's.
	listed, others []cartridge.View
	orders         []order

	// Items of a reply's three lists, each followed by a comma.
	seats, scores, ended []byte
}

func (g *group) live() bool { return g.referee != nil && !g.referee.Done() }

func (g *group) seed(match int) uint64 { return g.Seed + g.episode + uint64(match) }

// trainee is the trainer's seat against an opponent. It moves on with the seed,
// so a trainer that resets for each episode meets every seat too.
func (g *group) trainee(match int) int {
	return int(g.seed(match) / uint64(len(g.Boards)) % uint64(g.board.Players))
}

func (g *group) open(ctx context.Context) (err error) {
	openings := make([]cartridge.Opening, g.matches)
	for m := range openings {
		openings[m] = cartridge.Opening{Board: g.board, Seed: g.seed(m)}
		g.names = append(g.names, fmt.Sprintf(`{"w":%d,"m":%d,"ep":%d,`, g.slot, g.first+m, g.episode+uint64(m)))
	}
	if g.referee, err = kalam.Open(ctx, g.Game, g.Terms, openings...); err != nil {
		return fmt.Errorf("%s: %w", g.board.ID, err)
	}
	g.reported = make([]bool, g.matches)
	g.excuseTrainer()
	if g.Manifest != nil {
		if g.encoder, err = model.NewEncoder(g.Manifest, g.Kernel); err != nil {
			return err
		}
	}
	if err := g.seatOpponents(ctx); err != nil {
		return err
	}
	return g.observe(ctx)
}

// excuseTrainer keeps the trainer's seats from forfeiting while they learn what
// is legal. Each reply tells it of its faults instead.
func (g *group) excuseTrainer() {
	for m := range g.matches {
		for seat := range g.board.Players {
			if g.Opponent == nil || seat == g.trainee(m) {
				g.referee.Excuse(m, seat)
			}
		}
	}
}

func (g *group) seatOpponents(ctx context.Context) error {
	if g.Opponent == nil {
		return nil
	}
	g.opponents = map[[2]int]kalam.Player{}
	for m := range g.matches {
		terms := g.Terms
		terms.Program.Seed = ^g.seed(m)
		for seat := range g.board.Players {
			if seat == g.trainee(m) {
				continue
			}
			player, err := g.Opponent.Sit(ctx, terms, seat)
			if err != nil {
				return err
			}
			g.opponents[[2]int{m, seat}] = player
			g.Opponent.Sign(g.referee.Seat(m, seat))
		}
	}
	return nil
}

func (g *group) close() (err error) {
	for _, player := range g.opponents {
		err = errors.Join(err, player.Close())
	}
	g.opponents = nil
	return err
}

func (g *group) step(ctx context.Context) error {
	actions := make([]cartridge.Action, 0, len(g.listed)+len(g.others))
	for i, view := range g.listed {
		action, err := g.orders[i].action(g.Game.Head(), g.Terms)
		if err != nil && view.ToMove {
			return fmt.Errorf("the action for w %d, m %d, seat %d: %w", g.slot, g.first+view.Match, view.Seat, err)
		}
		if action != nil && view.ToMove {
			actions = append(actions, cartridge.Action{Match: view.Match, Seat: view.Seat, JSON: action})
		}
	}
	for _, view := range g.others {
		action, err := g.opponents[[2]int{view.Match, view.Seat}].Act(ctx, g.referee.Turn(), view.JSON)
		if strike, ok := errors.AsType[*terms.Strike](err); ok {
			g.referee.Strike(view.Match, view.Seat, strike)
		} else if err != nil {
			return err
		} else if action != nil {
			actions = append(actions, cartridge.Action{Match: view.Match, Seat: view.Seat, JSON: action})
		}
	}
	if err := g.referee.Step(ctx, actions); err != nil {
		return err
	}
	return g.observe(ctx)
}

// observe takes the turn's views and writes the group's part of the reply.
func (g *group) observe(ctx context.Context) (err error) {
	g.listed, g.others = g.listed[:0], g.others[:0]
	g.seats, g.scores, g.ended = g.seats[:0], g.scores[:0], g.ended[:0]
	var views []cartridge.View
	if !g.referee.Done() {
		if views, err = g.referee.Views(ctx); err != nil {
			return err
		}
	}
	for _, view := range views {
		if g.Opponent == nil || view.Seat == g.trainee(view.Match) {
			g.listed = append(g.listed, view)
			if err := g.writeSeat(ctx, view); err != nil {
				return err
			}
		} else if view.ToMove {
			g.others = append(g.others, view)
		}
	}
	if err := g.writeResults(ctx); err != nil || g.live() {
		return err
	}
	return g.close()
}
