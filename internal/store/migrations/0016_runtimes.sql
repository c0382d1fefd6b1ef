-- +goose Up

-- The builds that scripts run on. One that a release pins is an artifact only once it has been fetched.
CREATE TABLE runtimes (
    digest        text PRIMARY KEY,
    kind          text NOT NULL,
    label         text NOT NULL,
    uploaded      boolean NOT NULL, -- by an admin; else a release pinned it
    active        boolean NOT NULL DEFAULT false, -- new seasons take it, in place of the release's own
    status        text NOT NULL CHECK (status IN ('checking', 'accepted', 'refused')),
    reject_detail text NOT NULL DEFAULT '',
    fetch_fault   text NOT NULL DEFAULT '', -- why it could not be fetched, in words for anyone
    added_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX runtimes_active ON runtimes (kind) WHERE active;

-- Every build that a season has pinned. Those that it has left stay, since its matches name them.
CREATE TABLE season_runtimes (
    season_id uuid NOT NULL REFERENCES seasons ON DELETE CASCADE,
    kind      text NOT NULL,
    digest    text NOT NULL REFERENCES runtimes,
    in_use    boolean NOT NULL,
    PRIMARY KEY (season_id, digest)
);
CREATE UNIQUE INDEX season_runtimes_in_use ON season_runtimes (season_id, kind) WHERE in_use;

-- How far each worker has come with each build: a warm.State. Workers write it anew at every beat.
CREATE UNLOGGED TABLE worker_runtimes (
    worker_id uuid NOT NULL,
    kind      text NOT NULL,
    digest    text NOT NULL,
    stage     text NOT NULL,
    seconds   integer NOT NULL,
    detail    text NOT NULL
);

CREATE VIEW live_runtimes AS
SELECT l.name AS worker, r.kind, r.digest, r.stage, r.seconds, r.detail
FROM worker_runtimes r JOIN live_workers l ON l.id = r.worker_id;

-- How far the ladder has come with each build, which is as far as its furthest worker.
CREATE VIEW runtime_states AS
SELECT r.digest,
       (CASE WHEN bool_or(l.stage = 'ready') THEN 'ready'
             WHEN bool_or(l.stage = 'compiling') THEN 'compiling'
             WHEN bool_or(l.stage <> 'absent' OR l.stage = 'absent' AND r.fetch_fault <> '') THEN 'unavailable'
             WHEN bool_or(l.stage = 'absent') THEN 'fetching'
             ELSE 'idle' END)::text AS state,
       coalesce(max(l.seconds), 0)::integer AS seconds
FROM runtimes r LEFT JOIN live_runtimes l ON l.digest = r.digest AND l.kind = r.kind
GROUP BY r.digest;

-- Whether compiling what no script needs yet would hold up the ladder's first rated match.
-- A ladder that has had entries for a minute and rated nothing is not about to.
-- +goose StatementBegin
CREATE FUNCTION awaits_first_match() RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN EXISTS (SELECT FROM seasons WHERE matches_played > 0) THEN false
        ELSE coalesce((SELECT min(submitted_at) > now() - interval '1 minute' FROM versions), false) END
$$;
-- +goose StatementEnd

-- Takes a worker's states, and returns the builds that it should have ready: uploads that are yet
-- to be checked, and those of running seasons' scripts. With ahead, also those that no script uses yet.
-- +goose StatementBegin
CREATE FUNCTION report_runtimes(worker uuid, states json, ahead boolean)
RETURNS json LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    DELETE FROM worker_runtimes WHERE worker_id = worker;
    DELETE FROM worker_runtimes WHERE ctid = ANY (ARRAY(
        SELECT r.ctid FROM worker_runtimes r JOIN workers w ON w.id = r.worker_id
        WHERE w.seen_at < now() - interval '1 day' FOR UPDATE OF r SKIP LOCKED));
    INSERT INTO worker_runtimes
    SELECT worker, s.* FROM json_to_recordset(states) AS s (kind text, digest text, stage text, seconds integer, detail text);

    SELECT coalesce(json_agg(json_build_object('kind', r.kind, 'digest', r.digest)), '[]') FROM runtimes r
    WHERE r.status = 'checking' OR EXISTS (
        SELECT FROM season_runtimes p JOIN seasons s ON s.id = p.season_id AND s.closed_at IS NULL
        WHERE p.digest = r.digest AND p.in_use AND (
            ahead AND NOT awaits_first_match() AND (s.spec::jsonb #> '{rules,entries,kinds}') ? p.kind
            OR EXISTS (SELECT FROM versions v WHERE v.season_id = s.id AND v.kind = p.kind AND v.status IN ('testing', 'verified', 'active'))));
$$;
-- +goose StatementEnd

-- The builds that a pending match or check needs and that are not among ready, as
-- {"lacks": {kind: digest}}. Null means that nothing is lacking, so the work may be claimed.
-- +goose StatementBegin
CREATE FUNCTION lacks_runtimes(subject uuid, ready text[])
RETURNS json LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    RETURN (
        SELECT json_build_object('lacks', json_object_agg(key, value))
        FROM json_each_text(coalesce(
            (SELECT terms FROM matches WHERE id = subject AND status = 'pending'),
            (SELECT coalesce(input->'admission', input->'replay')->'terms' FROM checks WHERE id = subject AND status = 'pending')
        )->'runtimes')
        WHERE value <> ALL (coalesce(ready, '{}')) HAVING count(*) > 0);
END
$$;
-- +goose StatementEnd

-- The seats of a match whose runtime no live worker has ready.
-- +goose StatementBegin
CREATE FUNCTION stalled_seats(match uuid, builds json) RETURNS integer[] LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN ARRAY(
        SELECT s.seat FROM match_seats s JOIN versions v ON v.id = s.version_id
        WHERE s.match_id = match AND builds->>v.kind IS NOT NULL
          AND NOT EXISTS (SELECT FROM live_runtimes l WHERE l.digest = builds->>v.kind AND l.stage = 'ready'));
END
$$;
-- +goose StatementEnd

REVOKE EXECUTE ON FUNCTION report_runtimes, lacks_runtimes FROM PUBLIC;
