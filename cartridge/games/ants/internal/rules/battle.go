package rules

// A fighter is an ant with enemies in range. Their number is its focus.
type fighter struct {
	index   uint16
	enemies []uint16
}

// battle kills each ant that has an enemy in range whose focus is no greater
// than its own. All are judged at once.
func (m *match) battle() {
	fighters := m.fighters()
	if len(fighters) == 0 {
		return
	}
	focus := make([]uint8, len(m.ants))
	for _, f := range fighters {
		focus[f.index] = uint8(len(f.enemies))
	}
	for _, f := range fighters {
		killers := f.enemies[:0]
		for _, enemy := range f.enemies {
			if focus[enemy] <= focus[f.index] {
				killers = append(killers, enemy)
			}
		}
		if len(killers) > 0 {
			m.ants[f.index].dead = true
			m.events.killed(m.ants, f.index, killers)
		}
	}
	m.bury()
}

// Most ants are far from any enemy. To pass over them, the board is cut into
// districts of eight squares a side, the last of each row and column taking what
// is left over, so that an ant's range meets at most two districts each way.
const districtShift = 3

// fighters finds the ants with enemies in range, in list order.
func (m *match) fighters() (fighters []fighter) {
	grid := m.torus
	lastRow, lastCol := max(grid.rows>>districtShift-1, 0), max(grid.cols>>districtShift-1, 0)
	rowReach, colReach := min(attackReach, grid.rows), min(attackReach, grid.cols)
	width := lastCol + 1

	reaching := make([]uint16, (lastRow+1)*width) // the seats whose range meets each district
	for _, a := range m.ants {
		row, col, seat := int(a.row), int(a.col), uint16(1)<<(a.owner&15)
		top := min(wrap(row-rowReach, grid.rows)>>districtShift, lastRow) * width
		bottom := min(wrap(row+rowReach, grid.rows)>>districtShift, lastRow) * width
		left := min(wrap(col-colReach, grid.cols)>>districtShift, lastCol)
		right := min(wrap(col+colReach, grid.cols)>>districtShift, lastCol)
		reaching[top+left] |= seat
		reaching[top+right] |= seat
		reaching[bottom+left] |= seat
		reaching[bottom+right] |= seat
	}

	var enemies []uint16
	for i, a := range m.ants {
		seats := reaching[min(int(a.row)>>districtShift, lastRow)*width+min(int(a.col)>>districtShift, lastCol)]
		if seats&(seats-1) == 0 {
			continue
		}
		start := len(enemies)
		if enemies = m.appendEnemies(enemies, a); len(enemies) > start {
			fighters = append(fighters, fighter{uint16(i), enemies[start:len(enemies):len(enemies)]})
		}
	}
	return fighters
}

// appendEnemies looks at each square in range once, even on a board so small
// that the range wraps onto itself.
func (m *match) appendEnemies(enemies []uint16, a ant) []uint16 {
	grid := m.torus
	var found [(2*attackReach + 1) * (2*attackReach + 1)]uint16
	count := 0
	for down := -min(attackReach, (grid.rows-1)/2); down <= min(attackReach, grid.rows/2); down++ {
		start := wrap(int(a.row)+down, grid.rows) * grid.cols
		row := m.antAt[start : start+grid.cols]
		for right := -min(attackReach, (grid.cols-1)/2); right <= min(attackReach, grid.cols/2); right++ {
			other := row[wrap(int(a.col)+right, grid.cols)]
			if other != 0 && m.ants[other-1].owner != a.owner && down*down+right*right <= attackRadius2 {
				found[count] = other - 1
				count++
			}
		}
	}
	return append(enemies, found[:count]...)
}
