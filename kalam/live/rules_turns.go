package live

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/kalam"
)

// turnRules play an ordinary cartridge through the referee. They hold each
// seat's action until all who are asked have answered. The action null is a
// missed turn, and takes a strike as it would on the ladder.
type turnRules struct{ *Game }

// turnState is both the state that is hashed and all that is kept.
type turnState struct {
	kalam.Bookmark
	MaxTurns int      `json:"maxTurns"`
	Seats    []string `json:"seats"`
	// Answers is by seat: the JSON of an action, or "".
	Answers []string `json:"answers"`
}

const (
	missedTurn      = "null"
	maxLegalActions = 512
)

// board reads a configuration: {"board": id, "maxTurns": n}, both optional.
func (r turnRules) board(configuration []byte) (board cartridge.Board, maxTurns int, err error) {
	most := r.Cartridge.Manifest.Limits.MaxTurns
	chosen := struct {
		Board    string `json:"board"`
		MaxTurns int    `json:"maxTurns"`
	}{DefaultBoard(r.Cartridge.Manifest).ID, most}
	decoder := json.NewDecoder(bytes.NewReader(configuration))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&chosen) != nil {
		return board, 0, invalid("configuration", "may hold only board, an id, and maxTurns, a whole number")
	}
	if chosen.MaxTurns < 1 || chosen.MaxTurns > most {
		return board, 0, invalid("configuration.maxTurns", fmt.Sprintf("must be from 1 to %d", most))
	}
	board, ok := r.Cartridge.Board(chosen.Board)
	if !ok {
		return board, 0, invalid("configuration.board", fmt.Sprintf("this game ships no board %.64q", chosen.Board))
	}
	return board, chosen.MaxTurns, nil
}

// DefaultBoard is where a cartridge is played unless a match names a board:
// the smallest of those with the fewest seats.
func DefaultBoard(manifest cartridge.Manifest) cartridge.BoardListing {
	if len(manifest.Boards) == 0 {
		return cartridge.BoardListing{}
	}
	return slices.MinFunc(manifest.Boards, func(a, b cartridge.BoardListing) int {
		return cmp.Or(a.Players-b.Players, a.Rows*a.Cols-b.Rows*b.Cols)
	})
}

func (r turnRules) seating(configuration []byte) (arcade.Seating, error) {
	board, _, err := r.board(configuration)
	seats := r.Manifest.Spec.Seats
	seats.Roles = []arcade.Role{{ID: "player", Title: "Player", Count: board.Players}}
	return seats, err
}

func (r turnRules) terms(maxTurns int) cartridge.Terms {
	terms := r.Cartridge.Terms()
	terms.MaxTurns = maxTurns
	return terms
}

// numericSeed is a seed's own number if it is one, and else a hash of it.
func numericSeed(seed string) uint64 {
	if number, err := strconv.ParseUint(seed, 10, 64); err == nil {
		return number
	}
	sum := sha256.Sum256([]byte(seed))
	return binary.BigEndian.Uint64(sum[:])
}

func (r turnRules) open(ctx context.Context, setup *Setup) (*position, error) {
	board, maxTurns, err := r.board(setup.Configuration)
	if err != nil {
		return nil, err
	}
	if board.Players != len(setup.Roster) {
		return nil, invalid("roster", fmt.Sprintf("the board seats %d", board.Players))
	}
	referee, err := kalam.Open(ctx, r.Cartridge, r.terms(maxTurns), cartridge.Opening{Board: board, Seed: numericSeed(setup.Seed)})
	if err != nil {
		return nil, err
	}
	state := turnState{Bookmark: referee.Bookmark(), MaxTurns: maxTurns, Answers: make([]string, board.Players)}
	for _, seat := range setup.Roster {
		state.Seats = append(state.Seats, seat.SeatID)
	}
	return r.settle(ctx, state, &position{})
}

func (r turnRules) act(ctx context.Context, p *position, seat int, payload []byte) (*position, *cartridge.Verdict, error) {
	if err := r.Cartridge.Terms().CheckAction(payload); err != nil {
		return nil, &cartridge.Verdict{Code: "INVALID_SCHEMA", Detail: err.Error()}, nil
	}
	if why := r.forbids(p.Views[seat], payload); why != "" {
		return nil, &cartridge.Verdict{Code: "NOT_LEGAL", Detail: why}, nil
	}
	var state turnState
	if err := json.Unmarshal(p.Kept, &state); err != nil {
		return nil, nil, err
	}
	answer, err := arcade.Canonical(payload) // A replay may spell the action another way.
	if err != nil {
		return nil, nil, err
	}
	state.Answers[seat] = string(answer)
	next := &position{Views: slices.Clone(p.Views), Public: p.Public}
	next.Views[seat].ToMove, next.Views[seat].Legal = false, []json.RawMessage{}
	next, err = r.settle(ctx, state, next)
	return next, nil, err
}

// forbids judges an action by the game's head. Without one, the cartridge makes
// what it can of any action.
func (r turnRules) forbids(v view, payload []byte) string {
	head := r.Cartridge.Manifest.Head
	switch {
	case !v.ToMove:
		return "This seat is not to move."
	case string(payload) == missedTurn || head == nil || len(head.Choices()) == 0:
		return ""
	}
	options, err := head.Options(v.State)
	if err != nil {
		return ""
	}
	picks, err := head.Picks(payload)
	if err != nil || len(picks) != options.Units || slices.ContainsFunc(picks, func(pick int) bool { return !slices.Contains(options.Legal, pick) }) {
		return fmt.Sprintf("An action makes %d of the legal choices, in the form of legalActions.", options.Units)
	}
	return ""
}

// settle plays turns until a seat is to move or the match is over.
func (r turnRules) settle(ctx context.Context, state turnState, p *position) (*position, error) {
	for p.Result == nil && !slices.ContainsFunc(p.Views, func(v view) bool { return v.ToMove }) {
		referee := kalam.Resume(r.Cartridge, r.terms(state.MaxTurns), state.Bookmark)
		if p.Views != nil {
			if err := state.playTurn(ctx, referee); err != nil {
				return nil, err
			}
		}
		if err := r.observe(ctx, state, p); err != nil {
			return nil, err
		}
		staying := slices.DeleteFunc(slices.Clone(state.Strikes), r.forfeits)
		if referee.Done() || len(staying) < min(2, len(state.Seats)) {
			if err := r.conclude(ctx, referee, state, p); err != nil {
				return nil, err
			}
		}
	}
	p.Kept, p.Turn = encode(state), state.Turn
	p.State = p.Kept
	return p, nil
}

func (r turnRules) forfeits(strikes int) bool { return strikes >= r.Cartridge.Terms().StrikeCeiling }

func (s *turnState) playTurn(ctx context.Context, referee *kalam.Referee) error {
	var actions []cartridge.Action
	for seat, answer := range s.Answers {
		if answer == missedTurn {
			referee.Strike(0, seat, &kalam.Strike{Cause: "no_action"})
		} else if answer != "" {
			actions = append(actions, cartridge.Action{Seat: seat, JSON: json.RawMessage(answer)})
		}
	}
	err := referee.Step(ctx, actions)
	s.Bookmark, s.Answers = referee.Bookmark(), make([]string, len(s.Seats))
	return err
}

func (r turnRules) look(ctx context.Context, p *position) error {
	var state turnState
	if err := json.Unmarshal(p.Kept, &state); err != nil {
		return err
	}
	return r.observe(ctx, state, p)
}

// observe leaves a seat its last view once the cartridge gives no more.
func (r turnRules) observe(ctx context.Context, state turnState, p *position) error {
	sight, err := r.Cartridge.ObserveLive(ctx, state.Wave)
	if err != nil {
		return err
	}
	if p.Views == nil {
		p.Views = slices.Repeat([]view{{Legal: []json.RawMessage{}}}, len(state.Seats))
	}
	if p.Public = sight.Public; p.Public == nil {
		p.Public = encode(map[string]int{"turn": state.Turn})
	}
	for i, seat := range sight.Seats {
		asked, err := r.Cartridge.Manifest.Head.Asks(seat.View)
		if err != nil {
			return badResult(err.Error())
		}
		v := view{State: seat.View, Feedback: seat.Feedback, Legal: []json.RawMessage{}}
		if v.ToMove = seat.ToMove && asked && state.Answers[i] == "" && !r.forfeits(state.Strikes[i]); v.ToMove {
			v.Legal = append(v.Legal, r.legalActions(seat)...)
		}
		p.Views[i] = v
	}
	return nil
}

// legalActions lists, for a head of many units, only the actions in which all do the same.
func (r turnRules) legalActions(seat cartridge.SeatSight) (legal []json.RawMessage) {
	head := r.Cartridge.Manifest.Head
	if seat.LegalActions != nil || head == nil {
		return seat.LegalActions
	}
	options, _ := head.Options(seat.View)
	for _, choice := range options.Legal[:min(len(options.Legal), maxLegalActions)] {
		if action, err := head.Action(slices.Repeat([]int{choice}, options.Units)); err == nil {
			legal = append(legal, action)
		}
	}
	if idle, _ := head.Idle(seat.View); legal == nil && idle != nil {
		legal = append(legal, idle)
	}
	return legal
}

type standing struct {
	SeatID string `json:"seatId"`
	Rank   int    `json:"rank"`
	Score  int64  `json:"score"`
}

// outcome is a result as the protocol's convention has it.
type outcome struct {
	Outcome      string     `json:"outcome"`
	WinnerSeatID string     `json:"winnerSeatId,omitempty"`
	Standings    []standing `json:"standings,omitempty"`
	Reason       string     `json:"reason,omitempty"`
}

func outcomeOf(standings []standing, reason string) json.RawMessage {
	result := outcome{Outcome: "draw", Standings: standings, Reason: reason}
	best := slices.MinFunc(standings, func(a, b standing) int { return a.Rank - b.Rank }).Rank
	leaders := slices.DeleteFunc(slices.Clone(standings), func(s standing) bool { return s.Rank > best })
	if len(standings) == 1 || len(leaders) > 1 && len(leaders) < len(standings) {
		result.Outcome = "complete"
	} else if len(leaders) == 1 {
		result.Outcome, result.WinnerSeatID = "win", leaders[0].SeatID
	}
	return encode(result)
}

func (r turnRules) conclude(ctx context.Context, referee *kalam.Referee, state turnState, p *position) error {
	results, err := referee.Results(ctx)
	if err != nil {
		return err
	}
	result, standings := results[0], make([]standing, len(state.Seats))
	if !referee.Done() {
		result.Reason = "forfeit"
	}
	for i, id := range state.Seats {
		standings[i] = standing{id, result.Ranks[i], result.Scores[i]}
		if r.forfeits(state.Strikes[i]) {
			standings[i].Rank += len(standings)
		}
		p.Views[i].ToMove, p.Views[i].Legal = false, []json.RawMessage{}
	}
	p.Result = outcomeOf(standings, result.Reason)
	return nil
}
