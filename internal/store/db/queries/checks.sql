-- name: StrandedChecks :many
SELECT c.id, c.kind, c.subject_id FROM checks c
WHERE c.status <> 'judged' AND c.status = 'pending' AND NOT EXISTS (
    SELECT FROM river_job j WHERE j.id = c.job_id AND (
        j.state IN ('available', 'scheduled', 'retryable') OR (j.state = 'running' AND j.attempted_at > now() - interval '10 seconds')))
FOR NO KEY UPDATE SKIP LOCKED;

-- name: InsertCheck :exec
INSERT INTO checks (id, kind, subject_id, season_id, engine_digest, semantics, input, avoid, job_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: QueueCheck :exec
UPDATE checks SET job_id = $2 WHERE id = $1;

-- Marks reports as judged, and returns them for that. No season means the cartridges'.
-- The input goes, since it may list thousands of files.
-- name: TakeReports :many
UPDATE checks SET status = 'judged', input = '{}'
WHERE id = ANY (ARRAY(
    SELECT c.id FROM checks c
    WHERE c.status <> 'judged' AND c.status IN ('reported', 'failed') AND c.season_id IS NOT DISTINCT FROM sqlc.narg(season_id)
    ORDER BY c.created_at LIMIT 64 FOR NO KEY UPDATE SKIP LOCKED))
RETURNING *;

-- name: DropChecksOf :exec
UPDATE checks SET status = 'judged' WHERE subject_id = $1 AND status <> 'judged';

-- name: DropSeasonChecks :exec
UPDATE checks SET status = 'judged' WHERE season_id = $1 AND status <> 'judged';

-- Each play of a match so far: the first, then those of its checks.
-- name: Plays :many
SELECT w.name AS worker, p.digest::text AS result_digest FROM (
    SELECT m.worker_id, m.result_digest AS digest, m.created_at FROM matches m WHERE m.id = @match_id
    UNION ALL
    SELECT c.worker_id, c.report->>'result_digest', c.created_at FROM checks c WHERE c.subject_id = @match_id AND c.report IS NOT NULL
) AS p JOIN workers w ON w.id = p.worker_id
ORDER BY p.created_at;
