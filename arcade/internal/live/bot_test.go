package live

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/bots"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// hesitant plays as its entrant does, once it has been let through.
type hesitant struct {
	kalam.Entrant
	kalam.Player
	asked, through chan struct{}
}

func (h hesitant) Sit(ctx context.Context, terms terms.Terms, seat int) (_ kalam.Player, err error) {
	h.Player, err = h.Entrant.Sit(ctx, terms, seat)
	return h, err
}

func (h hesitant) Act(ctx context.Context, turn int, view json.RawMessage) (json.RawMessage, error) {
	select {
	case h.asked <- struct{}{}:
	default:
	}
	select {
	case <-h.through:
		return h.Player.Act(ctx, turn, view)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func loadEntry(t *testing.T, files entry.Entry) kalam.Entrant {
	box := must(sandbox.New(config.Sandbox{}))
	t.Cleanup(func() { box.Close() })
	entrant, _, err := kalam.NewLocalShelf(box, nil, nil).LendFiles(t.Context(), nil, files, terms.Terms{})
	return must(entrant, err)
}

func cornerer(t *testing.T) kalam.Entrant {
	files, _ := roundstest.Reversi().Cartridge.Baseline("cornerer")
	return loadEntry(t, files)
}

// seatBots opens a match of the actor's, and gives its seats to those bots.
func seatBots(t *testing.T, host *Host, actor string, rules arcade.MatchRules, bots ...string) *Table {
	table := must(host.Create(t.Context(), actor, arcade.NewID("key"), arcade.NewMatch{MatchRules: rules}))
	for i, name := range bots {
		must(table.SeatBot(t.Context(), actor, must(table.Describe("")).Seats[i].ID, arcade.Bot{Baseline: name}))
	}
	return table
}

type outcome struct {
	Outcome, WinnerSeatID, Reason string
	Standings                     []struct{ Rank int }
}

// finish waits for a match's end, and verifies its replay.
func finish(t *testing.T, table *Table, game *rounds.Game) (result outcome, replay arcade.Replay) {
	t.Helper()
	var match arcade.Match
	await(t, table, "the match to end", func() bool {
		match = must(table.Describe(""))
		return match.Over()
	})
	if match.Status != arcade.Completed {
		t.Fatalf("the match is %s: %s", match.Status, must(table.Details("")).Reason)
	}
	must(0, json.Unmarshal(match.Result, &result))
	replay = must(table.Replay(t.Context(), "", 0))
	if verdict := must(rounds.Verify(t.Context(), game, replay)); !verdict.Valid {
		t.Errorf("the replay does not verify: %s", verdict.Detail)
	}
	return result, replay
}

// runOutClock asks the bots that are due, and ends the turn's time at once.
func runOutClock(table *Table) {
	must(0, table.do(func() error {
		for _, s := range table.seats {
			if !table.botDue(s).IsZero() {
				table.askBot(s, time.Now())
			}
		}
		table.timeOut(time.Now())
		return nil
	}))
}

func eventsOf(replay arcade.Replay, kind string) []arcade.Event {
	return slices.DeleteFunc(slices.Clone(replay.Events), func(e arcade.Event) bool { return e.Type != kind })
}

var short = arcade.MatchRules{Configuration: json.RawMessage(`{"maxTurns":4}`)}

func TestAStallingBotForfeitsAndItsReplaySaysSo(t *testing.T) {
	t.Parallel()
	game := roundstest.Reversi()
	staller := loadEntry(t, entry.Program(must(os.ReadFile(testenv.Data(t, "unruly", "cache-misses.wasm")))))
	host := runWith(t, storetest.New(t), oneGame{game, map[string]kalam.Entrant{"staller": staller}}, Config{})
	// The turn clock runs out long before the ruling, and must not take its place.
	result, replay := finish(t, seatBots(t, host, "ann", arcade.MatchRules{TurnTimeoutMS: 1000, Configuration: short.Configuration}, "staller", bots.Random), game)

	forfeits := eventsOf(replay, "seat.forfeited")
	if result.Standings[0].Rank != 2 || len(forfeits) != 1 || !strings.Contains(string(forfeits[0].Payload), envelope.CauseTooSlow) {
		t.Fatalf("the result is %+v, with the events %+v", result, replay.Events)
	}
	ruled := slices.IndexFunc(replay.Commands, func(c arcade.Command) bool { return c.Action.SeatID == replay.Roster[0].SeatID })
	if replay.Commands[ruled].Action.Trace != "ruled-too-slow" {
		t.Fatalf("its first command is %+v", replay.Commands[ruled])
	}
	replay.Commands[ruled].Action.Trace = ""
	if must(rounds.Verify(t.Context(), game, replay)).Valid {
		t.Error("the replay verifies without its ruling")
	}
}

// stubborn takes its entrant's seat, and gives one answer on every turn.
type stubborn struct {
	kalam.Entrant
	kalam.Player
	answer string
}

func (s stubborn) Sit(ctx context.Context, terms terms.Terms, seat int) (_ kalam.Player, err error) {
	s.Player, err = s.Entrant.Sit(ctx, terms, seat)
	return s, err
}

func (s stubborn) Act(context.Context, int, json.RawMessage) (json.RawMessage, error) {
	return json.RawMessage(s.answer), nil
}

func TestABotsActionFaresAsOnTheLadder(t *testing.T) {
	t.Parallel()
	game := roundstest.Cycles()
	files, _ := game.Cartridge.Baseline("swerver")
	swerver := loadEntry(t, files)
	wants := map[string]string{`["-","-"]`: "seat.warned", `["n"]`: "seat.struck", `null`: "seat.struck"}
	bots := map[string]kalam.Entrant{}
	for answer := range wants {
		bots[answer] = stubborn{Entrant: swerver, answer: answer}
	}
	host := runWith(t, storetest.New(t), oneGame{game, bots}, Config{})

	for answer, want := range wants {
		oneTurn := arcade.MatchRules{Configuration: json.RawMessage(`{"board":"solo-1p","maxTurns":1}`)}
		_, replay := finish(t, seatBots(t, host, "ann", oneTurn, answer), game)
		told := slices.Concat(eventsOf(replay, "seat.warned"), eventsOf(replay, "seat.struck"))
		if len(told) != 1 || told[0].Type != want {
			t.Fatalf("%s: want one %s, and got %+v", answer, want, told)
		}
		var fault struct{ Message string }
		must(0, json.Unmarshal(told[0].Payload, &fault))
		if !strings.HasSuffix(fault.Message, "the seat wrote: "+answer) {
			t.Errorf("%s: the seat is told %q", answer, fault.Message)
		}
	}
}

func TestOneAccountsBotsHoldUpNoOtherAndWaitForFree(t *testing.T) {
	t.Parallel()
	game, quick := roundstest.Reversi(), cornerer(t)
	slow := hesitant{Entrant: quick, asked: make(chan struct{}, 8), through: make(chan struct{})}
	host := runWith(t, storetest.New(t), oneGame{game, map[string]kalam.Entrant{"slow": slow, "quick": quick}}, Config{})
	host.stable.Thinking = budget.NewGate(2, 1)

	var held []*Table
	for range 3 {
		held = append(held, seatBots(t, host, "eve", short, "slow", "slow"))
	}
	<-slow.asked
	finish(t, seatBots(t, host, "ann", short, "quick", "quick"), game)
	for _, table := range held {
		runOutClock(table)
	}
	if len(slow.asked) > 0 {
		t.Error("one account has both places")
	}
	close(slow.through)
	for _, table := range held {
		if _, replay := finish(t, table, game); len(eventsOf(replay, "seat.struck")) > 0 {
			t.Errorf("a bot was struck for waiting: %+v", replay.Events)
		}
	}
}

func TestAnAccountsBotsGetAShareOfTheMemory(t *testing.T) {
	game, memory := roundstest.Reversi(), must(budget.NewMemory(512<<20))
	library := oneGame{game, map[string]kalam.Entrant{"bot": cornerer(t)}}
	host := runWith(t, storetest.New(t), library, Config{Memory: memory})
	seat := func(actor string) (*Table, error) {
		table := seatBots(t, host, actor, short)
		_, err := table.SeatBot(t.Context(), actor, must(table.Describe("")).Seats[0].ID, arcade.Bot{Baseline: "bot"})
		return table, err
	}
	var tables []*Table
	var err error
	for err == nil {
		var table *Table
		table, err = seat("eve")
		tables = append(tables, table)
	}
	held, _ := memory.Reserved()
	if !refusal.Is(err, refusal.TooMany) || !strings.Contains(err.Error(), "your share") || held > memory.Total()/4 {
		t.Fatalf("with %d MiB held: %v", held>>20, err)
	}
	if status := must(tables[len(tables)-1].Describe("")).Seats[0].Status; status != arcade.SeatOpen {
		t.Errorf("the refused seat is %s", status)
	}
	own := must(seat("ann"))
	if _, err := own.SeatBot(t.Context(), "bob", "sea_nonsense", arcade.Bot{Baseline: "bot"}); err == nil || refusal.Is(err, refusal.TooMany) {
		t.Errorf("for no seat: %v", err)
	}
	must(own.Cancel("ann"))
	for _, table := range tables {
		must(table.Cancel("eve"))
	}
	testenv.Poll(t, "the memory to be given back", func() bool {
		held, _ := memory.Reserved()
		return held == 0
	})
}

func TestBotsOfATableThatIsTakenOverWaitForRoom(t *testing.T) {
	t.Parallel()
	db, game, quick := storetest.New(t), roundstest.Reversi(), cornerer(t)
	stuck := hesitant{Entrant: quick, asked: make(chan struct{}, 1)}
	first := runWith(t, db, oneGame{game, map[string]kalam.Entrant{"bot": stuck}}, Config{Lease: time.Hour})
	memory := must(budget.NewMemory(1 << 30))
	free := must(memory.Seat(t.Context(), "others", memory.Total()/2))
	heir := runWith(t, db, oneGame{game, map[string]kalam.Entrant{"bot": quick}}, Config{Lease: time.Hour, Memory: memory})
	id := seatBots(t, first, "ann", short, "bot", "bot").Match.ID
	must(0, first.queries.DeregisterNode(t.Context(), first.node))

	table := must(heir.Table(t.Context(), id))
	runOutClock(table)
	if played := must(table.Describe("")).StateSequence; played > 0 {
		t.Errorf("%d actions were played with no room", played)
	}
	free()
	if _, replay := finish(t, table, game); len(eventsOf(replay, "seat.struck")) > 0 {
		t.Errorf("a bot was struck for waiting: %+v", replay.Events)
	}
}

func TestBotsPlayEveryRoundOfASeries(t *testing.T) {
	game, rules := roundstest.Reversi(), short
	rules.Series = arcade.SeriesRules{MaximumRounds: 2, RestartPolicy: "automatic"}
	host := runWith(t, storetest.New(t), oneGame{game, map[string]kalam.Entrant{"bot": cornerer(t)}}, Config{})
	table := seatBots(t, host, "ann", rules, "bot", "bot")
	if _, replay := finish(t, table, game); must(table.Describe("")).Series.CurrentRound != 2 || len(replay.Commands) != 4 || len(eventsOf(replay, "seat.struck")) > 0 {
		t.Errorf("the last round is %+v", replay.Commands)
	}
}

// crasher is a program that traps as soon as it starts.
const crasher = "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x05\x03\x01\x00\x01" +
	"\x07\x13\x02\x06memory\x02\x00\x06_start\x00\x00\x0a\x05\x01\x03\x00\x00\x0b"

func TestABotThatCrashesIsStruckAsOnTheLadder(t *testing.T) {
	t.Parallel()
	game, bot := roundstest.Cycles(), loadEntry(t, entry.Program([]byte(crasher)))
	match := kalam.Match{Terms: game.Cartridge.Terms(), Seats: []kalam.Seat{{Entrant: bot}}}
	match.Board, _ = game.Cartridge.Board("solo-1p")
	want := must(kalam.Play(t.Context(), game.Cartridge, match)).Replay.Seats[0].StrikeCauses[0]

	host := runWith(t, storetest.New(t), oneGame{game, map[string]kalam.Entrant{"crasher": bot}}, Config{})
	oneTurn := arcade.MatchRules{Configuration: json.RawMessage(`{"board":"solo-1p","maxTurns":1}`)}
	_, replay := finish(t, seatBots(t, host, "ann", oneTurn, "crasher"), game)
	var got envelope.Strike
	if must(0, json.Unmarshal(eventsOf(replay, "seat.struck")[0].Payload, &got)); got != want {
		t.Errorf("the strike is %+v, and on the ladder %+v", got, want)
	}
}
