package kalam

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/model"
)

// nameTheGame ends a refusal with the game, since an entry for another one can fail in any way.
func (m *measuring) nameTheGame() {
	if m.Failure != nil {
		named := *m.Failure
		named.Detail += fmt.Sprintf("\nIt was tried as an entry for %s.", printable(m.game.Manifest.Name, fullMessage))
		m.Failure = &named
	}
}

// hintAtWrongGame warns of the fields that a manifest reads and no view of the
// game has, and puts that first in a refusal, of which it is the likely cause.
func (m *measuring) hintAtWrongGame(game string, manifest []byte) {
	const mostNamed = 5
	absent := absentFields(model.Reads(manifest), m.views)
	if len(absent) == 0 {
		return
	}
	hint := fmt.Sprintf("this model seems to be for another game, or misspells a field: its manifest reads %.40q, which no view of %s has",
		absent[:min(len(absent), mostNamed)], game)
	if m.Failure == nil {
		m.Warnings = append(m.Warnings, hint)
		return
	}
	m.Failure.Detail = hint + "\n" + m.Failure.Detail
}

func absentFields(fields []string, views []json.RawMessage) []string {
	absent := slices.Clone(fields)
	for _, view := range views {
		if len(absent) == 0 {
			break
		}
		var members map[string]json.RawMessage
		_ = json.Unmarshal(view, &members) // A view that is no object has no fields.
		absent = slices.DeleteFunc(absent, func(field string) bool { return members[field] != nil })
	}
	return absent
}
