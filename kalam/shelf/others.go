package shelf

import (
	"maps"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
)

// idleOthers bounds the other games that stay compiled while nothing plays them.
// Any user can make one, so time alone would not.
const idleOthers = 16

// LendOther is [Shelf.Lend] for a game that no cartridge row names, such as the
// rules of a project. One key must always mean the same game. If it is not on the
// shelf, load is called, and answers for checking it: see [Check].
func (s *Shelf) LendOther(key string, load func() (*cartridge.Game, error)) (game *cartridge.Game, release func(), err error) {
	s.mu.Lock()
	if s.others[key] == nil {
		s.dropIdleOthers()
		s.others[key] = &slot{}
	}
	slot := s.others[key]
	release = s.use(slot)
	s.mu.Unlock()

	slot.loading.Lock()
	defer slot.loading.Unlock()
	if slot.game == nil {
		if slot.game, err = load(); err != nil {
			release()
			return nil, nil, err
		}
	}
	return slot.game, release, nil
}

// dropIdleOthers keeps those that were used last.
func (s *Shelf) dropIdleOthers() {
	idle := slices.DeleteFunc(slices.Collect(maps.Keys(s.others)), func(key string) bool { return s.others[key].users > 0 })
	slices.SortFunc(idle, func(a, b string) int { return s.others[b].usedAt.Compare(s.others[a].usedAt) })
	for _, key := range idle[min(len(idle), idleOthers):] {
		s.others[key].unloadAfter(0)
		delete(s.others, key)
	}
}
