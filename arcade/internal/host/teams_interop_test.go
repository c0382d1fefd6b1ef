//go:build interop

package host_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

// In a tug of war each pull is told to the puller's team, and the third ends the round.
var tug = arcade.Document{
	Kind: "browser", Title: "Tug", Thumbnail: thumbnail, EntryFile: "index.html",
	Play: &arcade.Play{
		Mode: arcade.Realtime, Seats: arcade.SeatRange{Min: 2, Max: 3, Default: 3}, MaxDecisionsPerSecond: 10, LateJoin: true,
		Roles: []arcade.Role{{ID: "anchor", Title: "Anchor", Count: 1, Team: "red"}, {ID: "hand", Title: "Hand", Count: 2, Team: "blue"}},
	},
	Runtime: &arcade.ScriptRuntime{Kind: "sandboxed-script", EntryFile: "rules.js", TickRate: 10, MemoryMiB: 4, TimeoutMS: 10},
	Files: []arcade.File{{Path: "index.html"}, {Path: "rules.js", Content: `globalThis.arcadeGame = {
		initialize: ({ roster }) => ({ roster, pulls: [] }),
		validateAction: () => null,
		applyAction: ({ roster, pulls }, action, { seatId }) => ({
			state: { roster, pulls: [...pulls, seatId] },
			events: [{ type: "rope.pulled", visibility: "team", audienceId: roster.find((seat) => seat.seatId === seatId).team }],
		}),
		tick: (state) => ({ state }),
		observe: ({ pulls }) => ({ visibleState: { pulls }, legalActions: [{ id: "pull", label: "Pull", control: { mode: "pulse", refreshMs: 100 } }] }),
		result: ({ pulls }) => (pulls.length < 3 ? null : { outcome: "win", winnerSeatId: pulls[2] }),
	}`}},
}

// teams has a latecomer pull once by hand, and then a script pull until the series is over.
func teams(t *testing.T, v venue) {
	ctx, ann, cyd := t.Context(), v.as("ann"), v.as("cyd")
	release := must(ann.Publish(ctx, must(ann.CreateProject(ctx, tug)).ID, 1))
	match := v.start(arcade.MatchRules{ReleaseID: release.ID, Series: arcade.SeriesRules{MaximumRounds: 2, RestartPolicy: "automatic"}})
	if match.Status != arcade.Running || !match.Seats[2].Joinable {
		t.Fatalf("with two of three seats taken: %+v", match)
	}
	rival, mate := v.sit(match, 0), v.sit(match, 1)
	late := must(cyd.Join(ctx, match.ID, arcade.Claim{ControllerID: "cyd", ControllerKind: arcade.Agent})).SeatID
	seen := must(cyd.Observe(ctx, match.ID, late))
	must(cyd.Move(ctx, match.ID, late, arcade.Move{BasedOnStateSequence: seen.StateSequence, Payload: seen.LegalActions[0]}))
	if events := next[[]arcade.Event](t, mate, "event.batch"); events[0].Type != "rope.pulled" {
		t.Errorf("the team-mate was told %+v", events)
	}
	must(0, rival.Send(ctx, "ping", 1))
	for frame := (arcade.Frame{}); frame.Type != "pong"; frame = must(rival.Next(ctx)) {
		if strings.Contains(string(frame.Payload), "rope.pulled") {
			t.Errorf("the other team was told %s", frame.Payload)
		}
	}

	must(v.answer("cyd", must(cyd.OpenReview(ctx, match.ID, late, arcade.ReviewRequest{})), script(`{"actionWeights":{"Pull":1}}`)))
	v.await(match.ID, "two wins", func(m arcade.Match) bool { return m.Series.Scores[late] == 2 && m.Status == arcade.Completed })
	v.verify(match.ID, 1)
	v.verify(match.ID, 2)
}

func collaborators(t *testing.T, v venue) {
	ctx, ann, bob := t.Context(), v.as("ann"), v.as("bob")
	project := must(ann.CreateProject(ctx, tug))
	path, note := "/v1/projects/"+project.ID, json.RawMessage(`{"body":"Too slow.","revision":1,"x":0.5,"y":0.5}`)
	share := func(permissions ...string) any {
		return map[string]any{"collaborators": []arcade.Collaborator{{ActorID: "local:bob", Permissions: permissions}}}
	}
	denied := refused(t, 403, "AUTHORIZATION_DENIED")

	must(0, ann.Do(ctx, "PUT", path+"/collaborators", share("test"), nil))
	must(bob.Project(ctx, project.ID))
	denied(nil, bob.Do(ctx, "POST", path+"/annotations", note, nil))
	must(0, ann.Do(ctx, "PUT", path+"/collaborators", share("comment"), nil))
	must(0, bob.Do(ctx, "POST", path+"/annotations", note, &project))
	denied(bob.UpdateProject(ctx, project.ID, 1, tug))
	must(0, ann.Do(ctx, "PATCH", path+"/annotations/"+project.Annotations[0].ID, map[string]string{"status": "resolved"}, &project))
	if got := project.Annotations; len(got) != 1 || got[0].AuthorID != "local:bob" || got[0].Status != "resolved" {
		t.Errorf("the notes are %+v", got)
	}

	must(0, ann.Do(ctx, "PUT", path+"/collaborators", share("edit"), nil))
	revised := must(bob.UpdateProject(ctx, project.ID, 1, tug))
	denied(bob.Publish(ctx, project.ID, revised.Revision))
	denied(nil, bob.Do(ctx, "PUT", path+"/collaborators", share("test"), nil))
}
