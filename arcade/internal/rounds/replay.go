package rounds

import (
	"slices"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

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
