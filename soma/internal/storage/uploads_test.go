//go:build linux

package storage_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/intake"
)

// spooled counts the files in the folder for uploads, with a name or only open.
func (l ladder) spooled() int {
	open := slices.DeleteFunc(must(filepath.Glob("/proc/self/fd/*")), func(fd string) bool {
		target, _ := os.Readlink(fd)
		return !strings.HasPrefix(target, l.uploadDir+"/")
	})
	return len(open) + len(must(os.ReadDir(l.uploadDir)))
}

func (l ladder) awaitSpooled(want int) {
	testenv.Poll(l.t, fmt.Sprint(want, " temporary files"), func() bool { return l.spooled() == want })
}

// stall sends the first half of a request's body, and the rest never.
func stall(t *testing.T, r *http.Request) (cutOff func()) {
	rest, never := io.Pipe()
	r.Body = io.NopCloser(io.MultiReader(io.LimitReader(r.Body, r.ContentLength/2), rest))
	go send(r)
	cutOff = func() { never.CloseWithError(io.ErrClosedPipe) }
	t.Cleanup(cutOff)
	return cutOff
}

func TestNoUploadLeavesAFile(t *testing.T) {
	settings := table{"weight_classes": []table{{"class": "mini", "max_bytes": 1 << 20}}}
	l := start(t, client.Shipped{}, settings, nil)
	for i, path := range []string{api, site} {
		stored, entry := l.count("artifacts"), padded(byte(i), 512<<10)
		send(l.upload(path, "large", padded(9, 2<<20))).want(t, http.StatusUnprocessableEntity, "TOO_LARGE")
		send(l.upload(path, "", entry)).want(t, http.StatusUnprocessableEntity, "model")
		cutOff := stall(t, l.upload(path, "cut off", entry))
		l.awaitSpooled(1)
		cutOff()
		l.awaitSpooled(0)
		if l.count("artifacts") != stored || l.count("versions") != i {
			t.Errorf("%s: an upload that was refused or cut off was stored", path)
		}
		send(l.upload(path, fmt.Sprint("taken ", i), entry)).want(t, map[string]int{api: http.StatusAccepted, site: http.StatusSeeOther}[path], "")
		l.awaitSpooled(0)
		if l.count("artifacts WHERE digest = $1 AND body = $2", digest.Of(entry.Program), entry.Program) != 1 {
			t.Errorf("%s: the entry is not stored as it was sent", path)
		}
	}
}

func TestSlowSendersHoldUpNobodyAndAPatientClientWaits(t *testing.T) {
	l, entry := start(t, duel, brief, nil), padded(1, 256<<10)
	var cutOffs []func()
	for range intake.DefaultLimits.UploadsEach {
		cutOffs = append(cutOffs, stall(t, l.upload(api, "slow", entry)))
	}
	l.awaitSpooled(len(cutOffs))
	must(l.submit(l.User(t, "bob"), "quick", entry))

	var told []string
	patient := client.New(l.URL, client.Options{Token: l.token, Patient: true, Waiting: func(refusal *client.Error) {
		told = append(told, refusal.Error())
		cutOffs[0]()
		l.awaitSpooled(len(cutOffs) - 1)
		*refusal.RetryAt = time.Now()
	}})
	must(l.submit(patient, "patient", padded(2, 4<<20)))
	if len(told) == 0 || told[0] != "busy: too many of your uploads are under way" {
		t.Errorf("the client was told %q", told)
	}
}

// begin returns a function that runs statements in one transaction of the test's own.
func (l ladder) begin() (exec func(statement string)) {
	tx := must(l.DB.Pool.Begin(l.t.Context()))
	l.t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	exec = func(statement string) { must(tx.Exec(l.t.Context(), statement)) }
	exec("SET LOCAL idle_in_transaction_session_timeout = 0")
	return exec
}

const lockSeason = "SELECT FROM seasons FOR NO KEY UPDATE;"

func TestUploadsAreStoredOutsideTheSeasonsLockAndKeepTheirTime(t *testing.T) {
	l := start(t, duel, brief, nil)
	stored, locked, results := l.count("artifacts"), l.begin(), make(chan error, 3)
	locked(lockSeason)
	for seed := range byte(3) {
		go func() {
			_, err := l.submit(l.ada, fmt.Sprint("entry ", seed), padded(seed, 100<<10))
			results <- err
		}()
	}
	// One sender has two turns, so the third upload is whole and waits when the deadline passes.
	l.DB.Await(t, "two files to be stored", func() bool { return l.count("artifacts") == stored+2 })
	l.awaitSpooled(3)
	locked(`SELECT pg_sleep(0.5);
		UPDATE seasons SET submissions_close_at = c.at, spec = (spec::jsonb || jsonb_build_object('submissions_close_at', c.at))::json
		FROM (SELECT clock_timestamp() AS at) c;
		COMMIT`)
	for range 3 {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
	refused(l.submit(l.ada, "late", padded(4, 100)))(t, "season_not_open", "")
}

func TestAGauntletIsPlannedOutsideTheSeasonsLock(t *testing.T) {
	l := start(t, duel, brief, nil)
	l.verdict("entry", padded(1, 1))
	// The plan is held up half written. If it had the season's lock, taking that would be a deadlock.
	plan := func(meanwhile string) (gauntlet client.Gauntlet, err error) {
		exec, done := l.begin(), make(chan struct{})
		exec("LOCK gauntlet_results IN SHARE MODE")
		go func() {
			defer close(done)
			gauntlet, err = l.Admin.StartGauntlet(t.Context(), l.season, client.GauntletPlan{Seeds: 3})
		}()
		testenv.Poll(t, "the plan to be under way", func() bool {
			return l.count("pg_locks WHERE relation = 'gauntlet_results'::regclass AND NOT granted") > 0
		})
		exec(lockSeason + meanwhile + "; COMMIT")
		<-done
		return gauntlet, err
	}
	refused(plan("UPDATE versions SET status = 'disqualified' WHERE NOT baseline"))(t, "season_changed", "start it again")
	l.exec("UPDATE versions SET status = 'active'")
	if gauntlet, planned := must(plan("")), l.count("matches WHERE kind = 'gauntlet'"); gauntlet.Matches != 3 || planned != 3 {
		t.Errorf("%d matches are planned for %+v", planned, gauntlet)
	}
}

func (l ladder) wantFull(detail string) {
	l.t.Helper()
	for _, path := range []string{api, site} {
		send(l.upload(path, "entry", padded(1, 4<<20))).want(l.t, http.StatusInsufficientStorage, "disk is full")
	}
	if health := must(l.Anonymous.Health(l.t.Context())); health.Status != "degraded" || !strings.Contains(health.Detail, detail) {
		l.t.Errorf("%+v", health)
	}
	if problems := must(l.Anonymous.Status(l.t.Context())).Problems; !slices.ContainsFunc(problems, func(p client.Problem) bool { return p.Code == "disk_full" }) {
		l.t.Errorf("%+v", problems)
	}
	l.awaitSpooled(0)
}

func TestADiskWithNoRoomIsReported(t *testing.T) {
	start(t, client.Shipped{}, nil, func(config *config.File) { config.DiskReserveBytes = 1 << 60 }).wantFull("the server's disk is full")
}

func TestADatabaseWithNoRoomIsReported(t *testing.T) {
	l := start(t, client.Shipped{}, nil, nil)
	if health := must(l.Anonymous.Health(t.Context())); health.Status != "ok" {
		t.Fatalf("%+v", health)
	}
	l.exec(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER no_room BEFORE INSERT ON artifacts EXECUTE FUNCTION no_room()`)
	l.wantFull("the database's disk is full")
}
