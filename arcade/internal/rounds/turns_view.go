package rounds

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/rawjson"
)

const maxLegalActions = 512

func (r turnRules) look(ctx context.Context, p *Position) error {
	m, err := r.resume(p)
	if err != nil {
		return err
	}
	seen := Position{Views: blankViews(len(m.Seats))}
	if err := m.ask(ctx, &seen); err != nil {
		return err
	}
	if err := m.show(ctx, &seen); err != nil {
		return err
	}
	p.Views, p.Public, p.given = seen.Views, seen.Public, seen.given
	return nil
}

// ask fills in the referee's views. A seat keeps its last once the cartridge gives no more.
func (m *match) ask(ctx context.Context, p *Position) error {
	if m.referee.Done() {
		return nil
	}
	views, err := m.referee.Views(ctx)
	if err != nil {
		return err
	}
	if !m.isFirstEdition() { // Its referee weighs no action against a view.
		p.given = views
	}
	for _, view := range views {
		decides, err := m.Cartridge.Head().Asks(view.JSON)
		if err != nil && view.ToMove {
			return badResult(err.Error())
		}
		p.Views[view.Seat] = View{
			State: view.JSON, Legal: []json.RawMessage{},
			ToMove:    view.ToMove && decides && m.Answers[view.Seat] == "",
			forfeited: m.referee.Seat(0, view.Seat).Forfeited,
		}
	}
	return nil
}

// show adds what only live play has: the spectators' view, feedback and legal actions.
// They decide nothing, so if an action has broken them the match goes on without.
func (m *match) show(ctx context.Context, p *Position) error {
	wave := m.referee.Wave()
	seen, err := m.sightOf(ctx, wave)
	if err != nil && !wave.Provokable(err) {
		return err
	}
	if p.Public = seen.public; p.Public == nil {
		p.Public = rawjson.Of(map[string]int{"turn": m.referee.Turn()})
	}
	for i := range p.Views {
		v := &p.Views[i]
		var listed []json.RawMessage
		if seen.views != nil {
			v.Feedback, listed = seen.views[i].Feedback, seen.views[i].Legal
		}
		if v.ToMove && listed == nil {
			listed = m.headActions(v.State)
		}
		if v.ToMove {
			v.Legal = append(v.Legal, listed...)
		}
	}
	return nil
}

func (m *match) sightOf(ctx context.Context, of cartridge.Wave) (sight, error) {
	var kept wave
	if err := json.Unmarshal(rawjson.Of(of), &kept); err != nil {
		return sight{}, err
	}
	return m.observeLive(ctx, kept)
}

// headActions lists, for a head of many units, only the actions in which all do the same.
func (m *match) headActions(view json.RawMessage) (legal []json.RawMessage) {
	head := m.Cartridge.Head()
	if head == nil {
		return nil
	}
	options, _ := head.Options(view)
	for _, choice := range options.Legal[:min(len(options.Legal), maxLegalActions)] {
		if action, err := head.Action(slices.Repeat([]int{choice}, options.Units)); err == nil {
			legal = append(legal, action)
		}
	}
	if idle, _ := head.Idle(view); legal == nil && idle != nil {
		legal = append(legal, idle)
	}
	return legal
}
