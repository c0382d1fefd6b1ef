package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/kalam"
)

// oneGame is a library of one game, whose baselines are the bots.
type oneGame struct {
	*rounds.Game
	bots map[string]kalam.Entrant
}

func (l oneGame) Open(context.Context, string) (*rounds.Game, func(), error) {
	return l.Game, func() {}, nil
}

func (l oneGame) Entrant(_ context.Context, _ *rounds.Game, bot arcade.Bot) (kalam.Entrant, string, func(), error) {
	return l.bots[bot.Baseline], bot.Baseline, func() {}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, db storetest.Database, game *rounds.Game, config Config) *Host {
	return runWith(t, db, oneGame{Game: game}, config)
}

func runWith(t *testing.T, db storetest.Database, library Library, config Config) *Host {
	config.Log, config.Memory = slog.New(slog.DiscardHandler), cmp.Or(config.Memory, must(budget.NewMemory(1<<30)))
	host := must(NewHost(t.Context(), db.Pool, library, config))
	var running sync.WaitGroup
	running.Go(func() { must(0, host.Run(t.Context(), "")) })
	t.Cleanup(running.Wait)
	return host
}

var agent = arcade.Claim{ControllerID: "agent", ControllerKind: arcade.Agent}

// start gives Ann every seat of a new match.
func start(t *testing.T, host *Host, rules arcade.MatchRules) (*Table, arcade.Match) {
	table := must(host.Create(t.Context(), "ann", arcade.NewID("key"), arcade.NewMatch{MatchRules: rules}))
	for _, seat := range must(table.Describe("ann")).Seats {
		must(table.Claim("ann", seat.ID, agent))
	}
	return table, must(table.Describe("ann"))
}

// await asks again after each of the table's updates, and when it closes.
func await(t *testing.T, table *Table, what string, done func() bool) {
	t.Helper()
	patience := time.After(time.Minute)
	for {
		table.mu.Lock()
		changed := table.changed
		table.mu.Unlock()
		if done() {
			return
		}
		select {
		case <-changed:
		case <-patience:
			t.Fatal("waited in vain for", what)
		}
	}
}

func move(table *Table, match arcade.Match) (arcade.Result, error) {
	for _, seat := range match.Seats {
		seen, err := table.Observe("ann", seat.ID)
		if err != nil {
			return arcade.Result{}, err
		}
		if len(seen.LegalActions) > 0 {
			return table.Move("ann", seat.ID, arcade.Move{BasedOnStateSequence: seen.StateSequence, Payload: seen.LegalActions[0]})
		}
	}
	return arcade.Result{}, errors.New("nobody is to move")
}

func TestAnOwnerThatWasTakenForDeadCannotWrite(t *testing.T) {
	db, game := storetest.New(t), roundstest.Reversi()
	paused, other := run(t, db, game, Config{Lease: time.Hour}), run(t, db, game, Config{Lease: time.Hour})
	table, match := start(t, paused, arcade.MatchRules{})
	must(move(table, match))
	must(0, paused.queries.DeregisterNode(t.Context(), paused.node))
	heir := must(other.Table(t.Context(), match.ID))

	if result, err := move(table, match); err == nil {
		t.Errorf("the old owner answered %+v", result)
	}
	if result := must(move(heir, match)); result.StateSequence != 2 || must(heir.Describe("ann")).OwnershipEpoch != 2 {
		t.Errorf("the new owner answered %+v", result)
	}
}

func TestAnAbandonedMatchExpiresAndFreesItsPlace(t *testing.T) {
	host := run(t, storetest.New(t), roundstest.Reversi(), Config{IdleTimeout: 3 * time.Second, MaxOwned: 1})
	table, match := start(t, host, arcade.MatchRules{})
	if _, err := host.Create(t.Context(), "ann", "another key", arcade.NewMatch{}); err == nil {
		t.Error("an owner passed her limit")
	}
	await(t, table, "the table to be let go", func() bool { return host.loaded(match.ID) == nil })
	if status := must(must(host.Table(t.Context(), match.ID)).Describe("")).Status; status != arcade.Expired {
		t.Errorf("the match is %s", status)
	}
	start(t, host, arcade.MatchRules{})
}

func TestASpectatorWhoNeverReadsMissesViewsAndDelaysNobody(t *testing.T) {
	table, match := start(t, run(t, storetest.New(t), roundstest.Reversi(), Config{}), arcade.MatchRules{})
	link := must(table.Hello(t.Context(), must(table.Ticket("", "", arcade.NewSession{Mode: "spectate"})).Ticket))
	for range 2048 {
		must(0, table.do(func() error {
			table.publish()
			return nil
		}))
	}
	must(move(table, match))
	messages := must(link.Next(t.Context()))
	var last arcade.Match
	must(0, json.Unmarshal(messages[len(messages)-1].Payload, &last))
	if len(messages) > linkBacklog+2 || messages[0].Type != "welcome" || last.StateSequence != 1 {
		t.Errorf("%d messages waited, the last of state %d", len(messages), last.StateSequence)
	}
}

func TestLeavingALobbyDealsAgain(t *testing.T) {
	table := must(run(t, storetest.New(t), roundstest.Reversi(), Config{}).Create(t.Context(), "ann", "a key", arcade.NewMatch{}))
	seat, seen := must(table.Join("eve", agent)).SeatID, table.round.Seed
	must(table.Release("eve", seat, arcade.SeatRelease{ExpectedControllerID: agent.ControllerID}))
	must(table.Cancel("ann"))
	if replay := must(table.Replay(t.Context(), "", 0)); replay.Seed == seen || len(replay.Checkpoints) != 1 {
		t.Errorf("the replay has the seed that was seen, or %d checkpoints", len(replay.Checkpoints))
	}
}

func TestMain(m *testing.M) { testenv.Main(m) }
