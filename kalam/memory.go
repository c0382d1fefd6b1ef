package kalam

import (
	"context"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
	"github.com/rung-ladder/rung/runtime/model"
)

// lightBytes is the memory of a graph that a turn reserves for at first. Few are charged more.
const lightBytes = 16 << 20

// NeedOf returns the most memory that an entrant holds between turns. Only an entry has any in this process.
func NeedOf(entrant Entrant, terms terms.Terms) footprint.Need {
	if e, ok := entrant.(*loadedEntry); ok {
		return e.footprint.Need(terms, e.bufferBytes)
	}
	return footprint.Need{}
}

// A turnRoom is the memory that one turn of a model has reserved. Reserving the
// most that the terms allow would let few turns run at once, so it starts small.
type turnRoom struct {
	memory *budget.Memory
	// charged is the graph's memory that the reservation covers, and most that of the terms.
	charged, most int64
	release       func()
	// err is why it could not grow.
	err error
}

// fit reserves for a graph that has been charged so much.
func (r *turnRoom) fit(ctx context.Context, charged int64) error {
	if r.memory == nil || r.release != nil && charged <= r.charged {
		return nil
	}
	r.leave() // To wait while holding some could be to wait for ever.
	r.charged = min(lightBytes, r.most)
	if charged > r.charged {
		r.charged = max(charged, r.most)
	}
	r.release, r.err = r.memory.Burst(ctx, model.TurnBytes(r.charged))
	return r.err
}

func (r *turnRoom) leave() {
	if r.release != nil {
		r.release()
		r.release = nil
	}
}
