package season_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// Every entry here keeps its ants where they are, so honest ones draw. Trials are
// on a board where no foe comes in sight, and the matches that count on this one.
const nearBoard = `{"id": "near-2p", "rows": 24, "cols": 24, "players": 2, "symmetry": {"dc": 12, "dr": 12},
	"hills": [[5, 2], [17, 14], [17, 8], [5, 20]], "food": [], "food_target": 0, "water": [0, 576]}`

const (
	stay = `["-","-"]`
	// foeInSight is in both seats' views of that board, and in none that admission tries.
	foeInSight = `1]],"food":[],`
)

var honest = somatest.Rogue{Answer: stay}.Files()

// hostile entries by name. Those that forfeit do so only once a foe could beat them.
var hostile = map[string]struct {
	files    client.Files
	forfeits bool
}{
	"staller":   {somatest.Rogue{Answer: stay, Vice: somatest.Stall, When: foeInSight}.Files(), true},
	"hoarder":   {somatest.Rogue{Answer: stay, Vice: somatest.Hoard, When: foeInSight}.Files(), true},
	"babbler":   {somatest.Rogue{Answer: stay, Vice: somatest.Babble, When: foeInSight}.Files(), true},
	"chatterer": {somatest.Rogue{Answer: stay, Vice: somatest.Chatter, When: foeInSight}.Files(), true},
	"padder":    {somatest.Rogue{Answer: `["-","-"` + strings.Repeat(`,"-"`, 16_000) + `]`}.Files(), false},
	"dawdler":   {somatest.Bot{Answer: stay, Spin: 5_000_000}.Files(), false},
}

// A field is a season of Ants in which each hostile entry, or an honest one in its place, has an honest twin.
type field struct {
	ladder
	id     client.SeasonID
	owners map[string]*client.Client
}

func newField(t *testing.T, withHostile bool) field {
	f := field{ladder: ladder{somatest.Start(t, somatest.Options{Games: []string{"ants"}}), t}, owners: map[string]*client.Client{}}
	f.id = f.Season(t, "ants", table{"rules": table{
		"execution": table{"max_turns": 40, "turn_ms": 50}, "pairing": table{"burst": 1, "steady_cap": 0},
	}}, client.Shipped{Boards: []string{"basic-tiny-2p"}})
	for name, entry := range hostile {
		if !withHostile {
			entry.files = honest
		}
		f.owners[name] = f.User(t, name)
		f.enter(f.owners[name], f.id, name, entry.files)
		f.enter(f.User(t, "twin-"+name), f.id, "twin-"+name, honest)
	}
	must(f.Admin.UploadBoard(t.Context(), f.id, []byte(nearBoard), client.BoardOptions{Enabled: true}))
	return f
}

// begin has the field play without end, on the board where foes are in sight.
func (f field) begin() {
	must(f.Admin.ToggleBoard(f.t.Context(), f.id, "basic-tiny-2p", false))
	must(f.Admin.ChangeSeason(f.t.Context(), f.id, endless))
}

// flood has one owner upload entries that stall from their first turn, all at once. It returns when all are rejected.
func (f field) flood() {
	const uploads = 3
	var sending sync.WaitGroup
	for i := range uploads {
		files := somatest.Rogue{Answer: stay + strings.Repeat(" ", i), Vice: somatest.Stall}.Files()
		// A verdict that comes soon is the answer to the upload.
		sending.Go(func() { _, _ = f.submit(f.owners["staller"], f.id, fmt.Sprint("flood", i), files) })
	}
	sending.Wait()
	f.DB.Await(f.t, "the flood to be rejected", func() bool { return f.count("versions WHERE status = 'rejected'") == uploads })
}

const nearSeats = `match_seats s JOIN matches m ON m.id = s.match_id JOIN models mo ON mo.id = s.model_id
	JOIN boards b ON b.id = m.board_id WHERE b.map_id = 'near-2p' AND m.status = 'rated' AND mo.name LIKE $1`

func (f field) twinsMatches() int { return f.count(nearSeats, "twin-%") }

// The two ladders play at the same time, so whatever else the machine does slows both alike.
func TestHostileEntriesGainNothingAndHoldNobodyUp(t *testing.T) {
	t.Parallel()
	control, f := newField(t, false), newField(t, true)
	control.begin()
	f.begin()
	f.flood()
	for name := range hostile {
		f.DB.Await(t, "a match of "+name, func() bool { return f.count(nearSeats, name) > 0 })
	}
	control.DB.Await(t, "enough matches to compare", func() bool { return control.twinsMatches() >= 300 })
	kept, undisturbed := f.twinsMatches(), control.twinsMatches()
	t.Logf("honest entries played %d matches, and %d with nobody hostile", kept, undisturbed)
	if 2*kept < undisturbed {
		t.Error("they kept less than half")
	}
	for _, name := range []string{"staller", "padder", "dawdler"} {
		if f.count("owner_rests r JOIN users u ON u.id = r.owner_id WHERE u.handle = $1", name) == 0 {
			t.Errorf("%s was not charged for the time that it cost", name)
		}
	}
	if n := f.count("matches WHERE status = 'failed' OR attempts > 0"); n > 0 {
		t.Errorf("%d matches failed, or were tried again at a cost", n)
	}
	if n := f.count(nearSeats+" AND (s.rank > 1 OR s.strikes > 0)", "twin-%"); n > 0 {
		t.Errorf("honest entries lost or were struck %d times", n)
	}

	rows := map[string]client.Standing{}
	for _, row := range f.table(f.id) {
		rows[row.Model] = row
	}
	for name, entry := range hostile {
		// One that breaks no rule draws as its twin does, and differs from it only by whom it happened to meet.
		twin := rows["twin-"+name]
		most := twin.Mu
		if entry.forfeits {
			most = twin.Rating
		}
		if forfeited := f.count(nearSeats+" AND s.forfeited", name) > 0; forfeited != entry.forfeits || rows[name].Rating >= most {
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

func TestOneOwnersUploadsLeaveAdmissionToOthers(t *testing.T) {
	l, id := stalled(t, nil)
	ada, p := l.User(t, "ada"), l.puppet("only")
	var sending sync.WaitGroup
	for model, user := range map[string]*client.Client{"first": ada, "second": ada, "other": l.User(t, "bob")} {
		sending.Go(func() { must(l.submit(user, id, model, somatest.Bot{Answer: `["N"]`, Log: model}.Files())) })
	}
	sending.Wait()
	for _, want := range []struct {
		model   string
		granted bool
	}{{"first", true}, {"second", false}, {"other", true}} {
		var checkID uuid.UUID
		check(t, l.DB.Pool.QueryRow(t.Context(), `SELECT c.id FROM checks c JOIN versions v ON v.id = c.subject_id
			JOIN models m ON m.id = v.model_id WHERE m.name = $1`, want.model).Scan(&checkID))
		if answer := must(p.db.ClaimCheck(t.Context(), checkID, p.id, uuid.New(), 60_000)); strings.HasPrefix(answer, "{") != want.granted {
			t.Errorf("%s: %s", want.model, answer)
		}
	}
}

func TestARulingStandsOnlyIfItRepeatsOnAnotherWorker(t *testing.T) {
	l, _ := stalled(t, nil)
	first, second := l.puppet("first"), l.puppet("second")
	match := first.pending()
	rule := func(p puppet, seat int) bool {
		return must(p.db.RuleTooSlow(t.Context(), match, p.claim(match, 60_000), []int{seat}, []int{7}))
	}
	l.exec("UPDATE workers SET seen_at = now() + interval '1 hour' WHERE stopped_at IS NULL")
	if rule(first, 0) {
		t.Fatal("a ruling stands at once")
	}
	if answer := must(first.db.ClaimMatch(t.Context(), match, first.id, uuid.New(), 60_000)); answer != `"elsewhere"` {
		t.Fatalf("the worker that ruled got %s, though there is another", answer)
	}
	if rule(second, 1) {
		t.Fatal("a ruling on one seat bears out a ruling on another")
	}
	if !rule(first, 1) || l.count("matches WHERE attempts > 0") > 0 || l.count("match_seats WHERE too_slow_turn = 7 AND seat = 1") != 1 {
		t.Fatal("a ruling that repeats does not stand, or cost an attempt")
	}
}

func TestASecondPlayTakesARulingAsGiven(t *testing.T) {
	t.Parallel()
	l := ladder{somatest.Start(t, somatest.Options{Games: []string{"ants"}}), t}
	l.Worker(t, "second")
	l.DB.Await(t, "both workers", func() bool { return l.count("live_workers") == 2 })
	id := l.Season(t, "ants", table{"rules": table{
		"execution": table{"max_turns": 10, "turn_ms": 100}, "pairing": table{"burst": 1, "steady_cap": 0}, "replays": table{"recheck_share": 1},
	}}, client.Shipped{Boards: []string{"basic-tiny-2p"}})
	l.enter(l.User(t, "ada"), id, "staller", hostile["staller"].files)
	must(l.Admin.UploadBoard(t.Context(), id, []byte(nearBoard), client.BoardOptions{Enabled: true}))
	must(l.Admin.ToggleBoard(t.Context(), id, "basic-tiny-2p", false))
	must(l.Admin.UploadBaseline(t.Context(), id, "still", honest, true))

	match := l.AwaitMatches(t, id, 1)[0]
	l.DB.Await(t, "the second play", func() bool { return l.count("checks WHERE kind = 'replay' AND status = 'judged'") > 0 })
	for _, p := range match.Players {
		if stalled := p.Model == "staller"; p.Forfeited != stalled {
			t.Errorf("%+v", p)
		}
	}
	if replay := must(l.Admin.Replay(t.Context(), match.MatchID)); !strings.Contains(string(replay), envelope.CauseTooSlow) {
		t.Error("the replay does not record the ruling")
	}
	if l.count("checks WHERE cardinality(avoid) > 1 OR attempts > 0") > 0 {
		t.Error("the second play differs, or failed")
	}
	l.auditClean(id)
}
