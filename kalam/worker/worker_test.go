package worker

import "testing"

// Conditions on a match's row.
const (
	ended    = "status <> 'running' AND started_at IS NOT NULL"
	costFree = "attempts = 0 AND refusals_left = 3 AND NOT EXISTS (SELECT FROM match_seats WHERE strikes > 0)"
	// outlivedLease holds once a lease of a second has been renewed after it would have lapsed.
	outlivedLease = "lease_expires_at > started_at + interval '2 seconds'"
)

func TestAMatchWaitsForMemoryAndSpendsNoAttempt(t *testing.T) {
	f := newFixture(t)
	free := must(f.memory.Work(t.Context(), f.memory.Total()))
	match := f.queue()
	f.work()
	f.await(match, outlivedLease+" OR "+ended)
	f.want(match, "status = 'running'")
	free()
	f.await(match, ended)
	f.want(match, "status = 'finished' AND turns > 0 AND EXISTS (SELECT FROM replays) AND "+costFree)
}

func TestAWorkerThatStopsHandsBackItsMatchAtNoCost(t *testing.T) {
	f := newFixture(t)
	free := must(f.memory.Work(t.Context(), f.memory.Total()))
	match, stop := f.queue(), f.work()
	f.await(match, "status = 'running'")
	stop()
	free()
	f.want(match, "status = 'pending' AND claim_token IS NULL AND "+costFree)
	if held, waiting := f.memory.Reserved(); held != 0 || waiting != 0 {
		t.Errorf("%d bytes are still reserved, and %d requests wait", held, waiting)
	}
}

func TestADamagedEntryIsNeverPlayed(t *testing.T) {
	f := newFixture(t)
	f.exec("UPDATE artifacts SET body = body || ' '::bytea WHERE digest = $1", f.files.Digests().ManifestHash)
	match := f.queue()
	f.work()
	f.await(match, ended)
	f.want(match, "status = 'pending' AND attempts = 0 AND fault_reason = 'MODEL_UNAVAILABLE' AND fault_detail LIKE '%is damaged'")
}
