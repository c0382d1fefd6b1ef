package live

import (
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

func refused(t *testing.T, class refusal.Class, code string) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if got, ok := refusal.As(err); !ok || got.Class != class || got.Code != code {
			t.Errorf("got %v, want %s of class %d", err, code, class)
		}
	}
}

func TestASeatIsItsHoldersAlone(t *testing.T) {
	t.Parallel()
	host := run(t, storetest.New(t), roundstest.Reversi(), Config{})
	denied, conflict, missing := refused(t, refusal.Forbidden, "CONTROL_REVOKED"), refused(t, refusal.Conflict, "CONFLICT"), refused(t, refusal.NotFound, "NOT_FOUND")
	var request arcade.NewMatch
	request.Lobby.JoinPolicy, request.Lobby.InvitedActorIDs = "invite-only", []string{"bob"}
	table := must(host.Create(t.Context(), "ann", "a key", request))

	denied(table.Join("eve", agent))
	seat := must(table.Join("ann", agent)).SeatID
	conflict(table.Claim("bob", seat, agent))
	missing(table.Claim("bob", "sea_nonsense", agent))
	denied(table.Observe("bob", seat))
	conflict(table.Release("ann", seat, arcade.SeatRelease{ExpectedControllerID: "another"}))
	if match := must(table.Join("bob", agent)).Match; match.Status != arcade.Running {
		t.Errorf("with every seat taken the match is %s", match.Status)
	}
	conflict(table.Replay(t.Context(), "ann", 0))
	denied(table.Cancel("bob"))
	must(table.Cancel("ann"))
	refused(t, refusal.Conflict, "MATCH_NOT_RUNNING")(table.Claim("bob", seat, agent))
	missing(host.Table(t.Context(), arcade.NewID("mat")))
	denied(must(host.Create(t.Context(), "ann", "another key", arcade.NewMatch{Visibility: "private"})).Describe("bob"))
}

func TestMatchmakingFillsALobbyBeforeItOpensAnother(t *testing.T) {
	t.Parallel()
	host := run(t, storetest.New(t), roundstest.Reversi(), Config{})
	seek := func(actor string, rules arcade.MatchRules) arcade.Seated {
		return must(host.Matchmake(t.Context(), actor, "a key", arcade.Matchmaking{MatchRules: rules, Claim: agent}, false))
	}
	ann, other, bob, late := seek("ann", short), seek("cy", arcade.MatchRules{}), seek("bob", short), seek("dee", short)
	if bob.Match.ID != ann.Match.ID || bob.Match.Status != arcade.Running || other.Match.ID == ann.Match.ID || late.Match.Status != arcade.InLobby {
		t.Errorf("they sit at %s, %s, %s and %s", ann.SeatID, other.SeatID, bob.SeatID, late.SeatID)
	}
	if again := seek("ann", short); again.SeatID != ann.SeatID {
		t.Errorf("the same key led to %s, and then to %s", ann.SeatID, again.SeatID)
	}
}

func TestAUnanimousRestartWaitsForEveryPlayer(t *testing.T) {
	t.Parallel()
	rules := short
	rules.Series = arcade.SeriesRules{MaximumRounds: 2, RestartPolicy: "unanimous"}
	table := must(run(t, storetest.New(t), roundstest.Reversi(), Config{}).Create(t.Context(), "ann", "a key", arcade.NewMatch{MatchRules: rules}))
	must(table.Join("ann", agent))
	must(table.Join("bob", agent))
	refused(t, refusal.Conflict, "CONFLICT")(table.Restart("ann"))
	for range 4 {
		runOutClock(table)
	}
	refused(t, refusal.Forbidden, "CONTROL_REVOKED")(table.Restart("eve"))
	if series := must(table.Restart("ann")).Series; series.CurrentRound != 1 || series.Status != arcade.SeriesAwaiting {
		t.Errorf("after one vote: %+v", series)
	}
	if match := must(table.Restart("bob")); match.Series.CurrentRound != 2 || match.Status != arcade.Running {
		t.Errorf("after both votes: %+v", match)
	}
}
