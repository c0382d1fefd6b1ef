package strategy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

// An Account is what a script has done since it was last reviewed.
type Account struct {
	opened time.Time
	report arcade.Performance
	chosen map[string]int
}

func NewAccount(now time.Time) *Account {
	return &Account{opened: now, chosen: map[string]int{}, report: arcade.Performance{RuleHits: map[string]int{}}}
}

func (a *Account) Decided(action Action, hits []int) {
	a.report.Decisions++
	a.chosen[action.ID]++
	for _, rule := range hits {
		a.report.RuleHits[strconv.Itoa(rule)]++
	}
}

func (a *Account) Submitted(result arcade.Result) {
	a.report.SubmittedActions++
	if result.Disposition != arcade.Accepted {
		a.report.RejectedActions++
		a.report.LastRejection = result.Code + ": " + result.Detail
	}
}

// Observed takes in one view's reward, and returns it. That is the game's
// feedback, or else its hint rewardDelta; nothing is guessed.
func (a *Account) Observed(state, feedback json.RawMessage) (reward float64) {
	var said struct {
		Reward           *float64
		Summary, Outcome string
	}
	_ = json.Unmarshal(feedback, &said) // Feedback has only a conventional shape.
	if said.Reward != nil && said.Summary != "" {
		reward = min(max(*said.Reward, -100), 100)
	} else {
		reward = min(max(readHints(state).RewardDelta, -20), 20)
	}
	r := &a.report
	r.Reward.Total += reward
	switch {
	case said.Outcome == "positive", said.Outcome == "good", said.Outcome == "" && reward > 0:
		r.Reward.Positive++
	case said.Outcome == "negative", said.Outcome == "poor", said.Outcome == "" && reward < 0:
		r.Reward.Negative++
	}
	if summary := fmt.Sprintf("%.200s", said.Summary); summary != "" && !slices.Contains(r.RecentFeedback, summary) {
		r.RecentFeedback = append(r.RecentFeedback[max(0, len(r.RecentFeedback)-5):], summary)
	}
	return reward
}

// Report sums up the account of a script, which may be nil.
func (a *Account) Report(script *arcade.Script, now time.Time) arcade.Performance {
	r := a.report
	r.WindowMS, r.Reward.Total = int(now.Sub(a.opened).Milliseconds()), Round(r.Reward.Total)
	r.RecentFeedback = append([]string{}, r.RecentFeedback...)
	r.TopActions, r.UnusedRules, r.RuleHits = []arcade.ActionCount{}, []int{}, map[string]int{}
	for action, count := range a.chosen {
		r.TopActions = append(r.TopActions, arcade.ActionCount{Action: action, Count: count})
	}
	slices.SortFunc(r.TopActions, func(a, b arcade.ActionCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Action, b.Action)) })
	r.TopActions = r.TopActions[:min(len(r.TopActions), 8)]
	for i := range cmp.Or(script, &arcade.Script{}).Rules {
		if hits := a.report.RuleHits[strconv.Itoa(i)]; hits > 0 {
			r.RuleHits[strconv.Itoa(i)] = hits
		} else {
			r.UnusedRules = append(r.UnusedRules, i)
		}
	}
	return r
}

// Round keeps two decimals.
func Round(reward float64) float64 { return math.Round(reward*100) / 100 }
