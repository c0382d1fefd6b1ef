// Package strategy evaluates strategy scripts: it names legal actions, chooses
// among them, and keeps the account that a review shows.
package strategy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
	"unicode/utf16"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

const maxActions = 80

// A Payload is what the host reads of an action. An action that is no object,
// or has these members with other types, leaves them empty.
type Payload struct {
	ID      string `json:"id"`
	Label   string `json:"label"`
	Type    string `json:"type"`
	Action  string `json:"action"`
	Control struct {
		Mode            string  `json:"mode"`
		ReleaseActionID string  `json:"releaseActionId"`
		RefreshMS       float64 `json:"refreshMs"`
	} `json:"control"`
}

func Read(action json.RawMessage) (p Payload) {
	_ = json.Unmarshal(action, &p) // What does not fit stays empty.
	return p
}

// Refresh is how often a pulse is sent again.
func (p Payload) Refresh() time.Duration {
	return time.Duration(min(max(cmp.Or(p.Control.RefreshMS, 50), 16), 250)) * time.Millisecond
}

// Find returns the legal action that equals action, or else has its id.
func Find(legal []json.RawMessage, action json.RawMessage) json.RawMessage {
	id, text := Read(action).ID, canonical(action)
	if i := slices.IndexFunc(legal, func(other json.RawMessage) bool { return canonical(other) == text }); i >= 0 {
		return legal[i]
	}
	return ByID(legal, id)
}

// ByID returns the legal action whose own id is id, or nil.
func ByID(legal []json.RawMessage, id string) json.RawMessage {
	for _, action := range legal {
		if id != "" && Read(action).ID == id {
			return action
		}
	}
	return nil
}

// LetGo returns the action that releases one that is held, given what was legal
// before and after it. It is nil for an action that is not held.
func LetGo(payload json.RawMessage, before, after []json.RawMessage) json.RawMessage {
	control := Read(Find(before, payload)).Control
	if control.Mode != "hold" && control.Mode != "pulse" {
		return nil
	}
	return ByID(slices.Concat(after, before), control.ReleaseActionID)
}

func canonical(action json.RawMessage) string {
	text, _ := arcade.Canonical(action)
	return string(text)
}

// An Action is a legal action under the name that scripts use.
type Action struct {
	arcade.NamedAction
	// Stem is the id without its hash.
	Stem    string
	JSON    json.RawMessage
	Payload Payload
}

// Name names the first 80 legal actions.
func Name(legal []json.RawMessage) []Action {
	actions := make([]Action, min(len(legal), maxActions))
	taken := map[string]bool{}
	for i := range actions {
		p, text := Read(legal[i]), canonical(legal[i])
		name := units(cmp.Or(p.Label, p.ID, p.Type, p.Action, "Action"), 100)
		stem := make([]byte, len(name))
		for j, unit := range name {
			stem[j] = '_'
			if unit == '-' || '0' <= unit && unit <= '9' || 'a' <= unit|0x20 && unit|0x20 <= 'z' {
				stem[j] = byte(unit)
			}
		}
		fnv := uint32(2166136261)
		for _, unit := range units(text, len(text)) {
			fnv = (fnv ^ uint32(unit)) * 16777619
		}
		id := fmt.Sprintf("%s-%x", stem, fnv)
		for taken[id] {
			id += "_"
		}
		taken[id] = true
		label := string(utf16.Decode(units(string(utf16.Decode(name))+" "+text, 200)))
		actions[i] = Action{arcade.NamedAction{ID: id, Label: label}, string(stem), legal[i], p}
	}
	return actions
}

// units returns the first n UTF-16 code units of text, as JavaScript counts them.
func units(text string, n int) []uint16 {
	all := utf16.Encode([]rune(text))
	return all[:min(n, len(all))]
}

func (a *Action) is(target string) bool { return target == a.ID || target == a.Stem }
