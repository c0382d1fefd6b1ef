package live

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// scriptRules play a cartridge that takes one action or tick at a time.
type scriptRules struct{ *Game }

func (r scriptRules) seating(configuration []byte) (arcade.Seating, error) {
	return r.Manifest.Spec.Seats, r.Document.CheckConfiguration(configuration)
}

func (r scriptRules) open(ctx context.Context, setup *Setup, _ int) (*position, error) {
	opening := cartridge.LiveOpening{MatchID: setup.MatchID, Seed: setup.Seed}
	for _, seat := range setup.Roster {
		opening.SeatIDs = append(opening.SeatIDs, seat.SeatID)
	}
	opening.Board.Players = len(setup.Roster)
	opening.Board.JSON = fmt.Appendf(nil, `{"id":"live","players":%d,"configuration":%s}`, len(setup.Roster), []byte(setup.Configuration))
	turn, err := r.Cartridge.WorldgenLive(ctx, opening)
	if err != nil {
		return nil, err
	}
	return r.position(turn, 0, true)
}

func (r scriptRules) act(ctx context.Context, p *position, seat int, action arcade.Action) (*position, *cartridge.Verdict, error) {
	turn, err := r.step(ctx, p, cartridge.LiveStep{Actions: []cartridge.Action{{Seat: seat, JSON: action.Payload}}, Observe: true})
	if err != nil {
		return nil, nil, err
	}
	if verdict := turn.Verdicts[0]; verdict != nil {
		return nil, verdict, nil
	}
	next, err := r.position(turn, p.Turn+1, true)
	return next, nil, err
}

func (r scriptRules) tick(ctx context.Context, p *position, deltaMS int, observe bool) (*position, error) {
	turn, err := r.step(ctx, p, cartridge.LiveStep{ElapsedMS: deltaMS, Observe: observe})
	if err != nil {
		return nil, err
	}
	return r.position(turn, p.Turn+1, observe)
}

func (r scriptRules) step(ctx context.Context, p *position, step cartridge.LiveStep) (cartridge.LiveTurn, error) {
	if err := p.readWave(); err != nil {
		return cartridge.LiveTurn{}, err
	}
	step.Unwatched = p.unwatched
	return r.Cartridge.StepLive(ctx, *p.wave, step)
}

func (r scriptRules) look(ctx context.Context, p *position) error {
	if err := p.readWave(); err != nil {
		return err
	}
	sight, err := r.Cartridge.ObserveLive(ctx, *p.wave)
	if err != nil {
		return err
	}
	return p.see(sight)
}

func (scriptRules) position(turn cartridge.LiveTurn, count int, observed bool) (*position, error) {
	kept, err := turn.Wave.MarshalJSON()
	p := &position{Kept: kept, State: turn.State, Result: turn.Result, Turn: count, events: turn.Events, wave: &turn.Wave}
	if err == nil && observed {
		err = p.see(turn.Sight)
	}
	return p, err
}

func (p *position) readWave() error {
	if p.wave != nil {
		return nil
	}
	return json.Unmarshal(p.Kept, &p.wave)
}

func (p *position) see(sight cartridge.Sight) error {
	if len(sight.Seats) == 0 {
		return badResult("the rules gave no views")
	}
	for _, seat := range sight.Seats {
		legal := append([]json.RawMessage{}, seat.LegalActions...)
		p.Views = append(p.Views, view{State: seat.View, Legal: legal, Feedback: seat.Feedback, ToMove: len(legal) > 0})
	}
	p.Public = sight.Public
	return nil
}
