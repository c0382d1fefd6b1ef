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
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/terms"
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
	// Answers is by seat: the JSON of an action, ruledTooSlow, writtenNull, or "".
	Answers []string `json:"answers"`
	// Semantics is absent from the states of semantics 1, whose hashes replays hold.
	Semantics int `json:"semantics,omitempty"`
}

func (s *turnState) semantics() int { return cmp.Or(s.Semantics, 1) }

const (
	missedTurn = "null"
	// ruledTooSlow is the trace of a missed turn with which the host records its ruling on a bot.
	ruledTooSlow = "ruled-too-slow"
	// asWritten is the trace of a bot's action. A bot cannot be asked to try again, so its
	// action goes to the referee unchecked, and fares as it would on the ladder.
	asWritten = "as-written"
	// writtenNull is the answer of a bot that wrote null, which is not a missed turn.
	writtenNull     = "written-null"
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
func DefaultBoard(m manifest.Manifest) manifest.BoardListing {
	if len(m.Boards) == 0 {
		return manifest.BoardListing{}
	}
	return slices.MinFunc(m.Boards, func(a, b manifest.BoardListing) int {
		return cmp.Or(a.Players-b.Players, a.Rows*a.Cols-b.Rows*b.Cols)
	})
}

func (r turnRules) seating(configuration []byte) (arcade.Seating, error) {
	board, _, err := r.board(configuration)
	seats := r.Manifest.Spec.Seats
	seats.Roles = []arcade.Role{{ID: "player", Title: "Player", Count: board.Players}}
	return seats, err
}

func (r turnRules) terms(state turnState) terms.Terms {
	terms := r.Cartridge.Terms()
	terms.MaxTurns, terms.Semantics = state.MaxTurns, state.semantics()
	return terms
}

func (r turnRules) resume(state turnState) *kalam.Referee {
	return kalam.Resume(r.Cartridge, r.terms(state), state.Bookmark)
}

// numericSeed is a seed's own number if it is one, and else a hash of it.
func numericSeed(seed string) uint64 {
	if number, err := strconv.ParseUint(seed, 10, 64); err == nil {
		return number
	}
	sum := sha256.Sum256([]byte(seed))
	return binary.BigEndian.Uint64(sum[:])
}

func (r turnRules) open(ctx context.Context, setup *Setup, semantics int) (*position, error) {
	board, maxTurns, err := r.board(setup.Configuration)
	if err != nil {
		return nil, err
	}
	if board.Players != len(setup.Roster) {
		return nil, invalid("roster", fmt.Sprintf("the board seats %d", board.Players))
	}
	state := turnState{MaxTurns: maxTurns, Answers: make([]string, board.Players)}
	if semantics != 1 {
		state.Semantics = semantics
	}
	referee, err := kalam.Open(ctx, r.Cartridge, r.terms(state), cartridge.Opening{Board: board, Seed: numericSeed(setup.Seed)})
	if err != nil {
		return nil, err
	}
	state.Bookmark = referee.Bookmark()
	for _, seat := range setup.Roster {
		state.Seats = append(state.Seats, seat.SeatID)
	}
	return r.settle(ctx, state, &position{})
}

func (r turnRules) act(ctx context.Context, p *position, seat int, action arcade.Action) (*position, *cartridge.Verdict, error) {
	payload := action.Payload
	if err := r.Cartridge.Terms().CheckAction(payload); err != nil {
		return nil, &cartridge.Verdict{Code: "INVALID_SCHEMA", Detail: err.Error()}, nil
	}
	if why := r.forbids(p.Views[seat], action); why != "" {
		return nil, &cartridge.Verdict{Code: "NOT_LEGAL", Detail: why}, nil
	}
	var state turnState
	if err := json.Unmarshal(p.Kept, &state); err != nil {
		return nil, nil, err
	}
	answer, err := arcade.Canonical(payload) // A replay may spell the action another way.
	if err != nil {
		return nil, &cartridge.Verdict{Code: "INVALID_SCHEMA", Detail: err.Error()}, nil
	}
	switch isNull := string(answer) == missedTurn; {
	case isNull && action.Trace == ruledTooSlow:
		state.Answers[seat] = ruledTooSlow
	case isNull && action.Trace == asWritten:
		state.Answers[seat] = writtenNull
	default:
		state.Answers[seat] = string(answer)
	}
	next := &position{Views: slices.Clone(p.Views), Public: p.Public}
	next.Views[seat].ToMove, next.Views[seat].Legal = false, []json.RawMessage{}
	next, err = r.settle(ctx, state, next)
	return next, nil, err
}

// forbids judges an action by the game's head. Without one, the cartridge makes
// what it can of any action.
func (r turnRules) forbids(v view, action arcade.Action) string {
	head, payload := r.Cartridge.Manifest.Head, action.Payload
	switch {
	case !v.ToMove:
		return "This seat is not to move."
	case action.Trace == asWritten || string(payload) == missedTurn || head == nil || len(head.Choices()) == 0:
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
	var events []raised
	for p.Result == nil && !slices.ContainsFunc(p.Views, func(v view) bool { return v.ToMove }) {
		referee := r.resume(state)
		if p.Views != nil {
			if err := state.playTurn(ctx, referee); err != nil {
				return nil, err
			}
			events = append(events, state.conduct(referee)...)
		}
		if err := r.observe(ctx, referee, state, p); err != nil {
			return nil, err
		}
		if referee.Done() || state.decidedByForfeits(referee) {
			if err := r.conclude(ctx, referee, state, p); err != nil {
				return nil, err
			}
		}
	}
	if events != nil {
		p.events = encode(events)
	}
	p.Kept, p.Turn = encode(state), state.Turn
	p.State = p.Kept
	return p, nil
}

// decidedByForfeits reports whether no rival is left. The last seat must first
// make as many moves as any other did, since to forfeit on the same one is a tie.
func (s *turnState) decidedByForfeits(referee *kalam.Referee) bool {
	var staying []int
	lasted := 0
	for i := range s.Seats {
		if seat := referee.Seat(0, i); seat.Forfeited {
			lasted = max(lasted, seat.ForfeitMove)
		} else {
			staying = append(staying, i)
		}
	}
	if len(staying) == 1 && len(s.Seats) > 1 {
		return lasted == 0 || s.Moves[staying[0]] >= lasted
	}
	return len(staying) == 0
}

func (s *turnState) playTurn(ctx context.Context, referee *kalam.Referee) error {
	var actions []cartridge.Action
	for seat, answer := range s.Answers {
		switch answer {
		case "":
		case missedTurn:
			referee.Strike(0, seat, &kalam.Strike{Cause: "no_action", Message: "the seat gave no legal action"})
		case ruledTooSlow:
			referee.Strike(0, seat, &kalam.Strike{Cause: envelope.CauseTooSlow, Message: guard.TooSlow.Error()})
		case writtenNull:
			actions = append(actions, cartridge.Action{Seat: seat, JSON: json.RawMessage("null")})
		default:
			actions = append(actions, cartridge.Action{Seat: seat, JSON: json.RawMessage(answer)})
		}
	}
	err := referee.Step(ctx, actions)
	s.Bookmark, s.Answers = referee.Bookmark(), make([]string, len(s.Seats))
	return err
}

// conduct tells each seat what the referee made of its action in the turn just
// played, and everyone of a forfeit.
func (s *turnState) conduct(referee *kalam.Referee) (events []raised) {
	for i, id := range s.Seats {
		if notes := referee.Notes(0, i); notes.Count > 0 {
			events = append(events, raised{"seat.warned", "seat", id, encode(notes.Last)})
		}
		seat := referee.Seat(0, i)
		for _, strike := range seat.StrikeCauses {
			events = append(events, raised{"seat.struck", "seat", id, encode(strike)})
			if seat.Forfeited {
				events = append(events, raised{forfeitEvent, "public", "", encode(forfeit{id, strike.Cause})})
			}
		}
	}
	return events
}

func (r turnRules) look(ctx context.Context, p *position) error {
	var state turnState
	if err := json.Unmarshal(p.Kept, &state); err != nil {
		return err
	}
	return r.observe(ctx, r.resume(state), state, p)
}

// observe leaves a seat its last view once the cartridge gives no more.
func (r turnRules) observe(ctx context.Context, referee *kalam.Referee, state turnState, p *position) error {
	sight, err := referee.Sight(ctx)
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
		if v.ToMove = seat.ToMove && asked && state.Answers[i] == "" && !referee.Seat(0, i).Forfeited; v.ToMove {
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

func (r turnRules) conclude(ctx context.Context, referee *kalam.Referee, state turnState, p *position) error {
	results, err := referee.Results(ctx)
	if err != nil {
		return err
	}
	result, standings := results[0], make([]standing, len(state.Seats))
	if !referee.Done() {
		result.Reason = "forfeit"
	}
	places := envelope.Places(referee.Ranks(0, result))
	for i, id := range state.Seats {
		standings[i] = standing{id, places[i], result.Scores[i]}
		p.Views[i].ToMove, p.Views[i].Legal = false, []json.RawMessage{}
	}
	p.Result = outcomeOf(standings, result.Reason)
	return nil
}
