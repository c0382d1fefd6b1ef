-- +goose Up

-- A version is a kind and named files, each of them a blob. The rows go when the
-- files of a rejected version are dropped.
CREATE TABLE version_files (
    version_id uuid NOT NULL REFERENCES versions ON DELETE CASCADE,
    name       text NOT NULL,
    digest     text NOT NULL REFERENCES artifacts,
    PRIMARY KEY (version_id, name)
);
CREATE INDEX version_files_by_digest ON version_files (digest);

INSERT INTO version_files (version_id, name, digest)
SELECT id, CASE kind WHEN 'model' THEN 'model.onnx' ELSE 'program.wasm' END, kept_weights FROM versions WHERE kept_weights IS NOT NULL
UNION ALL
SELECT id, 'manifest.json', kept_manifest FROM versions WHERE kept_manifest IS NOT NULL;

-- An entry.Digests: how a replay names the files. It outlasts them, and a list of versions need not read them.
ALTER TABLE versions ADD digests jsonb;
UPDATE versions SET digests = CASE kind
    WHEN 'model' THEN jsonb_build_object('weights_hash', weights_hash, 'manifest_hash', manifest_hash)
    ELSE jsonb_build_object('program_hash', weights_hash)
END;
ALTER TABLE versions DROP kept_weights, DROP kept_manifest;
ALTER TABLE versions
    ALTER digests SET NOT NULL,
    DROP CONSTRAINT versions_kind_check,
    DROP weights_hash,
    DROP manifest_hash;

-- The one digest by which an upload repeats another: a model's weights, or else all of the files.
ALTER TABLE versions ADD fingerprint text NOT NULL
    GENERATED ALWAYS AS (coalesce(digests->>'weights_hash', digests->>'files_hash', digests->>'program_hash')) STORED;
CREATE INDEX versions_by_fingerprint ON versions (fingerprint);

-- A version's files, as an entry.Listing has them.
-- +goose StatementBegin
CREATE FUNCTION files_of(version uuid) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_object_agg(name, digest) FROM version_files WHERE version_id = version
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION match_assignment(match uuid) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_build_object(
            'match_id', m.id, 'engine_digest', m.engine_digest, 'board_id', m.board_id,
            'seed', m.seed, 'terms', m.terms,
            'rulings', (
                SELECT json_agg(json_build_object('seat', seat, 'turn', too_slow_turn) ORDER BY seat)
                FROM match_seats WHERE match_id = m.id AND too_slow_turn IS NOT NULL),
            'seats', (
                SELECT json_agg(json_build_object(
                    'version_id', v.id, 'label', mo.name || ' v' || v.number, 'max_work', v.max_work,
                    'entry', json_build_object('kind', v.kind, 'files', files_of(v.id))) ORDER BY s.seat)
                FROM match_seats s
                JOIN versions v ON v.id = s.version_id
                JOIN models mo ON mo.id = v.model_id
                WHERE s.match_id = m.id))
        FROM matches m WHERE m.id = match);
END
$$;
-- +goose StatementEnd

-- Checks that still wait name their entries in the same way.
UPDATE checks c SET input = json_build_object('admission', json_build_object(
    'engine_digest', c.engine_digest, 'terms', c.input->'admission'->'terms',
    'entry', json_build_object('kind', v.kind, 'files', files_of(v.id))))
FROM versions v WHERE c.status <> 'judged' AND c.kind = 'admission' AND v.id = c.subject_id;
UPDATE checks SET input = json_build_object('replay', match_assignment(subject_id))
WHERE status <> 'judged' AND kind = 'replay';
