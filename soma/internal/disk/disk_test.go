package disk

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/store/storetest"
)

func TestTheProbeFindsADatabaseFullAndThenMended(t *testing.T) {
	pool, w := storetest.New(t).Pool, NewWatch(0)
	after := func(statement string) error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := pool.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
		_ = w.Probe(ctx, pool)
		return w.Problem()
	}
	if err := after(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER no_room BEFORE INSERT ON disk_probe EXECUTE FUNCTION no_room()`); !errors.Is(err, databaseFull) {
		t.Errorf("with a full database: %v", err)
	}
	if err := after("DROP TRIGGER no_room ON disk_probe"); err != nil {
		t.Errorf("with room again: %v", err)
	}
}

func TestAWriteThatFindsNoRoomIsReportedForAWhile(t *testing.T) {
	w := NewWatch(1, t.TempDir())
	if err := errors.Join(w.Room(1), w.Problem()); err != nil {
		t.Fatal(err)
	}
	if w.Room(1<<60) == nil || w.Problem() == nil {
		t.Error("a write larger than the disk passes, or goes unreported")
	}
	w.wantedAt = w.wantedAt.Add(-remembered)
	if err := w.Problem(); err != nil {
		t.Error(err)
	}
}
