package cartridge

import (
	"cmp"
	"fmt"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
)

// ParseReplay reads an envelope, and ignores keys that it does not know. Its
// errors mention name.
func ParseReplay(name string, data []byte) (*envelope.Replay, error) {
	if len(data) > envelope.MaxBytes {
		return nil, fmt.Errorf("%s: a replay is at most %d MiB", name, envelope.MaxBytes>>20)
	}
	var r envelope.Replay
	if err := userfile.JSON(name, data, &r); err != nil {
		return nil, err
	}
	if r.Terms != nil {
		if _, err := model.CompileHead(r.Terms.Head); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(r.Board) == 0 || r.Board[0] != '{' {
		return nil, fmt.Errorf(`%s: this is not a replay: it has no "map" that holds a board`, name)
	}
	if r.Game != "" && !manifest.IsSlug(r.Game) {
		return nil, fmt.Errorf(`%s: "game" is %.64q, which is no game's slug`, name, r.Game)
	}
	if r.MaxTurns < 0 || r.Turns < 0 {
		return nil, fmt.Errorf(`%s: "turns" and "max_turns" cannot be negative`, name)
	}
	r.MaxTurns = cmp.Or(r.MaxTurns, defaultMaxTurns)
	return &r, nil
}

// Conclude records the result in a match's replay, and then its ResultDigest.
// Call it once everything else is set.
func (result Result) Conclude(r *envelope.Replay) (err error) {
	r.EngineRanks, r.Scores, r.Reason, r.Turns = result.Ranks, result.Scores, result.Reason, result.Turns
	r.BoardID, r.Board = result.BoardID, result.Board
	r.ResultDigest, err = r.Digest()
	return err
}
