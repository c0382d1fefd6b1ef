package rounds

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

// turnRules play an ordinary cartridge. They hold each seat's answer until all who
// are asked have given one, and then hand the turn to the ladder's referee. The
// referee alone strikes, ranks and says when the match is over.
type turnRules struct{ *Game }

// turnState is what a round keeps beside the referee's bookmark. The members of
// both make one JSON object, which is the state that replays hash.
type turnState struct {
	MaxTurns int      `json:"maxTurns"`
	Seats    []string `json:"seats"`
	// Answers is by seat, as [turnState.answerOf] spells them, or "" for none.
	Answers []string `json:"answers"`
	version
}

// A version names the rules to which a round of a cartridge keeps for good. Its
// first state holds it, so a replay and a saved table both say how they are played.
type version struct {
	// Semantics is the referee's, and is absent for semantics 1.
	Semantics int `json:"semantics,omitempty"`
	// Edition is that of the rules in this package, and is absent for the first.
	Edition int `json:"edition,omitempty"`
}

// latest is the version of new rounds.
var latest = version{Semantics: terms.LatestSemantics, Edition: 2}

func versionOf(state json.RawMessage) (v version) {
	_ = json.Unmarshal(state, &v) // A script's state may be anything, and its rules have no version.
	return v
}

// A match is a round of a cartridge during one transition.
type match struct {
	turnRules
	turnState
	referee *kalam.Referee
}

func (m *match) terms() terms.Terms {
	terms := m.Cartridge.Terms()
	terms.MaxTurns, terms.Semantics = m.MaxTurns, cmp.Or(m.Semantics, 1)
	return terms
}

func (r turnRules) open(ctx context.Context, setup *Setup, v version) (*Position, error) {
	board, maxTurns, err := r.board(setup.Configuration)
	if err != nil {
		return nil, err
	}
	if board.Players != len(setup.Roster) {
		return nil, refuse.Field("roster", "the board seats %d", board.Players)
	}
	if v.Edition > latest.Edition {
		return nil, fmt.Errorf("%w: live edition %d", kalam.ErrSemantics, v.Edition)
	}
	m := &match{turnRules: r, turnState: turnState{MaxTurns: maxTurns, Answers: make([]string, board.Players), version: v}}
	m.Seats = lo.Map(setup.Roster, func(seat arcade.RosterSeat, _ int) string { return seat.SeatID })
	opened, err := kalam.Open(ctx, r.Cartridge, m.terms(), cartridge.Opening{Board: board, Seed: NumericSeed(setup.Seed)})
	if err != nil {
		return nil, err
	}
	if m.referee, err = kalam.Resume(r.Cartridge, m.terms(), opened.Bookmark(), nil, m.vet()); err != nil {
		return nil, err
	}
	return m.settle(ctx, &Position{Views: blankViews(board.Players)})
}

func (r turnRules) resume(p *Position) (m *match, err error) {
	m = &match{turnRules: r}
	if err := json.Unmarshal(p.Kept, &m.turnState); err != nil {
		return nil, err
	}
	m.referee, err = kalam.Resume(r.Cartridge, m.terms(), p.Kept, p.given, m.vet())
	return m, err
}

// keep writes the match into a position.
func (m *match) keep(p *Position) *Position {
	bookmark := m.referee.Bookmark()
	p.Kept = slices.Concat(bookmark[:len(bookmark)-len("}")], []byte(","), rawjson.Of(m.turnState)[len("{"):])
	p.State, p.Turn = p.Kept, m.referee.Turn()
	return p
}

func (r turnRules) act(ctx context.Context, p *Position, seat int, action arcade.Action) (*Position, *verdict, error) {
	m, err := r.resume(p)
	if err != nil {
		return nil, nil, err
	}
	var rejected *verdict
	if m.Answers[seat], rejected = m.answerOf(p.Views[seat], action); rejected != nil {
		return nil, rejected, nil
	}
	next := &Position{Views: slices.Clone(p.Views), Public: p.Public, given: p.given}
	next.Views[seat].rest()
	if slices.ContainsFunc(next.Views, isAsked) {
		return m.keep(next), nil, nil
	}
	if err := m.playTurn(ctx); err != nil {
		return nil, nil, err
	}
	next, err = m.settle(ctx, next)
	return next, nil, err
}

// playTurn hands the referee the seats' answers, as the ladder does.
func (m *match) playTurn(ctx context.Context) error {
	// The referee weighs actions against the views that it has given.
	if !m.isFirstEdition() {
		if _, err := m.referee.Views(ctx); err != nil {
			return err
		}
	}
	var actions []cartridge.Action
	for seat, answer := range m.Answers {
		switch given := readAnswer(answer); {
		case given.Strike != nil:
			m.referee.Strike(0, seat, (*terms.Strike)(given.Strike))
		case given.Action != nil:
			actions = append(actions, cartridge.Action{Seat: seat, JSON: given.Action})
		}
	}
	clear(m.Answers)
	return m.referee.Step(ctx, actions)
}

// settle plays the turns on which nobody is asked, and fills in the position that follows.
func (m *match) settle(ctx context.Context, p *Position) (*Position, error) {
	for {
		if err := m.ask(ctx, p); err != nil {
			return nil, err
		}
		if m.isOver() || slices.ContainsFunc(p.Views, isAsked) {
			break
		}
		if err := m.referee.Step(ctx, nil); err != nil {
			return nil, err
		}
	}
	if err := m.show(ctx, p); err != nil {
		return nil, err
	}
	if m.isOver() {
		if err := m.conclude(ctx, p); err != nil {
			return nil, err
		}
	}
	p.events = m.conduct()
	return m.keep(p), nil
}

func (m *match) isOver() bool { return m.referee.Done() || m.isFirstEdition() && m.hasNoRival() }

// conduct tells each seat what the referee made of its answer, and everyone of a forfeit.
func (m *match) conduct() json.RawMessage {
	events := []raised{}
	for i, id := range m.Seats {
		if notes := m.referee.Notes(0, i); notes.Count > 0 {
			events = append(events, raised{"seat.warned", "seat", id, rawjson.Of(notes.Last)})
		}
		seat := m.referee.Seat(0, i)
		for _, strike := range seat.StrikeCauses {
			events = append(events, raised{"seat.struck", "seat", id, rawjson.Of(strike)})
			if seat.Forfeited {
				events = append(events, raised{forfeitEvent, "public", "", rawjson.Of(forfeit{id, strike.Cause})})
			}
		}
	}
	return rawjson.Of(events)
}

func (m *match) conclude(ctx context.Context, p *Position) error {
	results, err := m.referee.Results(ctx)
	if err != nil {
		return err
	}
	result := results[0]
	if !m.referee.Done() {
		result.Reason = cutShort
	}
	standings := make([]standing, len(m.Seats))
	for i, place := range envelope.Places(m.referee.Ranks(0, result)) {
		standings[i] = standing{m.Seats[i], place, result.Scores[i]}
		p.Views[i].rest()
	}
	p.Result = outcomeOf(standings, result.Reason)
	return nil
}
