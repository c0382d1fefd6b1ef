-- name: InsertMatches :copyfrom
INSERT INTO matches (id, season_id, kind, gauntlet_id, round, board_id, seat_count, seed, engine_digest, semantics, terms,
                     candidate_seat, status, job_id, refusals_left)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15);

-- name: InsertSeats :exec
INSERT INTO match_seats (match_id, seat, version_id, model_id, owner_id)
SELECT s.match_id, s.seat, v.id, v.model_id, v.owner_id
FROM (SELECT unnest(@matches::uuid[]) AS match_id, unnest(@seats::integer[]) AS seat, unnest(@versions::uuid[]) AS version_id) AS s
JOIN versions v ON v.id = s.version_id;

-- name: InFlight :many
SELECT m.id, m.kind, m.status, m.board_id, m.seed, m.candidate_seat, s.versions::uuid[] AS versions, s.owners::uuid[] AS owners,
       (CASE WHEN m.status = 'pending' THEN stalled_seats(m.id, m.terms->'runtimes') END)::integer[] AS stalled
FROM matches m, LATERAL (
    SELECT array_agg(version_id ORDER BY seat) AS versions, array_agg(owner_id ORDER BY seat) AS owners
    FROM match_seats WHERE match_id = m.id) s
WHERE m.season_id = $1 AND m.status IN ('pending', 'running', 'finished');

-- What pairing needs to know of the whole ladder.
-- name: Capacity :one
SELECT (SELECT coalesce(sum(slots), 0) FROM live_workers)::integer AS slots,
       (SELECT count(*) FROM matches m WHERE m.status IN ('pending', 'running') AND m.season_id <> @season_id)::integer AS taken_by_others,
       (SELECT count(*) FROM matches m
        WHERE m.status = 'failed' AND m.closed_at > now() - interval '1 minute' AND m.season_id = @season_id)::integer AS failures;

-- The versions that have played least, and those of which least is known.
-- name: Neediest :many
(SELECT * FROM ratings r WHERE r.season_id = @season_id AND r.ranked ORDER BY r.round_matches LIMIT @size::integer)
UNION ALL
(SELECT * FROM ratings r WHERE r.season_id = @season_id AND r.ranked ORDER BY r.sigma DESC LIMIT @size::integer);

-- name: Neighbours :many
SELECT near.* FROM (SELECT unnest(@mus::double precision[]) AS mu) AS host, LATERAL (
    (SELECT * FROM ratings r WHERE r.season_id = @season_id AND r.ranked AND r.mu >= host.mu ORDER BY r.mu LIMIT @size::integer)
    UNION ALL
    (SELECT * FROM ratings r WHERE r.season_id = @season_id AND r.ranked AND r.mu < host.mu ORDER BY r.mu DESC LIMIT @size::integer)
) AS near;

-- name: ActiveBaselines :many
SELECT id, class FROM versions WHERE season_id = $1 AND baseline AND status = 'active' ORDER BY id;

-- name: RecentMatches :many
SELECT m.board_id, (SELECT array_agg(version_id ORDER BY seat) FROM match_seats WHERE match_id = m.id)::uuid[] AS versions
FROM matches m
WHERE m.status = 'rated' AND m.id = ANY (ARRAY(
    SELECT recent.match_id FROM (SELECT unnest(@versions::uuid[]) AS id) AS host, LATERAL (
        SELECT s.match_id FROM match_seats s WHERE s.version_id = host.id AND s.finished_at IS NOT NULL
        ORDER BY s.finished_at DESC LIMIT @size::integer) AS recent));

-- name: SoloMatches :many
SELECT m.board_id, m.seed FROM match_seats s JOIN matches m ON m.id = s.match_id
WHERE s.version_id = $1 AND s.finished_at IS NOT NULL AND m.round = $2 AND m.kind = 'ladder' AND m.status = 'rated';

-- The next planned matches in which none of the owners given sits, but as a gauntlet's baseline.
-- name: PlannedMatches :many
SELECT m.id FROM matches m
WHERE m.season_id = @season_id AND m.status = 'planned' AND NOT EXISTS (
    SELECT FROM match_seats s JOIN versions v ON v.id = s.version_id
    WHERE s.match_id = m.id AND s.owner_id = ANY (@without::uuid[]) AND (m.kind = 'ladder' OR NOT v.baseline))
ORDER BY m.id LIMIT @size::integer;

-- The owners who are over their share of processor time, or lately were with a long match.
-- name: SlowOwners :many
SELECT owner_id, rests_until > now() AS resting FROM owner_rests
WHERE rests_until > now() OR long_at > now() - interval '70 minutes' AND rests_until > now() - interval '10 minutes';

-- How many other versions of a version's owner wait for admission.
-- name: AdmissionsAhead :one
SELECT count(*)::integer FROM versions v JOIN versions o ON o.owner_id = v.owner_id AND o.id <> v.id
WHERE v.id = $1 AND o.status = 'testing';

-- A planned match begins to wait only now.
-- name: QueueMatches :exec
UPDATE matches m SET status = 'pending', job_id = j.job_id, created_at = CASE WHEN m.status = 'planned' THEN now() ELSE m.created_at END
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@jobs::bigint[]) AS job_id) AS j WHERE m.id = j.id;

-- Cancels those of a season's matches that pass every filter given.
-- name: CancelMatches :exec
UPDATE matches m SET status = 'cancelled', withdrawn_reason = @reason, closed_at = now(), lease_expires_at = NULL
WHERE m.season_id = @season_id
  AND (m.status IN ('pending', 'running', 'finished') OR m.status = 'planned')
  AND m.status = ANY (@statuses::text[]) AND m.kind = ANY (@kinds::text[])
  AND (sqlc.narg(board_id)::uuid IS NULL OR m.board_id = sqlc.narg(board_id))
  AND (sqlc.narg(version_id)::uuid IS NULL OR EXISTS (
      SELECT FROM match_seats s WHERE s.match_id = m.id AND s.version_id = sqlc.narg(version_id)));

-- name: ReleaseLapsed :many
SELECT reap_lapsed()::uuid;

-- Pending matches that no job will wake a worker for. A job that has run for
-- ten seconds without claiming its row is a dead worker's.
-- name: StrandedMatches :many
SELECT m.id FROM matches m
WHERE m.status = 'pending' AND NOT EXISTS (
    SELECT FROM river_job j WHERE j.id = m.job_id AND (
        j.state IN ('available', 'scheduled', 'retryable') OR (j.state = 'running' AND j.attempted_at > now() - interval '10 seconds')))
FOR NO KEY UPDATE SKIP LOCKED;

-- name: Assignment :one
SELECT match_assignment($1)::json;

-- name: OtherWorkerLives :one
SELECT EXISTS (SELECT FROM live_workers l WHERE l.name <> (SELECT w.name FROM workers w WHERE w.id = $1));

-- name: SidelineWorker :exec
UPDATE workers SET sidelined_at = CASE WHEN @sidelined::boolean THEN now() END, sidelined_reason = @reason WHERE name = @name;

-- name: ExpireReplays :execrows
DELETE FROM replays WHERE match_id = ANY (ARRAY(
    SELECT r.match_id FROM seasons s, LATERAL (
        SELECT match_id FROM replays
        WHERE season_id = s.id AND created_at < now() - s.retention_days * interval '1 day' LIMIT 1000) r
    WHERE s.retention_days > 0));
