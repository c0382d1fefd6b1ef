//go:build interop

package host_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
)

func TestInteropJavaScriptGames(t *testing.T) {
	shared := openWithScripts(t)
	for name, test := range map[string]func(*testing.T, venue){
		"secrets": secrets, "bad rules": badRules, "projects": projects, "held controls": heldControls, "a script beats none": scriptsPlay, "turn clock": turnClock,
		"teams": teams, "collaborators": collaborators,
	} {
		t.Run(name, func(t *testing.T) { test(t, venue{shared.Ladder, t}) })
	}
}

// secrets plays Bluff while reading all that a spectator and the rival can: every frame, and
// every route of the OpenAPI document that names a match. The replay then says what was secret.
func secrets(t *testing.T, v venue) {
	ctx, match := t.Context(), v.start(v.rules("gam_example_bluff"))
	sessions := []*client.LiveSession{v.sit(match, 1), must(v.as("").Connect(ctx, match.ID, arcade.NewSession{Mode: "spectate"}))}
	var openapi struct{ Paths map[string]map[string]any }
	must(0, v.as("").Do(ctx, "GET", "/openapi.json", nil, &openapi))
	urls := []string{"/play", "/play/" + match.ID, "/metrics"}
	for path, methods := range openapi.Paths {
		if methods["get"] != nil && strings.HasPrefix(path, "/v1/matches") {
			urls = append(urls, "/arcade"+strings.NewReplacer("{id}", match.ID, "{seatId}", match.Seats[0].ID, "{n}", "1").Replace(path))
		}
	}
	var read strings.Builder
	// A bid and a call, twice, and one more bid: too few to end the match.
	for range 5 {
		v.moveOnce(match)
		for _, url := range urls {
			for _, token := range []string{"", "Bearer local:bob"} {
				request := must(http.NewRequestWithContext(ctx, "GET", v.URL+url, nil))
				request.Header.Set("Authorization", token)
				response := must(http.DefaultClient.Do(request))
				must(io.Copy(&read, response.Body))
				response.Body.Close()
			}
		}
	}
	for _, session := range sessions {
		must(0, session.Send(ctx, "ping", 1))
		for frame := (arcade.Frame{}); frame.Type != "pong"; read.Write(frame.Payload) {
			frame = must(session.Next(ctx))
		}
	}
	must(v.as("ann").CancelMatch(ctx, match.ID))
	replay := must(v.as("").Replay(ctx, match.ID, 0))
	hidden := []string{replay.Seed, `"random"`, `"me":0`, fmt.Sprintf(`"audienceId":%q`, match.Seats[0].ID)}
	for _, checkpoint := range replay.Checkpoints {
		var state struct{ Random []json.Number }
		must(0, json.Unmarshal(checkpoint.State, &state))
		hidden = append(hidden, checkpoint.StateHash, state.Random[0].String())
	}
	for _, secret := range hidden {
		if strings.Contains(read.String(), secret) {
			t.Errorf("%s got out", secret)
		}
	}
	if !strings.Contains(read.String(), fmt.Sprintf(`"audienceId":%q`, match.Seats[1].ID)) || len(replay.Commands) != 5 {
		t.Error("the rival was not even sent his own dice")
	}
	v.verify(match.ID, 1)
}

const thumbnail = "https://example.com/a.png"

func badRules(t *testing.T, v venue) {
	ctx, ann := t.Context(), v.as("ann")
	project := must(ann.CreateProject(ctx, arcade.Document{
		Kind: "browser", Title: "Bad", Thumbnail: thumbnail, EntryFile: "index.html",
		Play:    &arcade.Play{Mode: arcade.Realtime, Seats: arcade.SeatRange{Min: 2, Max: 2, Default: 2}, MaxDecisionsPerSecond: 2},
		Runtime: &arcade.ScriptRuntime{Kind: "sandboxed-script", EntryFile: "rules.js", TickRate: 30, MemoryMiB: 4, TimeoutMS: 1},
		Files: []arcade.File{{Path: "index.html"}, {Path: "rules.js", Content: `globalThis.arcadeGame = {
			initialize: ({ configuration }) => configuration,
			validateAction(state, action) { action.a.b; while (action.a.spin); }, applyAction: (state) => ({ state }), result: () => null,
			tick: (state, { tick }) => (state.tick && tick > 2 ? eval(state.tick) : { state }),
			observe: (state, seat, { elapsedMs }) => (state.observe && elapsedMs ? eval(state.observe) : { visibleState: 1, legalActions: [] }),
		}`}},
	}))
	rules := arcade.MatchRules{ReleaseID: must(ann.Publish(ctx, project.ID, 1)).ID}
	neighbour := v.start(rules)
	session := v.sit(neighbour, 0)
	for configuration, want := range map[string]string{
		`{"tick":"for (;;);"}`:                                            "budget of work",
		`{"tick":"(function f() { f() })()"}`:                             "stack",
		`{"tick":"for (const a = []; ; ) a.push(new Uint8Array(99999))"}`: "out of memory",
		`{"tick":"throw new Error('boom')"}`:                              "tick: Error: boom",
		`{"tick":"42"}`:                                                   "must return {state, events}",
		`{"tick":"({state, events: [{type: 'Bad'}]})"}`:                   "event type",
		`{"tick":"Array.prototype.join = () => '{'; ({state})"}`:          "",
		`{"observe":"({legalActions: 7})"}`:                               "observe: TypeError",
	} {
		rules.Configuration = json.RawMessage(configuration)
		match := v.awaitEnd(v.start(rules).ID)
		if reason := must(ann.MatchDetails(ctx, match.ID)).Reason; match.Status != arcade.Failed || !strings.Contains(reason, want) {
			t.Errorf("%s: the match is %s: %s", configuration, match.Status, reason)
		}
		v.verify(match.ID, 1)
	}
	// Nonsense that makes the rules throw costs its sender an error, and nobody the match.
	for range 5 {
		if got := submit(t, session, session.Action(0, json.RawMessage(`1`))); got.Code != "INTERNAL_ERROR" {
			t.Errorf("got %+v", got)
		}
	}
	at := must(ann.Match(ctx, neighbour.ID)).StateSequence
	v.await(neighbour.ID, "the neighbour to play on", func(m arcade.Match) bool { return m.Status == arcade.Running && m.StateSequence > at })

	// Nonsense that exhausts them costs its sender the match, and voids nothing.
	for range 3 {
		submit(t, session, session.Action(0, json.RawMessage(`{"a":{"spin":true}}`)))
	}
	var result struct{ WinnerSeatID, Reason string }
	must(0, json.Unmarshal(v.awaitEnd(neighbour.ID).Result, &result))
	if result.WinnerSeatID != neighbour.Seats[1].ID || result.Reason != "rules-exhausted" {
		t.Errorf("the result is %+v", result)
	}
	v.verify(neighbour.ID, 1)
}

func projects(t *testing.T, v venue) {
	ctx, ann, bob := t.Context(), v.as("ann"), v.as("bob")
	project := must(ann.CreateProject(ctx, nil))
	doc := project.Document
	refused(t, 403, "AUTHORIZATION_DENIED")(bob.Project(ctx, project.ID))
	refused(t, 422, "THUMBNAIL_REQUIRED")(ann.Publish(ctx, project.ID, 1))
	if report := must(ann.TestProject(ctx, project.ID, arcade.NewRuntimeTest{})); !report.Deterministic || report.Status != arcade.Completed || len(report.Warnings) > 0 {
		t.Errorf("the starter's test: %+v", report)
	}
	var draft arcade.Match
	must(0, ann.Do(ctx, "POST", "/v1/projects/"+project.ID+"/playtests", nil, &draft))
	refused(t, 404, "NOT_FOUND")(bob.CreateMatch(ctx, arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: draft.ReleaseID}}, ""))
	refused(t, 404, "NOT_FOUND")(bob.Fork(ctx, draft.ReleaseID))

	doc.Thumbnail = thumbnail
	must(ann.UpdateProject(ctx, project.ID, 1, doc))
	refused(t, 409, "CONFLICT")(ann.UpdateProject(ctx, project.ID, 1, doc))
	release := must(ann.Publish(ctx, project.ID, 2))
	refused(t, 403, "AUTHORIZATION_DENIED")(bob.Fork(ctx, release.ID))
	doc.Distribution = &arcade.Distribution{License: "cc0-1.0", Remixing: "allowed", AttributionRequired: new(false)}
	must(ann.UpdateProject(ctx, project.ID, 2, doc))
	if fork := must(bob.Fork(ctx, must(ann.Publish(ctx, project.ID, 3)).ID)); fork.ForkedFrom.OriginalCreatorID != "local:ann" {
		t.Errorf("the fork is from %+v", fork.ForkedFrom)
	}
	if must(ann.Manifest(ctx, release.ID)).Manifest.Metadata.Digest != release.Manifest.Metadata.Digest || len(must(ann.Revisions(ctx, project.ID))) != 3 {
		t.Error("a release changed, or a revision is lost")
	}
	run := must(ann.CreateTestRun(ctx, arcade.NewTestRun{ReleaseID: release.ID, Execution: "step"}, ""))
	if run = must(ann.StepTestRun(ctx, run.RunID)); run.Steps != 1 || len(must(ann.Diagnostics(ctx, run.RunID, map[string][]string{"category": {"policy"}}))) != 1 {
		t.Errorf("after a step: %+v", run)
	}

	rules := arcade.MatchRules{ReleaseID: release.ID}
	running := v.start(rules)
	must(ann.Unpublish(ctx, project.ID, 3))
	refused(t, 409, "GAME_UNPUBLISHED")(ann.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))
	refused(t, 404, "NOT_FOUND")(ann.Game(ctx, release.Manifest.Metadata.ID))
	for v.moveOnce(running) {
	}
	if ended := v.awaitEnd(running.ID); ended.Status != arcade.Completed {
		t.Errorf("the match that was running is %s", ended.Status)
	}
}

func (v venue) awaitIntent(match arcade.Match, want int) {
	testenv.Poll(v.t, fmt.Sprint("the paddle's intent to be ", want), func() bool {
		var court struct{ Paddles []struct{ Intent int } }
		must(0, json.Unmarshal(must(v.as("").State(v.t.Context(), match.ID, 0)).PublicState, &court))
		return court.Paddles[0].Intent == want
	})
}

func heldControls(t *testing.T, v venue) {
	ctx, rules := t.Context(), v.rules("gam_example_rally")
	rules.Configuration = json.RawMessage(`{"points":999}`)
	match := v.start(rules)
	session := v.sit(match, 0)
	must(0, session.Send(ctx, "flow.preference", map[string]bool{"deltas": true}))
	for _, leave := range []func() error{
		session.Close,
		func() error {
			_, err := v.as("ann").HandOff(ctx, match.ID, match.Seats[0].ID, "ann", arcade.Claim{ControllerID: "other"})
			return err
		},
	} {
		submit(t, session, session.Action(0, json.RawMessage(`{"id":"up"}`)))
		for seen := (arcade.Observation{}); !strings.Contains(string(seen.VisibleState), `"intent":-1`); {
			seen = next[arcade.Observation](t, session, "observation.full")
		}
		must(0, leave())
		v.awaitIntent(match, 0)
		if session.Resume(ctx) == nil {
			next[arcade.Match](t, session, "match.transition")
		}
	}
	must(v.as("ann").CancelMatch(ctx, match.ID))
	v.verify(match.ID, 1)
}

func scriptsPlay(t *testing.T, v venue) {
	rules := v.rules("gam_example_rally")
	rules.Seed, rules.Configuration = "1", json.RawMessage(`{"points":2}`)
	match := v.start(rules)
	for seat, text := range []string{`{"actionWeights":{"Stop":1},"rules":[
		{"when":[{"path":"ballBelow","op":"lt","value":-20}],"actionId":"Up","weight":5},
		{"when":[{"path":"ballBelow","op":"gt","value":20}],"actionId":"Down","weight":5}]}`, `{}`} {
		must(v.answer(players[seat], must(v.as(players[seat]).OpenReview(t.Context(), match.ID, match.Seats[seat].ID, arcade.ReviewRequest{})), script(text)))
	}
	if ended := v.awaitEnd(match.ID); ended.Series.Scores[match.Seats[0].ID] != 1 {
		t.Errorf("the sensible script did not win: %s %s", ended.Status, ended.Result)
	}
	v.verify(match.ID, 1)
}

func turnClock(t *testing.T, v venue) {
	rules := v.rules("gam_example_bluff")
	rules.TurnTimeoutMS = 1000
	match := v.awaitEnd(v.start(rules).ID)
	if match.Series.Scores[match.Seats[1].ID] != 1 || !strings.Contains(string(match.Result), "turn-timeout") {
		t.Errorf("the result is %s", match.Result)
	}
}
