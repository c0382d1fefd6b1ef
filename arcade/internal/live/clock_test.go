package live

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/kalam"
)

func TestASeatThatLetsItsClockRunOutForfeitsAndTheBotsPlayOn(t *testing.T) {
	t.Parallel()
	game, quick := roundstest.Reversi(), cornerer(t)
	// Either seat may be the first to move, so the bot's leave to answer must keep until it is asked.
	bot := hesitant{Entrant: quick, asked: make(chan struct{}, 1), through: make(chan struct{}, 1)}
	host := runWith(t, storetest.New(t), oneGame{game, map[string]kalam.Entrant{"bot": bot}}, Config{})
	table := seatBots(t, host, "ann", arcade.MatchRules{Configuration: json.RawMessage(`{"maxTurns":14}`)}, "bot")
	late := must(table.Join("bob", agent)).SeatID
	for range game.Cartridge.Terms().StrikeCeiling {
		bot.through <- struct{}{}
		await(t, table, "Bob's turn", func() bool { return len(must(table.Observe("bob", late)).LegalActions) > 0 })
		runOutClock(table)
	}

	// Bob has gone, and nobody else is awaited.
	must(0, table.do(func() error {
		table.attendedAt = time.Now().Add(-time.Hour)
		table.sweep(time.Now())
		return nil
	}))
	close(bot.through)
	result, replay := finish(t, table, game)
	forfeits := eventsOf(replay, "seat.forfeited")
	if len(forfeits) != 1 || !strings.Contains(string(forfeits[0].Payload), "no_action") {
		t.Errorf("the forfeits are %+v", forfeits)
	}
	if result.WinnerSeatID != replay.Roster[0].SeatID || len(replay.Commands) <= 10 {
		t.Errorf("after %d commands the result is %+v", len(replay.Commands), result)
	}
}
