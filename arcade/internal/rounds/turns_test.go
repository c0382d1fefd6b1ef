package rounds_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An erratic plays a seat by a function of its seed, the turn and the view. So it
// gives a live round and the ladder the same answers for as long as they agree.
type erratic struct {
	game *rounds.Game
	seed uint64
	// lapses is the share of its turns on which it gives no legal action.
	lapses float64
	// odd are the actions that it writes then.
	odd []string
}

func (e erratic) Sit(context.Context, terms.Terms, int) (kalam.Player, error) { return e, nil }
func (erratic) Sign(*envelope.Seat)                                           {}
func (erratic) Log() []byte                                                   { return nil }
func (erratic) Close() error                                                  { return nil }

func (e erratic) Act(_ context.Context, turn int, view json.RawMessage) (json.RawMessage, error) {
	head := e.game.Cartridge.Head()
	if asked, err := head.Asks(view); !asked {
		return nil, err
	}
	random := rand.New(rand.NewPCG(e.seed, uint64(turn)))
	if random.Float64() < e.lapses {
		return e.lapse(random)
	}
	if head == nil {
		return json.RawMessage(`"a"`), nil
	}
	options := must(head.Options(view))
	if len(options.Legal) == 0 {
		return head.Idle(view)
	}
	// The last choice is the likeliest, since with it a cycle rides on and its match lasts.
	pick := options.Legal[min(random.IntN(3*len(options.Legal)), len(options.Legal)-1)]
	return head.Action(slices.Repeat([]int{pick}, options.Units))
}

func (e erratic) lapse(random *rand.Rand) (json.RawMessage, error) {
	switch roll := random.IntN(20); {
	case roll == 0:
		return nil, &terms.Strike{Cause: envelope.CauseTooSlow}
	case roll < 3:
		return nil, nil
	case roll < 5:
		return nil, rounds.NoAction()
	case roll < 7:
		return nil, &terms.Strike{Cause: "trap", Message: "the program crashed", Wrote: []byte(strings.Repeat("\xff<", 200))}
	}
	return json.RawMessage(e.odd[random.IntN(len(e.odd))]), nil
}

// A finding is all that a live round and the ladder must agree on.
type finding struct {
	Places    []int
	Scores    []int64
	Reason    string
	Turns     int
	Strikes   [][]envelope.Strike
	Warnings  []int
	Forfeited []bool
}

func newFinding(seats int) finding {
	return finding{Strikes: make([][]envelope.Strike, seats), Warnings: make([]int, seats), Forfeited: make([]bool, seats)}
}

func (f *finding) strike(seat int, strike envelope.Strike) {
	if strike.Cause == envelope.CauseTooSlow {
		strike.Message = "" // A live replay keeps only the ruling.
	}
	f.Strikes[seat] = append(f.Strikes[seat], strike)
}

type fixture struct {
	game     *rounds.Game
	board    cartridge.Board
	maxTurns int
	seed     uint64
	players  []erratic
}

func (f fixture) onTheLadder(t *testing.T) finding {
	match := kalam.Match{Board: f.board, Seed: f.seed, Terms: f.game.Cartridge.Terms()}
	match.Terms.MaxTurns = f.maxTurns
	for _, player := range f.players {
		match.Seats = append(match.Seats, kalam.Seat{Entrant: player})
	}
	outcome := must(kalam.Play(t.Context(), f.game.Cartridge, match))
	replay, found := outcome.Replay, newFinding(len(f.players))
	found.Places, found.Scores, found.Reason, found.Turns = replay.Places(), replay.Scores, replay.Reason, replay.Turns
	for i, seat := range replay.Seats {
		for _, strike := range seat.StrikeCauses {
			found.strike(i, strike)
		}
		found.Warnings[i], found.Forfeited[i] = outcome.Notes[i].Count, seat.Forfeited
	}
	return found
}

// live has the seats answer in a random order, and now and then saves and restores the round.
func (f fixture) live(t *testing.T) (finding, arcade.Replay) {
	configuration := fmt.Appendf(nil, `{"board":%q,"maxTurns":%d}`, f.board.ID, f.maxTurns)
	roster := rounds.Roster(must(f.game.Seats("test0000", configuration)))
	round := must(rounds.Deal(t.Context(), f.game, rounds.Setup{
		MatchID: "mat_test0000", Seed: strconv.FormatUint(f.seed, 10), Configuration: configuration, Roster: roster,
	}))
	round.Start(1)
	var pages []rounds.Page
	for random := rand.New(rand.NewPCG(f.seed, 0)); !round.Ended; {
		seat := random.IntN(len(roster))
		must(0, round.Look(t.Context()))
		if !round.Position.Views[seat].ToMove {
			continue
		}
		answer, err := f.players[seat].Act(t.Context(), round.Position.Turn, round.Position.Views[seat].State)
		strike, _ := errors.AsType[*terms.Strike](err)
		action := round.BotAction(seat, answer, strike, "")
		if reflect.DeepEqual(strike, rounds.NoAction()) {
			action = round.MissedTurn(seat, "")
		}
		if result := must(round.Act(t.Context(), action)); result.Disposition != arcade.Accepted {
			t.Fatalf("seed %d: %.100s gave %+v", f.seed, answer, result)
		}
		page, _ := round.TakePage()
		pages = append(pages, page)
		if random.IntN(4) == 0 {
			round = rounds.Restore(f.game, throughJSON(*round.Saved()))
		}
	}
	replay := throughJSON(round.ReplayOf(pages))
	return findingOf(round, replay), replay
}

func throughJSON[T any](value T) (read T) {
	must(0, json.Unmarshal(must(json.Marshal(value)), &read))
	return read
}

func findingOf(round *rounds.Round, replay arcade.Replay) finding {
	var result struct {
		Reason    string
		Standings []struct {
			Rank  int
			Score int64
		}
	}
	must(0, json.Unmarshal(round.Result(), &result))
	found := newFinding(len(replay.Roster))
	found.Reason, found.Turns = result.Reason, round.Position.Turn
	for i, standing := range result.Standings {
		found.Places, found.Scores = append(found.Places, standing.Rank), append(found.Scores, standing.Score)
		for _, event := range replay.Events {
			switch id := replay.Roster[i].SeatID; {
			case event.Type == "seat.struck" && event.AudienceID == id:
				var strike envelope.Strike
				must(0, json.Unmarshal(event.Payload, &strike))
				found.strike(i, strike)
			case event.Type == "seat.warned" && event.AudienceID == id:
				found.Warnings[i]++
			case event.Type == "seat.forfeited" && strings.Contains(string(event.Payload), id):
				found.Forfeited[i] = true
			}
		}
	}
	return found
}

func TestALiveRoundAndTheLadderGiveTheSameResult(t *testing.T) {
	t.Parallel()
	junk := []string{`null`, `99`, `{"a":`, `1.0`, `1e999`, "\"\xff\"", ``, `"` + strings.Repeat("x", 64<<10) + `"`}
	for _, c := range []struct {
		game     func() *rounds.Game
		board    string
		maxTurns int
		odd      []string
	}{
		{roundstest.Reversi, "small", 24, slices.Concat(junk, []string{`0`, `{"col":0,"row":0}`})},
		{releasedCycles, "duel-2p", 12, slices.Concat(junk, []string{`["-","-"]`, `["n"]`, `[]`})},
		{roundstest.Cycles, "crossing-4p", 12, slices.Concat(junk, []string{`["-","-"]`, `["n"]`, `[]`})},
		{roundstest.Fragile, "plain", 9, slices.Concat(junk, []string{`"crash"`, `"oil"`, `"water"`, `"then observe"`, `"then frame"`, `"then finish"`})},
	} {
		t.Run(c.board, func(t *testing.T) {
			t.Parallel()
			playedOn := 0
			for seed := range uint64(25) {
				f := fixture{game: c.game(), maxTurns: c.maxTurns, seed: seed}
				f.board, _ = f.game.Cartridge.Board(c.board)
				random := rand.New(rand.NewPCG(seed, 1))
				for range f.board.Players {
					f.players = append(f.players, erratic{game: f.game, seed: random.Uint64(), lapses: []float64{0, 0.3, 0.9, 1}[random.IntN(4)], odd: c.odd})
				}
				want := f.onTheLadder(t)
				got, replay := f.live(t)
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d:\n  live %+v\nladder %+v", seed, got, want)
				}
				if found := must(rounds.Verify(t.Context(), f.game, replay)); !found.Valid {
					t.Fatalf("seed %d: the replay does not verify: %s", seed, found.Detail)
				}
				for seat, strikes := range want.Strikes {
					if want.Forfeited[seat] && strikes[len(strikes)-1].Turn+2 < want.Turns {
						playedOn++
					}
				}
			}
			if playedOn == 0 {
				t.Error("no match went on after a forfeit, so the seeds prove too little")
			}
		})
	}
}
