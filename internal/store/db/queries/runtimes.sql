-- name: Runtimes :many
SELECT sqlc.embed(r), s.state, s.seconds,
       coalesce((SELECT octet_length(a.body) FROM artifacts a WHERE a.digest = r.digest), 0)::bigint AS size_bytes,
       EXISTS (SELECT FROM season_runtimes p WHERE p.digest = r.digest) AS named
FROM runtimes r JOIN runtime_states s ON s.digest = r.digest
ORDER BY r.kind DESC, r.added_at DESC;

-- name: Runtime :one
SELECT * FROM runtimes WHERE digest = $1;

-- name: ActiveRuntime :one
SELECT digest FROM runtimes WHERE kind = $1 AND active;

-- A release vouches for what it pins, even if an admin has uploaded it before.
-- name: InsertPinnedRuntime :exec
INSERT INTO runtimes (digest, kind, label, uploaded, status) VALUES ($1, $2, $3, false, 'accepted')
ON CONFLICT (digest) DO UPDATE SET kind = excluded.kind, label = excluded.label, uploaded = false, status = 'accepted', reject_detail = ''
WHERE runtimes.uploaded;

-- A build that is known stays as it is, unless it was refused.
-- name: InsertUploadedRuntime :exec
INSERT INTO runtimes (digest, kind, label, uploaded, status) VALUES ($1, $2, $3, true, 'checking')
ON CONFLICT (digest) DO UPDATE SET kind = excluded.kind, label = excluded.label, status = 'checking', reject_detail = '', added_at = now()
WHERE runtimes.status = 'refused';

-- Accepts the uploads that a worker has ready, and refuses those that one found can never run.
-- name: JudgeRuntimes :exec
UPDATE runtimes r SET status = CASE l.stage WHEN 'ready' THEN 'accepted' ELSE 'refused' END, reject_detail = l.detail
FROM live_runtimes l WHERE r.status = 'checking' AND l.digest = r.digest AND l.kind = r.kind AND l.stage IN ('ready', 'invalid');

-- name: DeactivateRuntimes :exec
UPDATE runtimes SET active = false WHERE kind = $1 AND active;

-- name: ActivateRuntime :exec
UPDATE runtimes SET active = true WHERE digest = $1;

-- name: DeleteRuntime :exec
DELETE FROM runtimes WHERE digest = $1;

-- The builds that a worker wants, and finds missing or damaged.
-- name: AbsentRuntimes :many
SELECT * FROM runtimes r WHERE r.kind = $1 AND EXISTS (SELECT FROM live_runtimes l WHERE l.digest = r.digest AND l.stage = 'absent');

-- name: NoteFetchFault :exec
UPDATE runtimes SET fetch_fault = $2 WHERE digest = $1 AND fetch_fault <> $2;

-- name: RuntimeFailures :many
SELECT l.worker, l.digest, l.detail FROM live_runtimes l JOIN runtimes r ON r.digest = l.digest AND r.kind = l.kind
WHERE l.stage IN ('failed', 'invalid') ORDER BY l.worker;

-- name: SeasonRuntimes :many
SELECT p.season_id, p.kind, p.digest, s.state, s.seconds
FROM season_runtimes p JOIN runtime_states s ON s.digest = p.digest
WHERE p.season_id = ANY (@seasons::uuid[]) AND p.in_use;

-- name: LeaveSeasonRuntime :exec
UPDATE season_runtimes SET in_use = false WHERE season_id = $1 AND kind = $2 AND in_use;

-- name: PinSeasonRuntime :exec
INSERT INTO season_runtimes (season_id, kind, digest, in_use) VALUES ($1, $2, $3, true)
ON CONFLICT (season_id, digest) DO UPDATE SET in_use = true;

-- The scripts among some versions, each with the build that its season pins.
-- name: RuntimesOfVersions :many
SELECT v.id, p.kind, p.digest FROM versions v
JOIN season_runtimes p ON p.season_id = v.season_id AND p.kind = v.kind AND p.in_use
WHERE v.id = ANY (@ids::uuid[]);

-- name: CancelMatchesOnRuntime :exec
UPDATE matches SET status = 'cancelled', withdrawn_reason = 'RUNTIME_RETIRED', closed_at = now(), lease_expires_at = NULL
WHERE season_id = @season_id AND (status IN ('pending', 'running', 'finished') OR status = 'planned')
  AND terms->'runtimes'->>sqlc.arg(kind)::text IS NOT NULL;
