package kalam

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

const kindScript = "script"

// Script returns an entrant that follows a JSON list with an item for each turn.
//
// Where the game's head has units, a string orders them all, and a list is cut
// or padded to their number. In other games an item is the action. After the
// end, or for anything else, the seat idles.
func Script(orders json.RawMessage) (Entrant, error) {
	s := script{source: orders}
	if err := json.Unmarshal(orders, &s.turns); err != nil {
		return nil, errors.New("a script must be a list, with an item for each turn")
	}
	return s, nil
}

// script is its own player, since it remembers nothing.
type script struct {
	source json.RawMessage
	turns  []json.RawMessage
	head   *model.Head
}

func (s script) Sign(record *envelope.Seat) { record.Kind, record.Script = kindScript, s.source }

func (s script) Sit(_ context.Context, terms terms.Terms, _ int) (Player, error) {
	var err error
	s.head, err = model.CompileHead(terms.Head)
	return s, err
}

func (s script) Act(_ context.Context, turn int, view json.RawMessage) (json.RawMessage, error) {
	if asked, err := s.head.Asks(view); !asked {
		return nil, err
	}
	var order json.RawMessage
	if turn < len(s.turns) && string(s.turns[turn]) != "null" {
		order = s.turns[turn]
	}
	if s.head == nil || order != nil && s.head.Kind() != "units" {
		return order, nil
	}
	idle, err := s.head.Idle(view)
	if err != nil || order == nil {
		return idle, err
	}
	var action, each []json.RawMessage
	if err := json.Unmarshal(idle, &action); err != nil {
		return nil, err
	}
	if order[0] == '"' {
		for i := range action {
			action[i] = order
		}
	} else if json.Unmarshal(order, &each) == nil {
		copy(action, each)
	}
	return json.Marshal(action)
}

func (script) Log() []byte  { return nil }
func (script) Close() error { return nil }
