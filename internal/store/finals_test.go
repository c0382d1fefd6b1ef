package store_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

// Each board of this running season of schema 5 is named for its history.
const boardsOfSchema5 = `
INSERT INTO games VALUES ('g', 'G', 'e');
INSERT INTO seasons (id, game, slug, name, engine_digest, spec, visibility, entry, submissions_open_at, submissions_close_at,
                     retention_days, secret, matches_played)
VALUES (gen_random_uuid(), 'g', 's', 'S', 'e', '{}', 'public', 'open', now(), now(), 0, '', 9);
INSERT INTO boards (id, season_id, map_id, players, rows, cols, body, status, enabled, hidden, matches)
SELECT gen_random_uuid(), s.id, b.name, 2, 0, 0, '', b.status, b.enabled, b.hidden, b.matches FROM seasons s, (VALUES
    ('played', 'accepted', true, false, 9), ('late', 'accepted', true, false, 0), ('shelved', 'accepted', false, false, 0),
    ('secret', 'accepted', false, true, 0), ('secret-unchecked', 'checking', false, true, 0),
    ('secret-refused', 'refused', false, true, 0), ('secret-disabled', 'accepted', false, true, 0)
) AS b (name, status, enabled, hidden, matches);
INSERT INTO audit_log (action, season_id, target) SELECT 'board.disable', id, 'secret-disabled' FROM seasons;`

func TestStoredBoardsThatWouldNeverBePlayedArePlayed(t *testing.T) {
	ctx, db := t.Context(), storetest.Empty(t)
	if err := store.MigrateTo(ctx, db.Pool, 5); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Pool.Exec(ctx, boardsOfSchema5); err != nil {
		t.Fatal(err)
	}
	if err := store.Migrate(ctx, db.Pool); err != nil {
		t.Fatal(err)
	}
	for column, want := range map[string]string{"enabled": "late played secret", "enabling": "secret-unchecked", "awaits_matches": "late"} {
		var got string
		err := db.Pool.QueryRow(ctx, "SELECT string_agg(map_id, ' ' ORDER BY map_id) FROM boards WHERE "+column).Scan(&got)
		if err != nil || got != want {
			t.Errorf("%s: got %q, want %q (%v)", column, got, want, err)
		}
	}
}
