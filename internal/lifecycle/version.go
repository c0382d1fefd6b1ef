package lifecycle

import "fmt"

// A VersionStatus is where a version is in its life. It begins as [Testing], and changes only by [VersionStatus.After].
type VersionStatus string

// The statuses of a version.
const (
	Testing      VersionStatus = "testing"      // admission has not judged it yet
	Verified     VersionStatus = "verified"     // admitted, and waiting for its trial
	Active       VersionStatus = "active"       // paired, played and ranked
	Disabled     VersionStatus = "disabled"     // an admitted baseline that is out of play
	Superseded   VersionStatus = "superseded"   // passed its trial, and gave way to another version
	Rejected     VersionStatus = "rejected"     // failed admission or its trial
	Withdrawn    VersionStatus = "withdrawn"    // out of the season; its results still count
	Disqualified VersionStatus = "disqualified" // out of the season; its results are void
)

// A Phase tells an owner more than the status does, of a version that waits or plays.
type Phase string

// The phases of a version, in their order.
const (
	Queued          Phase = "queued"           // testing, and no worker has taken it
	AwaitingRuntime Phase = "awaiting_runtime" // a script, whose runtime no worker has ready
	Verifying       Phase = "verifying"        // testing, on a worker
	AwaitingTrial   Phase = "awaiting_trial"
	OnTheLadder     Phase = "on_the_ladder"
)

// A Transition is something that happens to a version.
type Transition string

// The transitions. Each is named by the word that completes "it cannot be ...".
const (
	Admit         Transition = "admitted"
	AdmitBaseline Transition = "admitted as a baseline"
	Readmit       Transition = "admitted again" // a baseline, when the season's rules change
	Promote       Transition = "promoted"
	Enable        Transition = "enabled"
	Disable       Transition = "disabled"
	Supersede     Transition = "superseded"
	Choose        Transition = "chosen"
	Seat          Transition = "seated" // the chosen version takes its place at the deadline
	Reject        Transition = "rejected"
	Withdraw      Transition = "withdrawn"
	Disqualify    Transition = "disqualified"
)

// transitions is the whole life of a version: for each transition, the status that it leads to from each other.
var transitions = map[Transition]map[VersionStatus]VersionStatus{
	Admit:         {Testing: Verified},
	AdmitBaseline: {Testing: Disabled},
	Readmit:       {Testing: Testing, Active: Testing, Disabled: Testing},
	Promote:       {Verified: Active},
	Enable:        {Disabled: Active},
	Disable:       {Active: Disabled},
	Supersede:     {Active: Superseded},
	Choose:        {Active: Active, Superseded: Superseded},
	Seat:          {Active: Active, Superseded: Active},
	Reject:        {Testing: Rejected, Verified: Rejected},
	Withdraw:      {Testing: Withdrawn, Verified: Withdrawn, Active: Withdrawn, Superseded: Withdrawn},
	Disqualify: {
		Testing: Disqualified, Verified: Disqualified, Active: Disqualified,
		Disabled: Disqualified, Superseded: Disqualified, Withdrawn: Disqualified,
	},
}

// After returns the status that a transition leads to, or an error if s does not allow it.
func (s VersionStatus) After(transition Transition) (VersionStatus, error) {
	next, allowed := transitions[transition][s]
	if !allowed {
		return s, fmt.Errorf("the version is %s, and cannot be %s", s, transition)
	}
	return next, nil
}

// Allows reports whether a transition can happen to a version in this status.
func (s VersionStatus) Allows(transition Transition) bool {
	_, allowed := transitions[transition][s]
	return allowed
}

// A Former is what a version was just before it was withdrawn or disqualified.
type Former struct {
	Status VersionStatus `json:"status"`
	// Chosen says that it was its owner's final version.
	Chosen bool `json:"chosen,omitempty"`
	// Code and Detail say why it had been withdrawn, if it had.
	Code   string `json:"code,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Undo returns the status that a withdrawn or disqualified version had before. It
// is the table read backwards, so it fails unless former could have led to s.
func (s VersionStatus) Undo(former VersionStatus) (VersionStatus, error) {
	for _, transition := range []Transition{Withdraw, Disqualify} {
		if next, allowed := transitions[transition][former]; allowed && next == s {
			return former, nil
		}
	}
	return s, fmt.Errorf("the version is %s, and cannot go back to being %s", s, former)
}

// Waiting reports whether admission or the trial has yet to decide.
func (s VersionStatus) Waiting() bool { return s == Testing || s == Verified }

// Entered reports whether the version plays, or waits to.
func (s VersionStatus) Entered() bool { return s == Active || s.Waiting() }
