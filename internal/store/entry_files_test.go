package store_test

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

// A model waits for its check, and a match of it with a program for its second play. A third version's files are gone.
const entriesOfSchema14 = `
CREATE FUNCTION pg_temp.id(name text) RETURNS uuid RETURN md5(name)::uuid;
INSERT INTO games VALUES ('g', 'G', 'e');
INSERT INTO artifacts VALUES ('w', ''), ('m', ''), ('p', '');
INSERT INTO seasons (id, game, slug, name, engine_digest, spec, visibility, entry, submissions_open_at, submissions_close_at, retention_days, secret)
VALUES (pg_temp.id('s'), 'g', 's', 'S', 'e', '{}', 'public', 'open', now(), now(), 0, '');
INSERT INTO users (id, handle) SELECT pg_temp.id(h), h FROM unnest('{net,bot,junk}'::text[]) h;
INSERT INTO models (id, game, owner_id, name) SELECT id, 'g', id, handle FROM users;
INSERT INTO versions (id, season_id, model_id, owner_id, number, baseline, kind, weights_hash, manifest_hash, size_bytes, status, submitted_at, files_dropped)
SELECT pg_temp.id(h), pg_temp.id('s'), pg_temp.id(h), pg_temp.id(h), 1, false, kind, weights, manifest, 0, status, now(), status = 'rejected'
FROM (VALUES ('net', 'model', 'w', 'm', 'testing'), ('bot', 'program', 'p', NULL, 'active'), ('junk', 'model', 'gone', 'm', 'rejected'))
    AS v (h, kind, weights, manifest, status);
INSERT INTO boards (id, season_id, map_id, players, rows, cols, body, status) VALUES (pg_temp.id('b'), pg_temp.id('s'), 'b', 2, 0, 0, '', 'accepted');
INSERT INTO matches (id, season_id, kind, round, board_id, seat_count, seed, engine_digest, semantics, terms, status, refusals_left)
VALUES (pg_temp.id('match'), pg_temp.id('s'), 'ladder', 0, pg_temp.id('b'), 2, 1, 'e', 1, '{}', 'rated', 3);
INSERT INTO match_seats (match_id, seat, version_id, model_id, owner_id)
SELECT pg_temp.id('match'), (handle = 'bot')::integer, id, id, id FROM users WHERE handle <> 'junk';
INSERT INTO checks (id, kind, subject_id, engine_digest, semantics, input) VALUES
    (pg_temp.id('1'), 'admission', pg_temp.id('net'), 'e', 1,
     '{"admission": {"engine_digest": "e", "entry": {"kind": "model", "weights_hash": "w", "manifest_hash": "m"}, "terms": {"semantics": 1}}}'),
    (pg_temp.id('2'), 'replay', pg_temp.id('match'), 'e', 1, json_build_object('replay', match_assignment(pg_temp.id('match'))));`

func TestStoredEntriesBecomeNamedFiles(t *testing.T) {
	ctx, db := t.Context(), storetest.Empty(t)
	if err := store.MigrateTo(ctx, db.Pool, 14); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Pool.Exec(ctx, entriesOfSchema14); err != nil {
		t.Fatal(err)
	}
	if err := store.Migrate(ctx, db.Pool); err != nil {
		t.Fatal(err)
	}
	text := func(query string) (got string) {
		if err := db.Pool.QueryRow(ctx, "SELECT string_agg(line, ', ' ORDER BY line) FROM ("+query+") AS lines (line)").Scan(&got); err != nil {
			t.Fatal(err)
		}
		return got
	}
	for query, want := range map[string]string{
		"SELECT name || ' ' || digest FROM version_files": "manifest.json m, model.onnx w, program.wasm p",
		"SELECT concat_ws(' ', fingerprint, digests->>'weights_hash', digests->>'manifest_hash', digests->>'program_hash') FROM versions": "gone gone m, p p, w w m",
	} {
		if got := text(query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}

	var check store.Check
	for _, kind := range []string{"admission", "replay"} {
		if err := json.Unmarshal([]byte(text("SELECT input::text FROM checks WHERE kind = '"+kind+"'")), &check); err != nil {
			t.Fatal(err)
		}
	}
	model, program := map[string]string{entry.GraphFile: "w", entry.ManifestFile: "m"}, map[string]string{entry.ProgramFile: "p"}
	if a := check.Admission; a.Entry.Kind != entry.KindModel || !maps.Equal(a.Entry.Files, model) || a.EngineDigest != "e" || a.Terms.Semantics != 1 {
		t.Errorf("the waiting admission is %+v", a)
	}
	if seats := check.Replay.Seats; !maps.Equal(seats[0].Entry.Files, model) || !maps.Equal(seats[1].Entry.Files, program) {
		t.Errorf("the waiting second play has %+v", seats)
	}
}
