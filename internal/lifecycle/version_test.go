package lifecycle

import (
	"maps"
	"slices"
	"testing"
)

var statuses = []VersionStatus{Testing, Verified, Active, Disabled, Superseded, Rejected, Withdrawn, Disqualified}

// reachable returns the statuses that any run of transitions, but for those left out, leads to.
func reachable(from VersionStatus, without ...Transition) map[VersionStatus]bool {
	seen := map[VersionStatus]bool{from: true}
	for queue := []VersionStatus{from}; len(queue) > 0; queue = queue[1:] {
		for transition := range transitions {
			if next, err := queue[0].After(transition); err == nil && !seen[next] && !slices.Contains(without, transition) {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return seen
}

func TestEveryStatusCanBeReached(t *testing.T) {
	if got := slices.Sorted(maps.Keys(reachable(Testing))); !slices.Equal(got, slices.Sorted(slices.Values(statuses))) {
		t.Errorf("a new version can become %v", got)
	}
}

func TestNoEntryPlaysWithoutAdmissionAndATrial(t *testing.T) {
	for _, gate := range []Transition{Admit, Promote} {
		if reachable(Testing, gate, AdmitBaseline)[Active] {
			t.Errorf("a version can play without being %s", gate)
		}
	}
}

func TestOnlyUndoBringsAVersionBack(t *testing.T) {
	for _, out := range []VersionStatus{Rejected, Withdrawn, Disqualified} {
		for status := range reachable(out) {
			if status.Entered() || status.Allows(Choose) {
				t.Errorf("a version that is %s can become %s", out, status)
			}
		}
	}
}

func TestUndoReversesWithdrawalAndDisqualificationAlone(t *testing.T) {
	undoable := map[VersionStatus][]VersionStatus{
		Withdrawn:    {Testing, Verified, Active, Superseded},
		Disqualified: {Testing, Verified, Active, Disabled, Superseded, Withdrawn},
	}
	for _, now := range statuses {
		for _, former := range statuses {
			got, err := now.Undo(former)
			if want := slices.Contains(undoable[now], former); (err == nil) != want || want && got != former || !want && got != now {
				t.Errorf("from %s back to %s: %s, %v", now, former, got, err)
			}
		}
	}
}

func TestARefusedTransitionSaysWhy(t *testing.T) {
	got, err := Disqualified.After(Choose)
	if got != Disqualified || err == nil || err.Error() != "the version is disqualified, and cannot be chosen" {
		t.Errorf("%s, %v", got, err)
	}
}
