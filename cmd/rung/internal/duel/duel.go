// Package duel compares two entrants over paired games.
//
// A pair is two games on one board and seed. In the first, A has the even seats
// and B the odd ones; in the second they change over, so each has held every seat
// once. A game's score is the share of its A-against-B comparisons that A wins,
// with a tie as half. On a board of one seat each plays alone, and the two
// scores are compared.
package duel

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/rung/internal/inorder"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

// A Duel is the plan. Pair k is played on board k mod len(Boards), with Seed+k.
type Duel struct {
	Game   *cartridge.Game
	Terms  terms.Terms
	A, B   kalam.Seat
	Boards []cartridge.Board
	Seed   uint64
	// Pairs is the most that are played.
	Pairs int
	// Test stops the duel early, unless PlayAll is set.
	Test    SPRT
	PlayAll bool
}

// A Result is the duel so far, from A's side.
type Result struct {
	Tally
	// Elo is the difference in strength, from EloLow to EloHigh with 95% confidence.
	Elo     float64 `json:"elo"`
	EloLow  float64 `json:"elo_low"`
	EloHigh float64 `json:"elo_high"`
	// LLR has reached Bound or -Bound when Stronger is "a" or "b".
	LLR      float64 `json:"llr"`
	Bound    float64 `json:"llr_bound"`
	Stronger string  `json:"stronger,omitempty"`
	// Strikes are A's and B's, and so are the seats that were RuledTooSlow.
	Strikes      [2]int            `json:"strikes"`
	RuledTooSlow [2]int            `json:"ruled_too_slow"`
	Boards       map[string]*Tally `json:"boards"`

	sample Sample
}

// A Tally counts games. A wins one if its score is above a half.
type Tally struct {
	Games  int `json:"games"`
	Wins   int `json:"wins"`
	Draws  int `json:"draws"`
	Losses int `json:"losses"`
	// Score is the mean over games.
	Score    float64 `json:"score"`
	DrawRate float64 `json:"draw_rate"`
	sum      float64
}

func (t *Tally) add(score float64) {
	t.Games++
	t.sum += score
	switch {
	case score > 0.5:
		t.Wins++
	case score < 0.5:
		t.Losses++
	default:
		t.Draws++
	}
	t.Score, t.DrawRate = t.sum/float64(t.Games), float64(t.Draws)/float64(t.Games)
}

// Run plays on every core, and calls report after each pair with its replays.
// Pairs are counted in order, so the result is the same on any machine. After
// an error the result holds the pairs before it.
func (d Duel) Run(ctx context.Context, report func(*Result, [2]*envelope.Replay) error) (*Result, error) {
	result := &Result{Bound: d.Test.Bound(), Boards: map[string]*Tally{}}
	var pair [2]*envelope.Replay
	played := 0
	for replay, err := range inorder.Run(ctx, 2*d.Pairs, d.play) {
		if err != nil {
			return result, err
		}
		pair[played%2] = replay
		if played++; played%2 == 1 {
			continue
		}
		result.add(pair, d.Test)
		if err := report(result, pair); err != nil {
			return result, err
		}
		// Every board is played before the test may stop, so none can decide alone.
		if result.Stronger != "" && !d.PlayAll && played/2 >= len(d.Boards) {
			break
		}
	}
	return result, nil
}

// isA says who has a seat in the first or second game of a pair.
func isA(game, seat int) bool { return seat%2 == game%2 }

func (d Duel) play(ctx context.Context, game int) (*envelope.Replay, error) {
	pair := game / 2
	match := kalam.Match{
		ID:    fmt.Sprintf("duel-%d-%d", pair, game%2),
		Board: d.Boards[pair%len(d.Boards)], Seed: d.Seed + uint64(pair), Terms: d.Terms,
	}
	// Programs draw from their own seed, which must differ from pair to pair too.
	match.Terms.Program.Seed = ^match.Seed
	for seat := range match.Board.Players {
		if isA(game, seat) {
			match.Seats = append(match.Seats, d.A)
		} else {
			match.Seats = append(match.Seats, d.B)
		}
	}
	outcome, err := kalam.Play(ctx, d.Game, match)
	if err != nil {
		return nil, fmt.Errorf("%s, seed %d: %w", match.Board.ID, match.Seed, err)
	}
	return outcome.Replay, nil
}

func (r *Result) add(pair [2]*envelope.Replay, test SPRT) {
	board := cmp.Or(r.Boards[pair[0].BoardID], &Tally{})
	r.Boards[pair[0].BoardID] = board
	scores := scorePair(pair)
	for game, replay := range pair {
		r.Tally.add(scores[game])
		board.add(scores[game])
		for _, seat := range replay.Seats {
			r.Strikes[(seat.Seat+game)%2] += seat.Strikes
			if seat.Ruling() != nil {
				r.RuledTooSlow[(seat.Seat+game)%2]++
			}
		}
	}
	r.sample.Add((scores[0] + scores[1]) / 2)
	r.Elo, r.EloLow, r.EloHigh = r.sample.Elo()
	r.LLR = test.LLR(&r.sample)
	r.Stronger = [...]string{"b", "", "a"}[test.Decide(&r.sample)+1]
}

func scorePair(pair [2]*envelope.Replay) (scores [2]float64) {
	if a, b := pair[0], pair[1]; len(a.Scores) == 1 {
		// A forfeit shows in the rank, and loses to any score.
		score := share(cmp.Or(cmp.Compare(b.Ranks()[0], a.Ranks()[0]), cmp.Compare(a.Scores[0], b.Scores[0])))
		return [2]float64{score, score}
	}
	for game, replay := range pair {
		sum, comparisons := 0.0, 0.0
		ranks := replay.Ranks()
		for a := range ranks {
			for b := range ranks {
				if isA(game, a) && !isA(game, b) {
					sum += share(cmp.Compare(ranks[b], ranks[a]))
					comparisons++
				}
			}
		}
		scores[game] = sum / comparisons
	}
	return scores
}

// share turns a comparison into 0, a half or 1.
func share(comparison int) float64 { return float64(comparison+1) / 2 }
