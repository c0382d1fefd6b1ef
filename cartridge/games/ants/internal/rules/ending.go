package rules

// A match is cut off once one holder has had cutoffShare percent of all ants and
// food for cutoffTurns turns.
const (
	cutoffShare = 85
	cutoffTurns = 150
)

// Holders that are not seats.
const (
	nobody  = -2
	theFood = -1
)

type cutoff struct {
	holder, count int
	// paused is set for a turn on which an ant died on a hill that the holder
	// may be about to take.
	paused bool
}

func (m *match) noteDeathAt(s square) {
	for _, h := range m.hills {
		if h.square == s && !h.razed && int(h.owner) != m.cutoff.holder {
			m.cutoff.paused = true
		}
	}
}

// standingHills counts the unrazed hills of each seat, and of all.
func (m *match) standingHills() (bySeat [mostSeats]int, all int) {
	for _, h := range m.hills {
		if !h.razed {
			bySeat[h.owner]++
			all++
		}
	}
	return bySeat, all
}

func (m *match) countCutoff() {
	hills, _ := m.standingHills()
	holder, largest, total := theFood, len(m.food), len(m.food)
	for seat := range m.colonies {
		size := m.colonies[seat].size + m.colonies[seat].hive*hills[seat]
		if total += size; size > largest {
			holder, largest = seat, size
		}
	}
	switch c := &m.cutoff; {
	case total == 0 || largest*100 < total*cutoffShare:
		c.holder, c.count = nobody, 0
	case holder != c.holder:
		c.holder, c.count = holder, 1
	case !c.paused:
		c.count++
	}
}

// judge returns why the match is over, or "". The turn limit is the SDK's.
func (m *match) judge() (ending string) {
	alive, survivor := 0, 0
	for seat := range m.colonies {
		if m.colonies[seat].size > 0 {
			alive, survivor = alive+1, seat
		}
	}
	switch {
	case alive == 0:
		return "extermination"
	case alive == 1 && m.seats > 1:
		for i := range m.hills {
			if h := &m.hills[i]; !h.razed && int(h.owner) != survivor {
				m.destroy(h, survivor)
			}
		}
		return "lone_survivor"
	case m.cutoff.count >= cutoffTurns && m.cutoff.holder == theFood:
		return "idle_food"
	case m.cutoff.count >= cutoffTurns:
		return "domination"
	case m.seats > 1 && m.ranksSettled():
		return "rank_stabilized"
	}
	return ""
}

// ranksSettled reports that no seat with ants and a hill could catch one ahead
// of it, or pass one level with it, even by razing every hill but its own.
func (m *match) ranksSettled() bool {
	hills, all := m.standingHills()
	for seat := range m.colonies {
		if hills[seat] == 0 || m.colonies[seat].size == 0 {
			continue
		}
		score := m.colonies[seat].score
		best := score + 2*(all-hills[seat])
		for other := range m.colonies {
			theirs := m.colonies[other].score
			worst := theirs - hills[other]
			if other != seat && (score < theirs && best >= worst || score == theirs && best > worst) {
				return false
			}
		}
	}
	return true
}
