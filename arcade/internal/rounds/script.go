package rounds

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// scriptRules play a cartridge that takes one action or tick at a time. It has no
// turns, strikes or deltas for a referee to keep.
type scriptRules struct{ *Game }

func (r scriptRules) seating(configuration []byte) (arcade.Seating, error) {
	return r.Manifest.Spec.Seats, r.Document.CheckConfiguration(configuration)
}

func (r scriptRules) open(ctx context.Context, setup *Setup, _ version) (*Position, error) {
	opening := struct {
		MatchID string   `json:"match_id"`
		Seed    string   `json:"seed"`
		SeatIDs []string `json:"seat_ids"`
		Observe bool     `json:"observe"`
	}{MatchID: setup.MatchID, Seed: setup.Seed, Observe: true}
	for _, seat := range setup.Roster {
		opening.SeatIDs = append(opening.SeatIDs, seat.SeatID)
	}
	live, err := rawjson.Encode(opening)
	if err != nil {
		return nil, err
	}
	const request = `{"seeds":[0],"map":{"id":"live","players":%d,"configuration":%s},"live":%s}`
	seats := len(setup.Roster)
	answer, err := r.callLive(ctx, "worldgen", seats, fmt.Appendf(nil, request, seats, []byte(setup.Configuration), live))
	if err != nil {
		return nil, err
	}
	return answer.position(0, true)
}

func (r scriptRules) act(ctx context.Context, p *Position, seat int, action arcade.Action) (*Position, *verdict, error) {
	answer, err := r.step(ctx, p, fmt.Appendf(nil, `{"m":0,"seat":%d,"action":%s}`, seat, []byte(action.Payload)), 0, true)
	switch {
	case err != nil:
		return nil, nil, err
	case len(answer.verdicts) != 1:
		return nil, nil, badResult("the answer needs a verdict for each action")
	case answer.verdicts[0] != nil:
		return nil, answer.verdicts[0], nil
	}
	next, err := answer.position(p.Turn+1, true)
	return next, nil, err
}

func (r scriptRules) tick(ctx context.Context, p *Position, deltaMS int, observe bool) (*Position, error) {
	answer, err := r.step(ctx, p, nil, deltaMS, observe)
	if err != nil {
		return nil, err
	}
	return answer.position(p.Turn+1, observe)
}

// step plays actions, and then a tick if elapsedMS is set. Setting observe saves a call.
func (r scriptRules) step(ctx context.Context, p *Position, actions []byte, elapsedMS int, observe bool) (reply, error) {
	if err := p.readWave(); err != nil {
		return reply{}, err
	}
	const request = `{"wave_state":%s,"actions":[%s],"live":{"elapsed_ms":%d,"observe":%t,"unwatched":%t}}`
	return r.callLive(ctx, "step", p.wave.Seats[0], fmt.Appendf(nil, request, []byte(p.wave.State), actions, elapsedMS, observe, p.unwatched))
}

func (r scriptRules) look(ctx context.Context, p *Position) error {
	if err := p.readWave(); err != nil {
		return err
	}
	seen, err := r.observeLive(ctx, *p.wave)
	if err != nil {
		return err
	}
	return p.see(seen)
}

func (answer reply) position(turn int, observed bool) (*Position, error) {
	kept, err := rawjson.Encode(answer.wave)
	p := &Position{Kept: kept, State: answer.state, Result: answer.result, Turn: turn, events: answer.events, wave: new(answer.wave)}
	if err == nil && observed {
		err = p.see(answer.sight)
	}
	return p, err
}

func (p *Position) readWave() error {
	if p.wave != nil {
		return nil
	}
	return json.Unmarshal(p.Kept, &p.wave)
}

func (p *Position) see(seen sight) error {
	if seen.views == nil {
		return badResult("the rules gave no views")
	}
	for _, v := range seen.views {
		v.Legal = append([]json.RawMessage{}, v.Legal...)
		v.ToMove = len(v.Legal) > 0
		p.Views = append(p.Views, v)
	}
	p.Public = seen.public
	return nil
}
