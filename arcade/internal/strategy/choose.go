package strategy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

// Check finds the mistakes in a script that its JSON Schema cannot.
func Check(script *arcade.Script) (found []arcade.Violation) {
	report := func(ok bool, message, field string, args ...any) {
		if !ok {
			found = append(found, arcade.Violation{Field: "update.executableStrategy." + fmt.Sprintf(field, args...), Code: "invalid", Message: message})
		}
	}
	isTarget := func(target string) bool { return target != "" && utf8.RuneCountInString(target) <= 200 }
	for target, weight := range script.ActionWeights {
		report(isTarget(target), "a target has 1 to 200 characters", "actionWeights")
		report(-100 <= weight && weight <= 100, "must be from -100 to 100", "actionWeights.%.200s", target)
	}
	for i, target := range script.AvoidActions {
		report(isTarget(target), "a target has 1 to 200 characters", "avoidActions.%d", i)
	}
	for i, rule := range script.Rules {
		for j, c := range rule.When {
			reserved := slices.ContainsFunc(strings.Split(c.Path, "."), func(step string) bool {
				return step == "__proto__" || step == "prototype" || step == "constructor"
			})
			report(!reserved, "may not pass through __proto__, prototype or constructor", "rules.%d.when.%d.path", i, j)
			value := decode(c.Value)
			text, _ := value.(string)
			report(isScalar(value) && utf8.RuneCountInString(text) <= 200,
				"must be a number, a boolean, null or a string of at most 200 characters", "rules.%d.when.%d.value", i, j)
		}
	}
	return found
}

func decode(text json.RawMessage) (value any) {
	_ = json.Unmarshal(text, &value) // What is missing reads as null.
	return value
}

func isScalar(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// hints are what a game may say about its actions, by their own ids.
type hints struct {
	ActionScores     map[string]float64 `json:"actionScores"`
	PreferredActions []string           `json:"preferredActions"`
	AvoidActions     []string           `json:"avoidActions"`
	RewardDelta      float64            `json:"rewardDelta"`
}

func readHints(state json.RawMessage) hints {
	var view struct {
		Hints hints `json:"arcadeDecisionContext"`
	}
	_ = json.Unmarshal(state, &view) // Hints are optional.
	return view.Hints
}

func (h *hints) score(a *Action) (score float64) {
	own := cmp.Or(a.Payload.ID, a.Payload.Type)
	names := func(target string) bool { return target == own || a.is(target) }
	score = min(max(cmp.Or(h.ActionScores[own], h.ActionScores[a.ID]), -40), 40)
	if slices.ContainsFunc(h.PreferredActions, names) {
		score += 20
	}
	if slices.ContainsFunc(h.AvoidActions, names) {
		score -= 30
	}
	return score
}

// Choose returns the best of some actions, and the rules that added to its
// score. Step counts the actions that the seat's scripts have submitted.
func Choose(script *arcade.Script, state json.RawMessage, actions []Action, seatID string, step int) (best Action, hits []int) {
	allowed := slices.DeleteFunc(slices.Clone(actions), func(a Action) bool { return slices.ContainsFunc(script.AvoidActions, a.is) })
	if len(allowed) == 0 {
		allowed = actions
	}
	view, advice := decode(state), readHints(state)
	var holding []int
	for i, rule := range script.Rules {
		if !slices.ContainsFunc(rule.When, func(c arcade.Condition) bool { return !holds(c, view) }) {
			holding = append(holding, i)
		}
	}
	var bestScore float64
	for i, action := range allowed {
		score := script.ActionWeights[action.ID] + script.ActionWeights[action.Stem] + advice.score(&action)
		var added []int
		for _, r := range holding {
			if action.is(script.Rules[r].ActionID) {
				score, added = score+script.Rules[r].Weight, append(added, r)
			}
		}
		if i == 0 || score > bestScore || score == bestScore && TieBreak(step, seatID, action.ID) < TieBreak(step, seatID, best.ID) {
			best, bestScore, hits = action, score, added
		}
	}
	return best, hits
}

// Favourite returns the legal action that the scorer likes best with no script, or nil if there is none.
func Favourite(seen arcade.Observation) json.RawMessage {
	if len(seen.LegalActions) == 0 {
		return nil
	}
	choice, _ := Choose(&arcade.Script{}, seen.VisibleState, Name(seen.LegalActions), seen.SeatID, seen.StateSequence)
	return choice.JSON
}

// TieBreak orders actions of equal score: the lowest wins.
func TieBreak(step int, seatID, actionID string) uint32 {
	h := uint32(step + 1)
	for _, code := range []byte(seatID + ":" + actionID) {
		h = 31*h + uint32(code)
	}
	return h
}

func holds(c arcade.Condition, view any) bool {
	got, present := follow(view, c.Path)
	want := decode(c.Value)
	switch {
	case c.Op == "exists":
		return want == present
	case !present:
		return false
	case c.Op == "eq" || c.Op == "ne":
		return (isScalar(got) && got == want) == (c.Op == "eq")
	}
	a, aIsNumber := got.(float64)
	b, bIsNumber := want.(float64)
	return aIsNumber && bIsNumber && (a < b && c.Op[0] == 'l' || a > b && c.Op[0] == 'g' || a == b && strings.HasSuffix(c.Op, "e"))
}

func follow(value any, path string) (_ any, present bool) {
	for step := range strings.SplitSeq(path, ".") {
		switch container := value.(type) {
		case map[string]any:
			if value, present = container[step]; !present {
				return nil, false
			}
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(container) {
				value = container[i]
			} else if value = float64(len(container)); step != "length" {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return value, true
}
