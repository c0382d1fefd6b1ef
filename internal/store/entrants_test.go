package store_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

// In this season of schema 5, ada has an entry of her own and is in a team with bob and an
// outsider. The teacher's team of cy sent nothing. Dee's version is disqualified.
const seasonOfSchema5 = `
CREATE FUNCTION pg_temp.id(name text) RETURNS uuid RETURN md5(name)::uuid;
INSERT INTO games VALUES ('g', 'G', 'e');
INSERT INTO artifacts VALUES ('w', '');
INSERT INTO seasons (id, game, slug, name, engine_digest, spec, visibility, entry, submissions_open_at, submissions_close_at, retention_days, secret)
VALUES (pg_temp.id('s'), 'g', 's', 'S', 'e', '{}', 'private', 'restricted', now(), now(), 0, '');
INSERT INTO users (id, handle) SELECT pg_temp.id(h), h FROM unnest('{ada,bob,cy,dee,outsider}'::text[]) h;
INSERT INTO users (id, handle, role, invited_to) VALUES (pg_temp.id('crew'), 'crew', 'team', NULL), (pg_temp.id('reds'), 'reds', 'team', pg_temp.id('s'));
INSERT INTO team_members SELECT pg_temp.id('crew'), pg_temp.id(h), now() FROM unnest('{ada,bob,outsider}'::text[]) h;
INSERT INTO team_members VALUES (pg_temp.id('reds'), pg_temp.id('cy'), now());
INSERT INTO participants (season_id, user_id) SELECT pg_temp.id('s'), pg_temp.id(h) FROM unnest('{ada,bob,cy,dee,reds}'::text[]) h;
INSERT INTO models (id, game, owner_id, name) SELECT pg_temp.id(h), 'g', pg_temp.id(h), h FROM unnest('{ada,crew,dee}'::text[]) h;
INSERT INTO versions (id, season_id, model_id, owner_id, number, baseline, kind, weights_hash, size_bytes, status, submitted_at, promoted_at)
SELECT id, pg_temp.id('s'), id, id, 1, false, 'program', 'w', 0, 'active', now(), now() FROM models;
UPDATE versions SET status = 'disqualified', reject_detail = 'copied' WHERE id = pg_temp.id('dee');
INSERT INTO gauntlets (id, season_id, number, matches) VALUES (pg_temp.id('marks'), pg_temp.id('s'), 1, 0);
INSERT INTO gauntlet_results (gauntlet_id, user_id, participant_id, version_id)
VALUES (pg_temp.id('marks'), pg_temp.id('ada'), '', pg_temp.id('crew')), (pg_temp.id('marks'), pg_temp.id('cy'), '', NULL);`

func TestAStoredSeasonGetsItsEntrants(t *testing.T) {
	ctx, db := t.Context(), storetest.Empty(t)
	if err := store.MigrateTo(ctx, db.Pool, 5); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Pool.Exec(ctx, seasonOfSchema5); err != nil {
		t.Fatal(err)
	}
	if err := store.Migrate(ctx, db.Pool); err != nil {
		t.Fatal(err)
	}
	const standsFor = "SELECT u.handle || ' for ' || o.handle FROM users u, users o, "
	for query, want := range map[string]string{
		standsFor + "entrants e WHERE u.id = e.user_id AND o.id = e.owner_id":         "ada for ada, bob for crew, cy for reds, dee for dee",
		standsFor + "gauntlet_results r WHERE u.id = r.user_id AND o.id = r.owner_id": "ada for crew, cy for reds",
		"SELECT reason FROM disqualifications WHERE made_at IS NULL":                  "copied",
		"SELECT concat(status, formerly->0->>'status') FROM versions":                 "active, active, disqualifiedactive",
	} {
		var got string
		err := db.Pool.QueryRow(ctx, "SELECT string_agg(line, ', ' ORDER BY line) FROM ("+query+") AS lines (line)").Scan(&got)
		if err != nil || got != want {
			t.Errorf("%s: got %q, want %q (%v)", query, got, want, err)
		}
	}
}
