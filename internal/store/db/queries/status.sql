-- name: QueueStatus :one
SELECT count(*) FILTER (WHERE status = 'pending') AS pending,
       count(*) FILTER (WHERE status = 'running') AS playing,
       count(*) FILTER (WHERE status = 'finished') AS unrated,
       coalesce(extract(epoch FROM now() - min(created_at) FILTER (WHERE status = 'pending')), 0)::double precision AS oldest_pending_s,
       coalesce(extract(epoch FROM now() - min(finished_at)), 0)::double precision AS rating_lag_s,
       (SELECT count(*) FROM checks c WHERE c.status <> 'judged' AND c.kind = 'admission') AS admissions,
       (SELECT count(*) FROM matches r WHERE r.listed AND r.finished_at > now() - interval '5 minutes') AS recent,
       (SELECT count(*) FROM live_workers) AS workers,
       (SELECT coalesce(sum(slots), 0) FROM live_workers)::bigint AS slots
FROM matches WHERE status IN ('pending', 'running', 'finished');

-- What waits for a worker, and that no live one would take.
-- name: Unclaimable :many
SELECT w.season_id, w.kind::text AS kind, w.engine_digest, w.semantics, cardinality(w.avoid)::integer AS avoided, count(*) AS waiting FROM (
    SELECT c.season_id, c.kind, c.engine_digest, c.semantics, c.avoid FROM checks c WHERE c.status <> 'judged' AND c.status = 'pending'
    UNION ALL
    SELECT m.season_id, 'match', m.engine_digest, m.semantics, '{}' FROM matches m WHERE m.status = 'pending'
) AS w
WHERE NOT EXISTS (
    SELECT FROM live_workers l
    WHERE l.semantics >= w.semantics AND l.name <> ALL (w.avoid) AND (w.kind = 'cartridge' OR w.engine_digest <> ALL (l.quarantined)))
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2;

-- Checks that have waited for a worker for over a minute.
-- name: SlowChecks :one
SELECT count(*) AS waiting, coalesce(extract(epoch FROM now() - min(created_at)), 0)::double precision AS oldest_s
FROM checks WHERE status <> 'judged' AND status = 'pending' AND kind <> 'replay' AND created_at < now() - interval '1 minute';

-- name: RecentFailures :many
SELECT id FROM matches WHERE status = 'failed' AND closed_at > now() - interval '1 day' ORDER BY closed_at DESC LIMIT 20;

-- name: FieldSize :one
SELECT count(*)::integer AS versions, count(DISTINCT owner_id)::integer AS owners
FROM ratings WHERE season_id = $1 AND ranked;

-- name: Workers :many
SELECT w.id::text AS worker_id, w.name, w.slots,
       (SELECT count(*) FROM matches m WHERE m.status = 'running' AND m.worker_id = w.id) AS playing,
       (w.stopped_at IS NULL AND w.seen_at > now() - interval '20 seconds')::boolean AS live,
       (w.sidelined_at IS NOT NULL)::boolean AS sidelined, w.sidelined_reason AS reason, w.quarantined, w.started_at, w.seen_at
FROM workers w WHERE w.seen_at > now() - interval '1 day' ORDER BY w.name, w.started_at DESC LIMIT 1000;

-- name: WorkerName :one
SELECT name FROM workers WHERE @key::text IN (id::text, name) LIMIT 1;
