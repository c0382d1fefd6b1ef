package cartridge

import (
	"context"
	"encoding/json"
	"time"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// DocumentFile holds a bundle's game document. A cartridge that has one takes
// the live forms of worldgen and step.
const DocumentFile = "arcade.json"

// MarshalJSON keeps a wave for another process.
func (w Wave) MarshalJSON() ([]byte, error) {
	return rawjson.Encode(keptWave{w.state, w.seats})
}

// UnmarshalJSON reads what MarshalJSON wrote. The wave suits only the cartridge
// that made it.
func (w *Wave) UnmarshalJSON(data []byte) error {
	var kept keptWave
	err := json.Unmarshal(data, &kept)
	*w = Wave{kept.State, kept.Seats}
	return err
}

type keptWave struct {
	State json.RawMessage `json:"wave_state"`
	Seats []int           `json:"seats"`
}

// CallLive makes one raw call in the live form that docs/javascript-games.md gives. It
// has the sizes of a long call, since one answer holds the state and every view, but
// the time of an ordinary one.
func (g *Game) CallLive(ctx context.Context, label string, input []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(g.engine.Limits().MaxTimeoutMS)*time.Millisecond)
	defer cancel()
	return g.engine.Long().Call(ctx, g.function(label), input)
}
