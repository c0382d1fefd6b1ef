package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// Autoplay is the walker behind the reference observations. Each ant heads
// straight for the nearest food that no ant of its seat has taken this turn,
// seen or not and whatever the water, and wanders if none is left.
func (m *match) Autoplay(random *guest.Rand) []string {
	moves := make([]string, m.seats)
	for seat := range moves {
		food := append([]square(nil), m.food...)
		var orders []byte
		for _, a := range m.antsOf(seat) {
			if len(food) == 0 {
				orders = append(orders, compass[random.Below(len(compass))])
				continue
			}
			goal := m.nearest(a.square, food)
			steps := [...]square{m.next(a.square, 'N'), m.next(a.square, 'E'), m.next(a.square, 'S'), m.next(a.square, 'W')}
			orders = append(orders, compass[m.nearest(food[goal], steps[:])])
			food = append(food[:goal], food[goal+1:]...)
		}
		moves[seat] = string(orders)
	}
	return moves
}

// nearest returns the index of the first of the squares that are nearest to from.
func (t torus) nearest(from square, squares []square) (best int) {
	least := t.distance2(from, squares[0])
	for i, s := range squares {
		if distance := t.distance2(from, s); distance < least {
			best, least = i, distance
		}
	}
	return best
}
