package boards

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
)

// Import converts a .map file to a board named after it. It finds the shift,
// numbers the seats along it and places the opening food. For a map that cannot
// be used, the error gives every reason.
func Import(name string, data []byte, limits manifest.BoardLimits) ([]byte, error) {
	m, err := parseMap(name, data)
	if err != nil {
		return nil, err
	}
	var reasons []string
	var refused *refusal.Error
	if errors.As(limits.Check(m.seats, m.rows, m.cols), &refused) {
		reasons = append(reasons, refused.Detail)
	}
	if len(m.owners) > mostBoardHills {
		return nil, fmt.Errorf("%s: there are %d hills; the most is %d", name, len(m.owners), mostBoardHills)
	}
	reasons = append(reasons, m.flaws()...)
	if !m.findShift() {
		reasons = append(reasons, m.whyNoShift())
	}
	if len(reasons) > 0 {
		return nil, fmt.Errorf("%s: %s", name, strings.Join(reasons, "; and "))
	}

	for _, hill := range m.hillsOf(0) {
		m.hills = append(m.hills, m.orbit(hill)...)
	}
	random := guest.Rand(len(m.water))
	m.addFood(&random)
	base := filepath.Base(name)
	return m.encode(strings.TrimSuffix(base, filepath.Ext(base)), map[string]string{"imported": base})
}

// mostBoardHills is the cartridge's limit, over all seats.
const mostBoardHills = 255

func (m *mapFile) allHills() []int { return slices.Sorted(maps.Keys(m.owners)) }

func (m *mapFile) hillsOf(player int) []int {
	return slices.DeleteFunc(m.allHills(), func(hill int) bool { return m.owners[hill] != player })
}

// flaws lists what is wrong apart from symmetry.
func (m *mapFile) flaws() (flaws []string) {
	counts := make([]int, m.seats)
	for _, player := range m.owners {
		counts[player]++
	}
	if slices.Min(counts) == 0 || slices.Min(counts) != slices.Max(counts) {
		flaws = append(flaws, fmt.Sprintf("the players have %v hills, and need as many each, at least one", counts))
	}
	for _, hill := range m.allHills() {
		if !slices.ContainsFunc(compass[:], func(side offset) bool { return !m.water[m.moved(hill, side)] }) {
			flaws = append(flaws, "the hill at "+m.place(hill)+" is walled in")
			break
		}
	}
	if pieces := m.pieces(); len(pieces) > 1 {
		flaws = append(flaws, fmt.Sprintf("the land is in %d pieces: %s cannot be reached from %s", len(pieces), m.place(pieces[1][0]), m.place(pieces[0][0])))
	}
	return flaws
}

// A symmetry carries the map onto itself: it turns cells about the origin, then
// shifts them.
type symmetry struct {
	shift offset
	// next is the player whose hills each player's land on.
	next []int
}

// linked counts the players that player 0 becomes, itself included.
func (s symmetry) linked() int {
	count := 1
	for player := s.next[0]; player != 0; player = s.next[player] {
		count++
	}
	return count
}

// symmetries finds, by ascending shift, those with the given turn that carry
// player 0 to another player.
func (m *mapFile) symmetries(turn func(row, col int) (int, int)) (found []symmetry) {
	own := m.hillsOf(0)
	if len(own) == 0 {
		return nil
	}
	turned := func(cell int) int { return m.cell(turn(cell/m.cols, cell%m.cols)) }
	start := turned(own[0])
	for _, hill := range m.allHills() {
		shift := offset{mod(hill/m.cols-start/m.cols, m.rows), mod(hill%m.cols-start%m.cols, m.cols)}
		if next, ok := m.permutation(func(cell int) int { return m.moved(turned(cell), shift) }); ok && next[0] != 0 {
			found = append(found, symmetry{shift, next})
		}
	}
	slices.SortFunc(found, func(a, b symmetry) int { return m.moved(0, a.shift) - m.moved(0, b.shift) })
	return found
}

// permutation reports whether carry takes water to water and each player's hills
// to those of one player, a different one for each.
func (m *mapFile) permutation(carry func(cell int) int) (next []int, ok bool) {
	next = slices.Repeat([]int{-1}, m.seats)
	for hill, player := range m.owners {
		heir, isHill := m.owners[carry(hill)]
		if !isHill || next[player] >= 0 && next[player] != heir {
			return nil, false
		}
		next[player] = heir
	}
	if heirs := slices.Compact(slices.Sorted(slices.Values(next))); heirs[0] < 0 || len(heirs) < m.seats {
		return nil, false
	}
	for cell, water := range m.water {
		if m.water[carry(cell)] != water {
			return nil, false
		}
	}
	return next, true
}

func unturned(row, col int) (int, int) { return row, col }

// findShift prefers the shift that keeps the players' numbers, and then the least.
func (m *mapFile) findShift() bool {
	sound := slices.DeleteFunc(m.symmetries(unturned), func(s symmetry) bool {
		return s.linked() != m.seats || m.order(s.shift) != m.seats
	})
	if len(sound) == 0 {
		return false
	}
	inOrder := slices.IndexFunc(sound, func(s symmetry) bool { return slices.IsSorted(s.next[:m.seats-1]) && s.next[m.seats-1] == 0 })
	m.shift = sound[max(inOrder, 0)].shift
	return true
}

func (m *mapFile) whyNoShift() string {
	if shifts := m.symmetries(unturned); len(shifts) > 0 {
		best := slices.MaxFunc(shifts, func(a, b symmetry) int { return a.linked() - b.linked() })
		if best.linked() == m.seats {
			return fmt.Sprintf("the shift (%d, %d) links all %d seats, but returns home in %d steps", best.shift.down, best.shift.right, m.seats, m.order(best.shift))
		}
		return fmt.Sprintf("the shift (%d, %d) maps it onto itself but links only %d of its %d seats, and one shift must link all",
			best.shift.down, best.shift.right, best.linked(), m.seats)
	}
	turns := []func(row, col int) (int, int){
		func(row, col int) (int, int) { return -row, col },
		func(row, col int) (int, int) { return row, -col },
		func(row, col int) (int, int) { return -row, -col },
	}
	if m.rows == m.cols {
		turns = append(turns,
			func(row, col int) (int, int) { return col, row },
			func(row, col int) (int, int) { return -col, -row },
			func(row, col int) (int, int) { return col, -row })
	}
	for _, turn := range turns {
		if len(m.symmetries(turn)) > 0 {
			return "its water and hills match by a mirror or a turn, but a board needs a shift"
		}
	}
	return "it has no symmetry: no shift carries its water and hills onto themselves"
}
