package rounds

import (
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// Favourite returns the legal action that the scorer likes best with no script, or nil if there is none.
func Favourite(seen arcade.Observation) json.RawMessage {
	if len(seen.LegalActions) == 0 {
		return nil
	}
	choice, _ := strategy.Choose(&arcade.Script{}, seen.VisibleState, strategy.Name(seen.LegalActions), seen.SeatID, seen.StateSequence)
	return choice.JSON
}

// LetGo returns the action that releases one that is held, given what was legal
// before and after it. It is nil for an action that is not held.
func LetGo(payload json.RawMessage, before, after []json.RawMessage) json.RawMessage {
	control := strategy.Read(strategy.Find(before, payload)).Control
	if control.Mode != "hold" && control.Mode != "pulse" {
		return nil
	}
	return strategy.ByID(slices.Concat(after, before), control.ReleaseActionID)
}
