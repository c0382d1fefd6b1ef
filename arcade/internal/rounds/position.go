package rounds

import (
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
)

// A Position is a round between two transitions. It never changes, except that
// its views are filled in when first needed.
type Position struct {
	// Kept is what the rules need to go on.
	Kept   json.RawMessage `json:"kept"`
	State  json.RawMessage `json:"state"`
	Result json.RawMessage `json:"result,omitempty"`
	// Turn changes when the seats face a new decision.
	Turn   int             `json:"turn"`
	Views  []View          `json:"views,omitempty"`
	Public json.RawMessage `json:"public,omitempty"`

	// events are those of the transition that led here, as a JSON list.
	events json.RawMessage
	// unwatched is set on the positions of a table with no spectators. Rules may then leave out Public.
	unwatched bool
	// wave spares a game in JavaScript the reading of Kept.
	wave *wave
	// given are the views as the referee gave them, which spares the next one a call.
	given []cartridge.View
}

// A View is what one seat sees, and may do.
type View struct {
	State    json.RawMessage   `json:"state"`
	Legal    []json.RawMessage `json:"legal"`
	Feedback json.RawMessage   `json:"feedback,omitempty"`
	ToMove   bool              `json:"toMove"`
	// forfeited is set for a seat that the referee will not ask again.
	forfeited bool
}

func isAsked(v View) bool { return v.ToMove }

// rest leaves the seat nothing to do.
func (v *View) rest() { v.ToMove, v.Legal = false, []json.RawMessage{} }

func blankViews(seats int) []View {
	return slices.Repeat([]View{{Legal: []json.RawMessage{}}}, seats)
}
