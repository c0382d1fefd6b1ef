package rounds

import (
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/digest"
)

// Progress is what a table saves of its round.
type Progress struct {
	Setup
	ReleaseID     string    `json:"releaseId"`
	RulesDigest   string    `json:"rulesDigest"`
	Mode          string    `json:"mode"`
	Position      *Position `json:"position"`
	StateSequence int       `json:"stateSequence"`
	EventSequence int       `json:"eventSequence"`
	Ticks         int       `json:"ticks"`
	Commands      int       `json:"commands"`
	Checkpointed  int       `json:"checkpointed"`
	Ended         bool      `json:"ended"`
}

// A Page is part of a round's record. One with a Setup starts it afresh.
type Page struct {
	Setup       *Setup              `json:"setup,omitempty"`
	Commands    []arcade.Command    `json:"commands,omitempty"`
	Timeline    []arcade.Moment     `json:"timeline,omitempty"`
	Events      []arcade.Event      `json:"events,omitempty"`
	Checkpoints []arcade.Checkpoint `json:"checkpoints,omitempty"`
}

// Restore returns a round that goes on from what was saved. With a nil game it can only be read.
func Restore(game *Game, saved Progress) *Round { return &Round{game: game, Progress: saved} }

// Saved returns what [Restore] needs.
func (r *Round) Saved() *Progress {
	saved := r.Progress
	// Views can be made again, except the last of a cartridge that gives none at the end.
	if !r.Ended {
		saved.Position = new(*r.Position)
		saved.Position.Views, saved.Position.Public = nil, nil
	}
	return &saved
}

// TakePage returns the record since it was last taken, and whether anything is on it.
func (r *Round) TakePage() (Page, bool) {
	taken := r.unsaved
	r.unsaved = Page{}
	return taken, taken.Setup != nil || len(taken.Commands)+len(taken.Timeline)+len(taken.Events) > 0
}

func (r *Round) checkpoint() {
	r.Checkpointed = r.StateSequence
	r.unsaved.Checkpoints = append(r.unsaved.Checkpoints, arcade.Checkpoint{
		StateSequence: r.StateSequence, EventSequence: r.EventSequence, State: r.Position.State, StateHash: Hash(r.Position.State),
	})
}

// Hash names a value that has been checked to be JSON.
func Hash(value json.RawMessage) string {
	sum, err := arcade.Hash(value)
	if err != nil {
		return digest.Of(value)
	}
	return sum
}

// Replay returns the round so far, secrets included.
func (r *Round) Replay() arcade.Replay {
	copied := *r
	copied.unsaved.Checkpoints = slices.Clone(r.unsaved.Checkpoints)
	if r.Checkpointed < r.StateSequence {
		copied.checkpoint()
	}
	return r.ReplayOf([]Page{copied.unsaved})
}

// ReplayOf returns the replay that all of a round's pages make.
func (p *Progress) ReplayOf(pages []Page) arcade.Replay {
	var replay arcade.Replay
	for _, page := range pages {
		if s := page.Setup; s != nil {
			replay = arcade.Replay{
				ID: "rpl_" + arcade.Suffix(s.MatchID) + "_primary", MatchID: s.MatchID, ReleaseID: p.ReleaseID, ReleaseDigest: p.RulesDigest,
				RuntimeVersion: arcade.RuntimeVersion, Profile: "replay-v1", Seed: s.Seed, Configuration: s.Configuration, Roster: s.Roster,
				Commands: []arcade.Command{}, Events: []arcade.Event{}, CreatedAt: arcade.Now(),
			}
		}
		replay.Commands = append(replay.Commands, page.Commands...)
		replay.Timeline = append(replay.Timeline, page.Timeline...)
		replay.Events = append(replay.Events, page.Events...)
		for _, checkpoint := range page.Checkpoints {
			replay.Checkpoints, replay.FinalStateHash = append(replay.Checkpoints, checkpoint), checkpoint.StateHash
		}
	}
	return replay
}
