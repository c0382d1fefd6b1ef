package seasontest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A Puppet is a worker whose every call the test makes.
type Puppet struct {
	Ladder
	Queries *db.Queries
	ID      uuid.UUID
}

// Puppet registers a worker that does nothing by itself.
func (l Ladder) Puppet(name string) Puppet {
	pool := lo.Must(store.Open(l.T.Context(), l.DB.WorkerURL, 2))
	l.T.Cleanup(pool.Close)
	p := Puppet{l, db.New(pool), uuid.New()}
	lo.Must(p.Queries.BeatWorker(l.T.Context(), db.BeatWorkerParams{Worker: p.ID, Name: name, Slots: 1, Semantics: terms.LatestSemantics, Quarantined: []string{}}))
	return p
}

// Pending returns a match that waits for a worker, trials first.
func (p Puppet) Pending() (match uuid.UUID) {
	p.DB.Await(p.T, "a pending match", func() bool {
		return p.DB.Pool.QueryRow(p.T.Context(), "SELECT id FROM matches WHERE status = 'pending' ORDER BY kind DESC, id").Scan(&match) == nil
	})
	return match
}

// Claim takes a match, and returns the token that fences it.
func (p Puppet) Claim(match uuid.UUID, leaseMS int) (token uuid.UUID) {
	token = uuid.New()
	p.DB.Await(p.T, "a claim", func() bool {
		return strings.HasPrefix(lo.Must(p.Queries.ClaimMatch(p.T.Context(), db.ClaimMatchParams{ID: match, Worker: p.ID, Token: token, LeaseMS: leaseMS})), "{")
	})
	return token
}

// Finish reports that seat 0 won, with no replay to bear it out.
func (p Puppet) Finish(match, token uuid.UUID) bool {
	result := store.Result{ResultDigest: "sha256:made-up", Seats: []store.SeatResult{{Seat: 0, Rank: 1}, {Seat: 1, Rank: 2}}}
	return lo.Must(p.Queries.FinishMatch(p.T.Context(), match, token, lo.Must(json.Marshal(result)), []byte{}))
}

// Stalled returns a season whose next matches wait for a worker.
func Stalled(t *testing.T, rules table) (Ladder, client.SeasonID) {
	l := Start(t, somatest.Options{NoWorker: true})
	stop := l.Worker(t, "setup")
	id := l.Season(t, Game, Brief(rules), client.Shipped{Boards: Duel.Boards, Baselines: []string{"hugger"}})
	second := lo.Must(l.Admin.UploadBaseline(t.Context(), id, "swerver", somatest.Files(t, Game, "swerver"), false))
	lo.Must(l.Admin.AwaitVersion(t.Context(), second.VersionID, nil))
	stop()
	lo.Must(l.Admin.ToggleBaseline(t.Context(), id, "swerver", true))
	return l, id
}
