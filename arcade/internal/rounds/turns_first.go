package rounds

import (
	"context"
	"encoding/json"

	"github.com/rung-ladder/rung/cartridge"
)

// Stored replays and unfinished tables of the first edition keep to its rules, which
// differ from the ladder's. A round ends once no rival is left. An action is
// struck if the spectators' view fails after it. A bot's strike is a missed turn.
func (v version) isFirstEdition() bool { return v.Edition == 0 }

// cutShort is the reason of a round that ended because no rival was left.
const cutShort = "forfeit"

// vet is what the first edition's referee tries on each new wave, and nil for later editions.
func (m *match) vet() func(context.Context, cartridge.Wave) error {
	if !m.isFirstEdition() {
		return nil
	}
	return func(ctx context.Context, wave cartridge.Wave) error {
		_, err := m.sightOf(ctx, wave)
		return err
	}
}

// hasNoRival waits for the last seat to make as many moves as any other did,
// since to forfeit on the same one is a tie.
func (m *match) hasNoRival() bool {
	var staying []int
	lasted := 0
	for i := range m.Seats {
		if seat := m.referee.Seat(0, i); seat.Forfeited {
			lasted = max(lasted, seat.ForfeitMove)
		} else {
			staying = append(staying, i)
		}
	}
	if len(staying) != 1 || len(m.Seats) == 1 {
		return len(staying) == 0
	}
	var made struct{ Moves []int }
	_ = json.Unmarshal(m.referee.Bookmark(), &made) // Replays hash this member, so its form is fixed.
	return lasted == 0 || made.Moves[staying[0]] >= lasted
}
