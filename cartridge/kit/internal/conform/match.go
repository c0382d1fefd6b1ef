package conform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// match is the record of a wave of one.
type match struct {
	cartridge.Opening
	maxTurns int
	silent   bool // no seat ever acts

	opened exchange
	turns  []turn
	last   position
}

// newMatch is one of random play, or of silence if the game gives no choices.
func (s *suite) newMatch(board cartridge.Board, seed uint64, mostTurns int) *match {
	opening := cartridge.Opening{Board: board, Seed: seed}
	return &match{Opening: opening, maxTurns: min(mostTurns, s.game.Manifest.Limits.MaxTurns), silent: !s.canChoose()}
}

// position is a state and what finish says of it.
type position struct {
	state    string
	finished exchange
}

type turn struct {
	position          // before the step
	observed, stepped exchange
	views             []view
	actions           []action // one for each view
	delta             json.RawMessage
}

type view struct {
	M    int             `json:"m"`
	Seat int             `json:"seat"`
	View json.RawMessage `json:"view"`
	Ref  json.RawMessage `json:"ref"`
}

type observation struct {
	Views []view `json:"views"`
}

type action struct {
	M      int             `json:"m"`
	Seat   int             `json:"seat"`
	Action json.RawMessage `json:"action"`
}

type progress struct {
	State  *string           `json:"wave_state"`
	Done   []bool            `json:"done"`
	Ended  []int             `json:"ended"`
	Deltas []json.RawMessage `json:"replay_delta"`
	Faults []fault           `json:"faults"`
}

type fault struct {
	M       *int   `json:"m"`
	Seat    *int   `json:"seat"`
	Message string `json:"message"`
	Strike  bool   `json:"strike"`
}

func observeCall(state any) Call { return newCall(plugin.Observe, object{"wave_state": state}) }

func finishCall(state any) Call { return newCall(plugin.Finish, object{"wave_state": state}) }

func stepCall(state, actions any) Call {
	return newCall(plugin.Step, object{"wave_state": state, "actions": actions})
}

// at says where in the match err was met.
func (m *match) at(turn int, err error) error {
	if err == nil {
		return nil
	}
	play := "random play"
	if m.silent {
		play = "every seat silent"
	}
	return fmt.Errorf("board %s, seed %d, %s, turn %d: %w", m.Board.ID, m.Seed, play, turn, err)
}

// positionAt returns the position after that many turns, or the last.
func (m *match) positionAt(turn int) position {
	if turn < len(m.turns) {
		return m.turns[turn].position
	}
	return m.last
}

// result returns the one result in finish's answer.
func (p position) result() json.RawMessage {
	var answer struct{ Results []json.RawMessage }
	if json.Unmarshal(p.finished.output, &answer) != nil || len(answer.Results) != 1 {
		return nil
	}
	return answer.Results[0]
}

// eachTurn calls f for every recorded turn, until it fails.
func (s *suite) eachTurn(f func(m *match, t *turn) error) error {
	for _, m := range s.matches {
		for i := range m.turns {
			if err := f(m, &m.turns[i]); err != nil {
				return m.at(i, err)
			}
		}
	}
	return nil
}

// eachExchange calls f for every recorded call, until it fails.
func (s *suite) eachExchange(f func(exchange) error) error {
	return s.eachTurn(func(m *match, t *turn) error {
		exchanges := []exchange{t.observed, t.finished, t.stepped}
		if t == &m.turns[0] {
			exchanges = slices.Insert(exchanges, 0, m.opened)
		}
		if t == &m.turns[len(m.turns)-1] {
			exchanges = append(exchanges, m.last.finished)
		}
		for _, e := range exchanges {
			if err := f(e); err != nil {
				return err
			}
		}
		return nil
	})
}

// boardsBySize returns the game's boards, smallest first.
func (s *suite) boardsBySize() []cartridge.Board {
	boards := s.game.Boards()
	slices.SortStableFunc(boards, func(a, b cartridge.Board) int {
		return cmp.Or(cmp.Compare(a.Rows*a.Cols, b.Rows*b.Cols), cmp.Compare(a.Players, b.Players), cmp.Compare(len(a.JSON), len(b.JSON)))
	})
	return boards
}

// sampleBoards returns a few boards from the smallest to the largest.
func (s *suite) sampleBoards() (sample []cartridge.Board) {
	const most = 6
	boards := s.boardsBySize()
	if len(boards) <= most {
		return boards
	}
	for i := range most {
		sample = append(sample, boards[i*(len(boards)-1)/(most-1)])
	}
	return sample
}

// record plays a match, holding each answer to the shape that the host reads.
// each sees every turn as it is played.
func (s *suite) record(m *match, each func(turn)) error {
	var opened struct {
		State          *string `json:"wave_state"`
		Matches, Seats int
	}
	var err error
	m.opened, err = s.ask(newCall(plugin.Worldgen, object{"seeds": []uint64{m.Seed}, "map": m.Board.JSON, "max_turns": m.maxTurns}), &opened)
	if err == nil && (opened.State == nil || opened.Matches != 1 || opened.Seats != m.Board.Players) {
		err = m.opened.fail("worldgen must answer with a wave_state, matches 1 and seats %d", m.Board.Players)
	}
	if err != nil {
		return m.at(0, err)
	}

	random := rand.New(rand.NewPCG(m.Seed, 0))
	if m.silent {
		random = nil
	}
	m.last.state = *opened.State
	for played, done := 0, false; ; played++ {
		if m.last.finished, err = s.ask(finishCall(m.last.state)); err != nil || done {
			return m.at(played, err)
		}
		t := turn{position: m.last}
		if m.last.state, done, err = s.playTurn(&t, m.Board.Players, random); err != nil {
			return m.at(played, err)
		}
		if !done && played+1 == m.maxTurns {
			return m.at(played, t.stepped.fail("the match goes on past max_turns, %d", m.maxTurns))
		}
		each(t)
	}
}

func (s *suite) playTurn(t *turn, seats int, random *rand.Rand) (state string, done bool, err error) {
	var seen observation
	if t.observed, err = s.ask(observeCall(t.state), &seen); err != nil {
		return "", false, err
	}
	t.views = seen.Views
	if len(t.views) != seats {
		return "", false, t.observed.fail("observe gives %d views for %d seats; every seat of a live match gets one", len(t.views), seats)
	}
	for seat, v := range t.views {
		if v.M != 0 || v.Seat != seat || v.View == nil {
			return "", false, t.observed.fail("views[%d] must have m 0, seat %d and a view", seat, seat)
		}
	}
	if t.actions, err = s.choose(t.observed.Call, t.views, random); err != nil {
		return "", false, err
	}

	var next progress
	if t.stepped, err = s.ask(stepCall(t.state, t.actions), &next); err != nil {
		return "", false, err
	}
	if next.State == nil || len(next.Done) != 1 || len(next.Deltas) != 1 || string(rawjson.Member(next.Deltas[0], "m")) != "0" {
		return "", false, t.stepped.fail("step must answer with a wave_state, one flag in done, and one replay_delta whose m is 0")
	}
	if next.Done[0] != slices.Equal(next.Ended, []int{0}) {
		return "", false, t.stepped.fail("done is %v but ended is %v", next.Done, next.Ended)
	}
	t.delta = next.Deltas[0]
	return *next.State, next.Done[0], t.checkFaults(next.Faults)
}

func (t *turn) checkFaults(faults []fault) error {
	for i, f := range faults {
		if f.M == nil || *f.M != 0 || f.Seat == nil || *f.Seat < 0 || *f.Seat >= len(t.actions) || f.Message == "" {
			return t.stepped.fail("faults[%d] needs an m and a seat of this wave, and a message", i)
		}
		if chosen := t.actions[*f.Seat].Action; f.Strike && chosen != nil {
			return t.stepped.fail("seat %d is struck for %.60s (%.200s), which the head lets a model choose", *f.Seat, chosen, f.Message)
		}
	}
	return nil
}

// choose gives each seat that is to move a legal action at random, through the
// game's head. Without a head that lists choices, or without random, seats are silent.
func (s *suite) choose(observe Call, views []view, random *rand.Rand) ([]action, error) {
	actions := make([]action, len(views))
	for i, v := range views {
		actions[i] = action{M: v.M, Seat: v.Seat}
		if random == nil || !s.canChoose() || string(rawjson.Member(v.View, "to_move")) == "false" {
			continue
		}
		var err error
		if actions[i].Action, err = s.game.Head().Random(v.View, random.IntN); err != nil {
			return nil, observe.fail("the head cannot read seat %d's view: %v", v.Seat, err)
		}
	}
	return actions, nil
}

func (s *suite) canChoose() bool {
	head := s.game.Head()
	return head != nil && len(head.Choices()) > 0
}
