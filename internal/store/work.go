package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
)

// Why a worker gave a match or a check back. None is ever charged to a player.
const (
	FaultCartridge   = "CARTRIDGE_FAULT"   // final: it would fail again
	FaultPlatform    = "PLATFORM_FAULT"    // a timeout, or the machine's own trouble
	FaultUnavailable = "MODEL_UNAVAILABLE" // the worker could not get or load an entry
)

// An Assignment is a claimed match, as the function match_assignment writes it.
type Assignment struct {
	MatchID      uuid.UUID   `json:"match_id"`
	EngineDigest string      `json:"engine_digest"`
	BoardID      uuid.UUID   `json:"board_id"`
	Seed         uint64      `json:"seed"`
	Terms        terms.Terms `json:"terms"`
	Seats        []Seat      `json:"seats"`
	// Rulings, of a match that has been played, are an input to a second play.
	Rulings []Ruling `json:"rulings,omitempty"`
}

// A Ruling is the turn at which a seat was too slow.
type Ruling struct {
	Seat int `json:"seat"`
	Turn int `json:"turn"`
}

// A Seat is an entry in a match.
type Seat struct {
	VersionID string        `json:"version_id"`
	Label     string        `json:"label"`
	MaxWork   int64         `json:"max_work"`
	Entry     entry.Listing `json:"entry"`
}

// ListingOf returns a version's files as a worker is told them. It has none once they are dropped.
func ListingOf(ctx context.Context, q *db.Queries, version uuid.UUID, kind string) (entry.Listing, error) {
	rows, err := q.VersionFiles(ctx, version)
	listing := entry.Listing{Kind: kind, Files: make(map[string]string, len(rows))}
	for _, row := range rows {
		listing.Files[row.Name] = row.Digest
	}
	return listing, err
}

// A Result is a played match, as the function finish_match reads it.
type Result struct {
	Reason       string       `json:"reason"`
	Turns        int          `json:"turns"`
	ResultDigest string       `json:"result_digest"`
	PlayMS       float64      `json:"play_ms"`
	Seats        []SeatResult `json:"seats"`
}

// A SeatResult is how one seat did.
type SeatResult struct {
	Seat      int   `json:"seat"`
	Rank      int   `json:"rank"`
	Score     int64 `json:"score"`
	Strikes   int   `json:"strikes"`
	Forfeited bool  `json:"forfeited"`
	// LastStrike is the seat's last strike or, with none, its first action that was not played as written.
	LastStrike string  `json:"last_strike"`
	ThinkMS    float64 `json:"think_ms"`
	Log        []byte  `json:"log,omitempty"`
}

// A Check is what a worker is asked to measure. Exactly one field is set.
type Check struct {
	Admission *AdmissionCheck `json:"admission,omitempty"`
	Board     *BoardCheck     `json:"board,omitempty"`
	Cartridge *CartridgeCheck `json:"cartridge,omitempty"`
	Replay    *Assignment     `json:"replay,omitempty"`
}

// An AdmissionCheck tries an entry on a game's reference observations.
type AdmissionCheck struct {
	EngineDigest string        `json:"engine_digest"`
	Entry        entry.Listing `json:"entry"`
	Terms        terms.Terms   `json:"terms"`
}

// A BoardCheck opens a match on a board.
type BoardCheck struct {
	EngineDigest string    `json:"engine_digest"`
	BoardID      uuid.UUID `json:"board_id"`
}

// A CartridgeCheck holds an uploaded bundle to the contract.
type CartridgeCheck struct {
	ArchiveDigest string `json:"archive_digest"`
}

// A Report is a worker's answer to a [Check].
type Report struct {
	// Refusal is why a board or a cartridge is not accepted.
	Refusal *refusal.Error `json:"refusal,omitempty"`
	// Entry is what admission measured.
	Entry *measure.Report `json:"entry,omitempty"`
	// ResultDigest is that of a match played again.
	ResultDigest string `json:"result_digest,omitempty"`
}

const maxTextBytes = 4000

// Text makes a guest's or a user's words fit a text column: valid UTF-8 with no
// NUL, and short.
func Text(words string) string {
	if len(words) > maxTextBytes {
		words = words[:maxTextBytes] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(words, "\uFFFD"), "\x00", "\uFFFD")
}

// A Quarantine is a cartridge that a server or a worker will not run, and why.
type Quarantine struct {
	Game, EngineDigest, Reason string
}

func (q *Quarantine) Error() string {
	return fmt.Sprintf("%s (%s) is quarantined: %s", q.Game, q.EngineDigest, q.Reason)
}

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
