package store

import (
	"github.com/google/uuid"
	"github.com/riverqueue/river"
)

// River's queues. Checks have their own, so that no upload waits behind matches.
const (
	QueueMatches = "matches"
	QueueChecks  = "checks"
)

// A MatchJob wakes a worker for a pending match. The row is the truth: a job that
// is lost is made again by the reaper, and a second one finds nothing to claim.
type MatchJob struct {
	ID uuid.UUID `json:"id"`
}

func (MatchJob) Kind() string { return "match" }

func (MatchJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: QueueMatches, MaxAttempts: 1}
}

// A CheckJob is a [MatchJob] for a pending check.
type CheckJob struct {
	ID uuid.UUID `json:"id"`
}

func (CheckJob) Kind() string { return "check" }

func (CheckJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: QueueChecks, MaxAttempts: 1}
}
