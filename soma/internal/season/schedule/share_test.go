package schedule_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestACartridgeThatFailsPausesPairingAndFailsNoPlayer(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	stop := l.Worker(t, "setup")
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"pairing": table{"trials_max": 2}}), client.Shipped{Boards: seasontest.Duel.Boards, Baselines: []string{"hugger"}})
	stop()
	l.Exec(`UPDATE boards SET body = '{"id": "duel-2p", "players": 2}'`)
	l.Worker(t, "first")
	if got := l.Verdict(l.User(t, "ada"), id, "blameless", seasontest.Rider("N")); got.RejectReason != "UNPLAYABLE" || l.Count("matches") != 2 {
		t.Fatalf("%+v", got)
	}
	must(l.Admin.AddShipped(t.Context(), id, seasontest.Duel))
	l.AwaitProblem("pairing_paused")
	if n := l.Count("matches WHERE status = 'failed' AND fault_reason = 'CARTRIDGE_FAULT' AND attempts = 1"); n < 20 || l.Count("matches") > 60 || l.Table(id)[0].Matches != 0 {
		t.Fatalf("%d of %d failed", n, l.Count("matches"))
	}
}

func TestASlowEntryDoesNotBlockTheRest(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"execution": table{"turn_ms": 60_000, "max_turns": 5}}, seasontest.Endless), client.Shipped{Boards: seasontest.Duel.Boards, Baselines: []string{"hugger", "roamer", "swerver"}})
	slow := l.Enter(l.User(t, "ada"), id, "slow", client.Files{Program: bottest.Bot{Answer: `["-"]`, Spin: 200_000_000}.Wasm()})
	began := l.Count("matches")
	l.DB.Await(t, "two slow matches", func() bool {
		if held := l.Count("matches m JOIN match_seats s ON s.match_id = m.id WHERE version_id = $1 AND status IN ('pending', 'running')", slow.VersionID); held > 1 {
			t.Fatalf("it holds %d matches, and there are two slots", held)
		}
		return must(l.Admin.Version(t.Context(), slow.VersionID)).Ratings[0].Matches >= 2
	})
	if others := l.Count("matches") - began - 2; others < 4 || l.Count("match_seats WHERE strikes > 0") > 0 {
		t.Fatalf("%d other matches were made meanwhile, or taking long was a strike", others)
	}
}

// Every entry here keeps its ants where they are, so honest ones draw. Trials are
// on a board where no foe comes in sight, and the matches that count on this one.
const nearBoard = `{"id": "near-2p", "rows": 24, "cols": 24, "players": 2, "symmetry": {"dc": 12, "dr": 12},
	"hills": [[5, 2], [17, 14], [17, 8], [5, 20]], "food": [], "food_target": 0, "water": [0, 576]}`

const (
	stay = `["-","-"]`
	// foeInSight is in both seats' views of that board, and in none that admission tries.
	foeInSight = `1]],"food":[],`
)

var honest = client.Files{Program: bottest.Rogue{Answer: stay}.Wasm()}

// hostile entries by name. Those that forfeit do so only once a foe could beat them.
var hostile = map[string]struct {
	files    client.Files
	forfeits bool
}{
	"staller":   {client.Files{Program: bottest.Rogue{Answer: stay, Vice: bottest.Stall, When: foeInSight}.Wasm()}, true},
	"hoarder":   {client.Files{Program: bottest.Rogue{Answer: stay, Vice: bottest.Hoard, When: foeInSight}.Wasm()}, true},
	"babbler":   {client.Files{Program: bottest.Rogue{Answer: stay, Vice: bottest.Babble, When: foeInSight}.Wasm()}, true},
	"chatterer": {client.Files{Program: bottest.Rogue{Answer: stay, Vice: bottest.Chatter, When: foeInSight}.Wasm()}, true},
	"padder":    {client.Files{Program: bottest.Rogue{Answer: `["-","-"` + strings.Repeat(`,"-"`, 16_000) + `]`}.Wasm()}, false},
	"dawdler":   {client.Files{Program: bottest.Bot{Answer: stay, Spin: 5_000_000}.Wasm()}, false},
}

// A field is a season of Ants in which each hostile entry, or an honest one in its place, has an honest twin.
type field struct {
	seasontest.Ladder
	ID     client.SeasonID
	owners map[string]*client.Client
}

func newField(t *testing.T, withHostile bool) field {
	f := field{Ladder: seasontest.Ladder{Ladder: somatest.Start(t, somatest.Options{Games: []string{"ants"}}), T: t}, owners: map[string]*client.Client{}}
	f.ID = f.Season(t, "ants", table{"rules": table{
		"execution": table{"max_turns": 40, "turn_ms": 50}, "pairing": table{"burst": 1, "steady_cap": 0},
	}}, client.Shipped{Boards: []string{"basic-tiny-2p"}})
	for name, entry := range hostile {
		if !withHostile {
			entry.files = honest
		}
		f.owners[name] = f.User(t, name)
		f.Enter(f.owners[name], f.ID, name, entry.files)
		f.Enter(f.User(t, "twin-"+name), f.ID, "twin-"+name, honest)
	}
	must(f.Admin.UploadBoard(t.Context(), f.ID, []byte(nearBoard), client.BoardOptions{Enabled: true}))
	return f
}

// begin has the field play without end, on the board where foes are in sight.
func (f field) begin() {
	must(f.Admin.ToggleBoard(f.T.Context(), f.ID, "basic-tiny-2p", false))
	must(f.Admin.ChangeSeason(f.T.Context(), f.ID, seasontest.Endless))
}

// flood has one owner upload entries that stall from their first turn, all at once. It returns when all are rejected.
func (f field) flood() {
	const uploads = 3
	var sending sync.WaitGroup
	for i := range uploads {
		files := client.Files{Program: bottest.Rogue{Answer: stay + strings.Repeat(" ", i), Vice: bottest.Stall}.Wasm()}
		// A verdict that comes soon is the answer to the upload.
		sending.Go(func() { _, _ = f.Submit(f.owners["staller"], f.ID, fmt.Sprint("flood", i), files) })
	}
	sending.Wait()
	f.DB.Await(f.T, "the flood to be rejected", func() bool { return f.Count("versions WHERE status = 'rejected'") == uploads })
}

const nearSeats = `match_seats s JOIN matches m ON m.id = s.match_id JOIN models mo ON mo.id = s.model_id
	JOIN boards b ON b.id = m.board_id WHERE b.map_id = 'near-2p' AND m.status = 'rated' AND mo.name LIKE $1`

func (f field) twinsMatches() int { return f.Count(nearSeats, "twin-%") }

// The two ladders play at the same time, so whatever else the machine does slows both alike.
func TestHostileEntriesGainNothingAndHoldNobodyUp(t *testing.T) {
	t.Parallel()
	control, f := newField(t, false), newField(t, true)
	control.begin()
	f.begin()
	f.flood()
	for name := range hostile {
		f.DB.Await(t, "a match of "+name, func() bool { return f.Count(nearSeats, name) > 0 })
	}
	control.DB.Await(t, "enough matches to compare", func() bool { return control.twinsMatches() >= 300 })
	kept, undisturbed := f.twinsMatches(), control.twinsMatches()
	t.Logf("honest entries played %d matches, and %d with nobody hostile", kept, undisturbed)
	if 2*kept < undisturbed {
		t.Error("they kept less than half")
	}
	for _, name := range []string{"staller", "padder", "dawdler"} {
		if f.Count("owner_rests r JOIN users u ON u.id = r.owner_id WHERE u.handle = $1", name) == 0 {
			t.Errorf("%s was not charged for the time that it cost", name)
		}
	}
	if n := f.Count("matches WHERE status = 'failed' OR attempts > 0"); n > 0 {
		t.Errorf("%d matches failed, or were tried again at a cost", n)
	}
	if n := f.Count(nearSeats+" AND (s.rank > 1 OR s.strikes > 0)", "twin-%"); n > 0 {
		t.Errorf("honest entries lost or were struck %d times", n)
	}

	rows := map[string]client.Standing{}
	for _, row := range f.Table(f.ID) {
		rows[row.Model] = row
	}
	for name, entry := range hostile {
		// One that breaks no rule draws as its twin does, and differs from it only by whom it happened to meet.
		twin := rows["twin-"+name]
		most := twin.Mu
		if entry.forfeits {
			most = twin.Rating
		}
		if forfeited := f.Count(nearSeats+" AND s.forfeited", name) > 0; forfeited != entry.forfeits || rows[name].Rating >= most {
			t.Errorf("%s: forfeited %v, and is rated %.2f beside %.2f", name, forfeited, rows[name].Rating, twin.Rating)
		}
	}
}

// TestHonestPaceAmongHostileEntries measures what the test above bounds, on one ladder at a time.
func TestHonestPaceAmongHostileEntries(t *testing.T) {
	if os.Getenv("RUNG_LONG") != "1" {
		t.Skip("it takes two minutes of an idle machine; set RUNG_LONG=1")
	}
	played := map[bool]int{}
	for _, withHostile := range []bool{false, true} {
		t.Run(fmt.Sprint("hostile=", withHostile), func(t *testing.T) {
			f := newField(t, withHostile)
			f.begin()
			minute := time.After(time.Minute)
			if withHostile {
				f.flood()
			}
			<-minute
			played[withHostile] = f.twinsMatches()
		})
	}
	t.Logf("matches a minute: %d with hostile entries, %d without", played[true], played[false])
	if 2*played[true] < played[false] {
		t.Error("honest entries kept less than half")
	}
}

func TestASecondPlayTakesARulingAsGiven(t *testing.T) {
	t.Parallel()
	l := seasontest.Ladder{Ladder: somatest.Start(t, somatest.Options{Games: []string{"ants"}}), T: t}
	l.Worker(t, "second")
	l.DB.Await(t, "both workers", func() bool { return l.Count("live_workers") == 2 })
	id := l.Season(t, "ants", table{"rules": table{
		"execution": table{"max_turns": 10, "turn_ms": 100}, "pairing": table{"burst": 1, "steady_cap": 0}, "replays": table{"recheck_share": 1},
	}}, client.Shipped{Boards: []string{"basic-tiny-2p"}})
	l.Enter(l.User(t, "ada"), id, "staller", hostile["staller"].files)
	must(l.Admin.UploadBoard(t.Context(), id, []byte(nearBoard), client.BoardOptions{Enabled: true}))
	must(l.Admin.ToggleBoard(t.Context(), id, "basic-tiny-2p", false))
	must(l.Admin.UploadBaseline(t.Context(), id, "still", honest, true))

	match := l.AwaitMatches(t, id, 1)[0]
	l.DB.Await(t, "the second play", func() bool { return l.Count("checks WHERE kind = 'replay' AND status = 'judged'") > 0 })
	for _, p := range match.Players {
		if stalled := p.Model == "staller"; p.Forfeited != stalled {
			t.Errorf("%+v", p)
		}
	}
	if replay := must(l.Admin.Replay(t.Context(), match.MatchID)); !strings.Contains(string(replay), envelope.CauseTooSlow) {
		t.Error("the replay does not record the ruling")
	}
	if l.Count("checks WHERE cardinality(avoid) > 1 OR attempts > 0") > 0 {
		t.Error("the second play differs, or failed")
	}
	l.AuditClean(id)
}

// planCopies plans 40 copies of a match, with the seed 0, and has the owners of its seats rest.
const planCopies = `
	WITH planned AS (
		INSERT INTO matches (id, season_id, kind, round, board_id, seat_count, seed, engine_digest, semantics, terms, status, refusals_left)
		SELECT gen_random_uuid(), season_id, kind, round, board_id, seat_count, 0, engine_digest, semantics, terms, 'planned', refusals_left
		FROM matches, generate_series(1, 40) WHERE id = $1 RETURNING id
	), seats AS (
		INSERT INTO match_seats (match_id, seat, version_id, model_id, owner_id)
		SELECT p.id, seat, version_id, model_id, owner_id FROM planned p, match_seats WHERE match_id = $1
	)
	INSERT INTO owner_rests SELECT owner_id, now() + interval '1 hour' FROM match_seats WHERE match_id = $1`

func TestPlannedMatchesWithARestingBaselineGetOnlyIdleSlots(t *testing.T) {
	l, _ := seasontest.Stalled(t, nil)
	p := l.Puppet("only")
	l.Exec("UPDATE workers SET seen_at = now() + interval '1 hour' WHERE stopped_at IS NULL")
	l.Exec(planCopies, p.Pending())
	for l.Count("matches WHERE seed = 0 AND status = 'rated'") < 2 {
		match := p.Pending()
		p.Finish(match, p.Claim(match, 60_000))
		l.DB.Await(t, "its rating", func() bool { return l.Count("matches WHERE id = $1 AND status = 'rated'", match) == 1 })
		if n := l.Count("matches WHERE seed = 0 AND status = 'pending'"); n > 2 {
			t.Fatalf("%d of them wait for one slot", n)
		}
	}
}
