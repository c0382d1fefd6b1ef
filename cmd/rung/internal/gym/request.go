package gym

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
)

const maxRequestBytes = 256 << 20

type request struct {
	Op      string            `json:"op"`
	Seed    *uint64           `json:"seed"`
	Actions []json.RawMessage `json:"actions"`
	Picks   [][]int           `json:"picks"`
}

// Serve answers each line of in with a line on out, until "close" or the end of
// in. An error is also written to out, as the last line.
func Serve(ctx context.Context, config Config, in io.Reader, out io.Writer) (err error) {
	e := &env{Config: config}
	w := bufio.NewWriterSize(out, 256<<10)
	defer func() {
		if err != nil {
			Refuse(w, err)
		}
		err = errors.Join(err, w.Flush(), e.close())
	}()
	if err := errors.Join(json.NewEncoder(w).Encode(e.hello()), w.Flush()); err != nil {
		return err
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRequestBytes)
	for n := 1; lines.Scan(); n++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		var r request
		if json.Unmarshal(line, &r) != nil {
			return userfile.JSON(fmt.Sprintf("line %d", n), line, &r) // for its wording
		}
		if r.Op == "close" {
			return nil
		}
		stepped, err := e.answer(ctx, r)
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		e.writeReply(w, stepped)
		if err := w.Flush(); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a request is at most %d MiB", maxRequestBytes>>20)
	}
	return lines.Err()
}

// Refuse writes the protocol's last line. The trainer may be gone by then.
func Refuse(out io.Writer, err error) {
	_ = json.NewEncoder(out).Encode(struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
	}{false, err.Error()})
}

func (e *env) answer(ctx context.Context, r request) (stepped []*group, err error) {
	switch {
	case r.Op == "reset" && r.Seed != nil:
		return nil, e.reset(ctx, *r.Seed)
	case r.Op == "reset", r.Op == "observe" && e.slots == nil:
		return nil, e.reset(ctx, e.Seed)
	case r.Op == "observe":
		return nil, nil
	case r.Op != "step":
		return nil, fmt.Errorf(`"op" must be "observe", "step", "reset" or "close", not %.32q`, r.Op)
	case e.slots == nil:
		return nil, errors.New(`"observe" comes before the first "step"`)
	case (r.Actions == nil) == (r.Picks == nil):
		return nil, errors.New(`"step" takes one of "actions" and "picks"`)
	}
	orders := lo.Map(r.Actions, func(action json.RawMessage, _ int) order { return order{json: action} })
	for _, picks := range r.Picks {
		orders = append(orders, order{picks: picks})
	}
	return e.step(ctx, orders)
}

// An order is a seat's action as the trainer gave it: JSON, or indices of the
// head's choices. With neither, the seat is silent.
type order struct {
	json  json.RawMessage
	picks []int
}

func (o order) action(head *model.Head, terms terms.Terms) (action []byte, err error) {
	switch {
	case o.picks != nil && head == nil:
		return nil, errors.New(`the game has no head, so it takes "actions" and not "picks"`)
	case o.picks != nil:
		action, err = head.Action(o.picks)
	case o.json == nil || string(o.json) == "null":
		return nil, nil
	case o.json[0] == '"' && head != nil && head.Kind() == "units":
		action, err = spell(o.json, head.Choices())
	default:
		action = o.json
	}
	if err != nil {
		return nil, err
	}
	// The referee would make this a strike, which a trainer would never see.
	return action, terms.CheckAction(action)
}

// spell expands a string with a character for each unit. One that is no choice
// becomes null, which leaves its unit without an order.
func spell(text json.RawMessage, choices []json.RawMessage) ([]byte, error) {
	var letters string
	if err := json.Unmarshal(text, &letters); err != nil {
		return nil, err
	}
	action := append(make([]byte, 0, 4*len(letters)+2), '[')
	for i, letter := range letters {
		if i > 0 {
			action = append(action, ',')
		}
		choice := json.RawMessage("null")
		if at := slices.IndexFunc(choices, func(c json.RawMessage) bool { return c[0] == '"' && string(c[1:len(c)-1]) == string(letter) }); at >= 0 {
			choice = choices[at]
		}
		action = append(action, choice...)
	}
	return append(action, ']'), nil
}
