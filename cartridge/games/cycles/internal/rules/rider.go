package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// Autoplay rides on, turning now and then and before each wall, which lasts long
// enough for the reference observations to show a crowded arena.
func (m *match) Autoplay(random *guest.Rand) []string {
	const straightOdds = 8
	moves := make([]string, len(m.cycles))
	for seat, c := range m.cycles {
		if m.isFree(c.forward()) && random.Below(straightOdds) > 0 {
			continue
		}
		first := random.Below(len(compass))
		for turn := range len(compass) {
			if c.heading = (first + turn) % len(compass); m.isFree(c.forward()) {
				moves[seat] = compass[c.heading:][:1]
			}
		}
	}
	return moves
}
