package host_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
)

func TestMatches(t *testing.T) {
	shared := open(t, nil, "reversi")
	rules := shared.rules("gam_cartridge_reversi")
	// The seed decides who starts, and these tests want it to be Ann.
	for annStarts := false; !annStarts; {
		rules.Seed += "1"
		match := shared.start(rules)
		annStarts = len(must(shared.as("ann").Observe(t.Context(), match.ID, match.Seats[0].ID)).LegalActions) > 0
		must(shared.as("ann").CancelMatch(t.Context(), match.ID))
	}
	for name, test := range map[string]func(*testing.T, venue, arcade.MatchRules){
		"actions are checked in order": actionsAreChecked, "access": access, "series": series,
		"matchmaking": matchmaking, "a missed turn is a strike": missedTurn, "bots": bots, "strategies": strategies,
		"a script as a bot": scriptBot,
	} {
		t.Run(name, func(t *testing.T) { test(t, venue{shared.Ladder, t}, rules) })
	}
}

func actionsAreChecked(t *testing.T, v venue, rules arcade.MatchRules) {
	match := v.start(rules)
	ann, bob := v.sit(match, 0), v.sit(match, 1)
	move := must(v.as("ann").Observe(t.Context(), match.ID, match.Seats[0].ID)).LegalActions[0]
	with := func(change func(*arcade.Action)) arcade.Action {
		action := ann.Action(0, move)
		change(&action)
		return action
	}
	for _, c := range []struct {
		want   string
		action arcade.Action
	}{
		{"CONTROL_REVOKED", with(func(a *arcade.Action) { a.SeatID, a.BasedOnStateSequence = match.Seats[1].ID, 9 })},
		{"STALE_OBSERVATION", with(func(a *arcade.Action) { a.BasedOnStateSequence, a.TargetTurn = 9, new(9) })},
		{"TOO_LATE", with(func(a *arcade.Action) { a.TargetTurn, a.Payload = new(9), json.RawMessage(`"\ud800"`) })},
		{"INVALID_SCHEMA", ann.Action(0, json.RawMessage(`"\ud800"`))},
		{"INVALID_SCHEMA", with(func(a *arcade.Action) { a.ActionID = "x" })},
		{"NOT_LEGAL", ann.Action(0, json.RawMessage(`0`))},
	} {
		if got := submit(t, ann, c.action); got.Code != c.want {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
	good := ann.Action(0, move)
	if first, again := submit(t, ann, good), submit(t, ann, good); first.Disposition != arcade.Accepted || again.Disposition != arcade.Duplicate || again.StateSequence != 1 {
		t.Errorf("one action twice gave %+v and %+v", first, again)
	}
	limited := false
	for i := 0; i < 5000 && !limited; i++ {
		limited = submit(t, bob, bob.Action(1, json.RawMessage(`0`))).Code == "RATE_LIMITED"
	}
	if !limited {
		t.Error("a flood of actions met no limit")
	}
	must(v.as("ann").CancelMatch(t.Context(), match.ID))
	if got := submit(t, ann, ann.Action(9, move)); got.Code != "MATCH_NOT_RUNNING" {
		t.Errorf("after the end: %+v", got)
	}
	v.verify(match.ID, 1)
}

func access(t *testing.T, v venue, rules arcade.MatchRules) {
	ctx, ann, eve, claim := t.Context(), v.as("ann"), v.as("eve"), arcade.Claim{ControllerID: "c"}
	denied := refused(t, 403, "CONTROL_REVOKED")
	refused(t, 401, "AUTHENTICATION_REQUIRED")(v.as("").CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	refused(t, 428, "IDEMPOTENCY_KEY_REQUIRED")(nil, ann.Do(ctx, "POST", "/v1/matches", rules, new(any)))
	refused(t, 422, "INVALID_REQUEST")(nil, ann.Do(ctx, "POST", "/v1/matches", map[string]any{"releaseId": "x", "sead": 1}, new(any)))
	refused(t, 404, "NOT_FOUND")(ann.CreateMatch(ctx, arcade.NewMatch{}, ""))

	private := must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules, Visibility: "private"}, "the same key"))
	if again := must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, "the same key")); again.ID != private.ID {
		t.Error("one key made two matches")
	}
	denied(eve.Match(ctx, private.ID))
	denied(eve.Ticket(ctx, private.ID, arcade.NewSession{Mode: "spectate"}))

	rules.Lobby = arcade.LobbyRules{JoinPolicy: "invite-only", InvitedActorIDs: []string{"local:bob"}, AllowedControllers: []string{"human"}, Spectating: "disabled"}
	closed := must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	denied(eve.Join(ctx, closed.ID, claim))
	denied(eve.State(ctx, closed.ID, 0))
	denied(eve.CancelMatch(ctx, closed.ID))
	denied(v.as("bob").Join(ctx, closed.ID, arcade.Claim{ControllerID: "c", ControllerKind: arcade.Agent}))
	seat := must(v.as("bob").Join(ctx, closed.ID, claim)).SeatID
	refused(t, 409, "CONFLICT")(ann.Claim(ctx, closed.ID, seat, claim))
	denied(ann.ReleaseSeat(ctx, closed.ID, seat, "c"))
	refused(t, 409, "CONFLICT")(v.as("bob").ReleaseSeat(ctx, closed.ID, seat, "another"))
	if !must(v.as("bob").ReleaseSeat(ctx, closed.ID, seat, "c")).Seats[0].Joinable {
		t.Error("a released seat is not joinable")
	}
}

func series(t *testing.T, v venue, rules arcade.MatchRules) {
	ctx := t.Context()
	rules.Seed, rules.Configuration = "7", json.RawMessage(`{"maxTurns":3}`)
	rules.Series = arcade.SeriesRules{MaximumRounds: 2, RestartPolicy: "unanimous"}
	match := v.start(rules)
	refused(t, 409, "CONFLICT")(v.as("ann").Replay(ctx, match.ID, 0))
	refused(t, 409, "CONFLICT")(v.as("ann").Restart(ctx, match.ID))
	for v.moveOnce(match) {
	}
	if after := must(v.as("ann").Restart(ctx, match.ID)); after.Series.Status != arcade.SeriesAwaiting || len(after.Series.Scores) != 1 {
		t.Errorf("after one vote: %+v", after.Series)
	}
	if after := must(v.as("bob").Restart(ctx, match.ID)); after.Status != arcade.Running || after.OwnershipEpoch != 2 || after.StateSequence != 0 {
		t.Errorf("after both: %+v", after)
	}
	for v.moveOnce(match) {
	}
	v.awaitEnd(match.ID)
	if first, second := must(v.as("").Replay(ctx, match.ID, 1)), must(v.as("").Replay(ctx, match.ID, 2)); first.Seed != "7" || len(second.Seed) < 26 || len(second.Commands) != 3 {
		t.Errorf("the seeds are %q and %q", first.Seed, second.Seed)
	}
	v.verify(match.ID, 1)
	v.verify(match.ID, 2)
}

func matchmaking(t *testing.T, v venue, rules arcade.MatchRules) {
	seated := make(chan arcade.Seated)
	for _, actor := range []string{"one", "two", "three", "four"} {
		go func() {
			seated <- must(v.as(actor).Matchmake(t.Context(), arcade.Matchmaking{MatchRules: rules, Claim: arcade.Claim{ControllerID: actor}}, ""))
		}()
	}
	tables := map[string]int{}
	for range 4 {
		tables[(<-seated).Match.ID]++
	}
	if listed := must(v.as("").Matches(t.Context(), false)); len(tables) != 2 || len(listed) != 2 || listed[0].GameTitle != "Reversi" {
		t.Errorf("four players at once made the tables %v, and %d are listed", tables, len(listed))
	}
}

func missedTurn(t *testing.T, v venue, rules arcade.MatchRules) {
	rules.TurnTimeoutMS, rules.Configuration = 1000, json.RawMessage(`{"maxTurns":1}`)
	match := v.start(rules)
	v.awaitEnd(match.ID)
	if commands := must(v.as("").Replay(t.Context(), match.ID, 0)).Commands; len(commands) != 1 || commands[0].Action.PolicyExecutionID != "turn-timeout" {
		t.Errorf("the replay has %+v", commands)
	}
	v.verify(match.ID, 1)
}

func bots(t *testing.T, v venue, rules arcade.MatchRules) {
	ctx, ann := t.Context(), v.as("ann")
	rules.Configuration = json.RawMessage(`{"maxTurns":6}`)
	baseline := must(ann.Opponents(ctx, rules.ReleaseID))[1].Bot
	v.Season(t, "reversi", nil, client.Shipped{Baselines: []string{baseline.Baseline}})
	var version string
	must(0, v.DB.Pool.QueryRow(ctx, "SELECT id::text FROM versions WHERE kind <> 'javascript'").Scan(&version))

	match := must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	refused(t, 404, "NOT_FOUND")(ann.SeatBot(ctx, match.ID, match.Seats[0].ID, arcade.Bot{Baseline: "nobody"}))
	must(ann.SeatBot(ctx, match.ID, match.Seats[0].ID, arcade.Bot{Baseline: "random"}))
	must(ann.SeatBot(ctx, match.ID, match.Seats[1].ID, arcade.Bot{Entry: version}))
	v.awaitEnd(match.ID)
	commands := must(ann.Replay(ctx, match.ID, 0)).Commands
	if len(commands) != 6 || slices.ContainsFunc(commands, func(c arcade.Command) bool { return string(c.Action.Payload) == "null" }) {
		t.Errorf("the bots played %+v", commands)
	}
	must(v.DB.Pool.Exec(ctx, "UPDATE seasons SET visibility = 'private'"))
	match = must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	refused(t, 404, "NOT_FOUND")(ann.SeatBot(ctx, match.ID, match.Seats[1].ID, arcade.Bot{Entry: version}))
}

func scriptBot(t *testing.T, v venue, rules arcade.MatchRules) {
	ctx, ann := t.Context(), v.as("ann")
	rules.Configuration = json.RawMessage(`{"maxTurns":4}`)
	season := v.Season(t, "reversi", map[string]any{"name": "Scripts"}, client.Shipped{})
	starter := must(os.ReadFile(testenv.Root(t, "cartridge", "games", "reversi", "starters", "javascript", "bot.js")))
	version := must(v.Admin.UploadBaseline(ctx, season, "script", client.Files{Named: map[string][]byte{"bot.js": starter}}, true))
	must(v.Admin.AwaitVersion(ctx, version.VersionID, nil))

	match := must(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	for _, seat := range match.Seats {
		v.DB.Await(t, "the bot's runtime", func() bool {
			_, err := ann.SeatBot(ctx, match.ID, seat.ID, arcade.Bot{Entry: version.VersionID})
			if err != nil && !strings.Contains(err.Error(), "getting QuickJS ready") {
				t.Fatal(err)
			}
			return err == nil
		})
	}
	v.awaitEnd(match.ID)
	commands := must(ann.Replay(ctx, match.ID, 0)).Commands
	if len(commands) != 4 || slices.ContainsFunc(commands, func(c arcade.Command) bool { return string(c.Action.Payload) == "null" }) {
		t.Errorf("the script played %+v", commands)
	}
}

func script(text string) arcade.StrategyUpdate {
	s := arcade.Script{ActionWeights: map[string]float64{}, AvoidActions: []string{}, Rules: []arcade.ScriptRule{}}
	must(0, json.Unmarshal([]byte(text), &s))
	return arcade.StrategyUpdate{Strategy: "A plan.", Reason: "A reason.", ExecutableStrategy: &s}
}

func (v venue) answer(actor string, review arcade.Review, update arcade.StrategyUpdate) (arcade.Applied, error) {
	return v.as(actor).UpdateStrategy(v.t.Context(), review.MatchID, review.SeatID, arcade.ReviewAnswer{RequestID: review.RequestID, ControllerID: actor, Update: update})
}

func strategies(t *testing.T, v venue, rules arcade.MatchRules) {
	ctx, ann := t.Context(), v.as("ann")
	match := v.start(rules)
	seat := match.Seats[0].ID
	must(0, ann.LeaveNote(ctx, match.ID, seat, "Take corners."))
	stale := must(ann.OpenReview(ctx, match.ID, seat, arcade.ReviewRequest{}))
	review := must(ann.OpenReview(ctx, match.ID, seat, arcade.ReviewRequest{WaitForDecisionPoint: true}))
	if !review.DecisionPoint.Ready || !slices.Equal(review.Coaching, []string{"Take corners."}) {
		t.Errorf("the first review is %+v", review)
	}
	refused(t, 403, "CONTROL_REVOKED")(v.as("bob").OpenReview(ctx, match.ID, seat, arcade.ReviewRequest{}))
	refused(t, 409, "CONFLICT")(v.answer("ann", stale, script(`{}`)))
	refused(t, 409, "CONFLICT")(v.answer("ann", review, arcade.StrategyUpdate{Decision: "keep", Reason: "r"}))
	refused(t, 422, "INVALID_REQUEST")(v.answer("ann", review, script(`{"actionWeights":{"a":101}}`)))
	wanted := must(ann.Observe(ctx, match.ID, seat)).LegalActions[2]
	must(v.answer("ann", review, script(`{"actionWeights":{"`+review.Observation.Actions[2].ID+`":5}}`)))
	v.await(match.ID, "the script's move", func(m arcade.Match) bool { return m.StateSequence == 1 })
	refused(t, 403, "CONTROL_REVOKED")(ann.Move(ctx, match.ID, seat, arcade.Move{Payload: wanted}))

	// With a review open, the standing script waits for it.
	must(ann.OpenReview(ctx, match.ID, seat, arcade.ReviewRequest{}))
	v.moveOnce(match)
	review = must(ann.OpenReview(ctx, match.ID, seat, arcade.ReviewRequest{WaitForDecisionPoint: true}))
	if review.DecisionPoint.StateSequence != 2 || review.Performance.SubmittedActions != 1 || review.Coaching != nil {
		t.Errorf("the second review is %+v", review)
	}
	must(v.answer("ann", review, script(`{}`)))
	v.await(match.ID, "the next script's move", func(m arcade.Match) bool { return m.StateSequence == 3 })
	must(ann.CancelMatch(ctx, match.ID))
	commands := must(ann.Replay(ctx, match.ID, 0)).Commands
	if first := commands[0].Action; string(first.Payload) != string(wanted) || first.PolicyExecutionID != "coached-strategy-1" || commands[2].Action.PolicyExecutionID != "coached-strategy-2" {
		t.Errorf("the replay has %+v", commands)
	}
}
