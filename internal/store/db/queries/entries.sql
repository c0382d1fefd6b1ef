-- name: EnsureBaselineOwner :one
INSERT INTO users (handle, role) VALUES ($1, 'baseline')
ON CONFLICT (lower(handle)) DO UPDATE SET handle = users.handle WHERE users.role = 'baseline'
RETURNING id;

-- name: InsertModel :one
INSERT INTO models (id, game, owner_id, name) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING *;

-- name: Model :one
SELECT * FROM models WHERE id = $1;

-- name: LockModel :one
SELECT * FROM models WHERE id = $1 FOR NO KEY UPDATE;

-- name: ModelByName :one
SELECT * FROM models WHERE owner_id = @owner_id AND game = @game AND lower(name) IN (lower(@name::text), lower(@composed::text), lower(@decomposed::text))
ORDER BY name = @name::text DESC LIMIT 1;

-- name: CountModels :one
SELECT count(*) FROM models WHERE owner_id = $1;

-- name: DescribeModels :many
SELECT sqlc.embed(m), u.handle AS owner,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name,
       (u.role = 'baseline')::boolean AS baseline,
       ARRAY(SELECT v.id FROM versions v WHERE v.model_id = m.id ORDER BY v.number DESC LIMIT 200)::uuid[] AS versions
FROM models m JOIN users u ON u.id = m.owner_id
WHERE m.id = ANY (@ids::uuid[]) OR m.owner_id = ANY (@owners::uuid[])
ORDER BY m.created_at DESC;

-- name: SaveModel :exec
UPDATE models SET name = $2, retired_at = $3 WHERE id = $1;

-- name: InsertVersion :one
INSERT INTO versions (id, season_id, model_id, owner_id, number, baseline, enabling, kind, digests,
                      size_bytes, status, note, submitted_at, sent_by)
SELECT $1, $2, $3, $4, coalesce(max(number), 0) + 1, $5, $6, $7, $8, $9, 'testing', $10, $11, $12
FROM versions WHERE model_id = $3
RETURNING *;

-- name: InsertVersionFiles :exec
INSERT INTO version_files (version_id, name, digest) SELECT @version_id, unnest(@names::text[]), unnest(@digests::text[]);

-- name: VersionFiles :many
SELECT f.name, f.digest, octet_length(a.body)::bigint AS size_bytes
FROM version_files f JOIN artifacts a USING (digest) WHERE f.version_id = $1 ORDER BY f.name COLLATE "C";

-- name: VersionFile :one
SELECT digest FROM version_files WHERE version_id = $1 AND name = $2;

-- name: Version :one
SELECT * FROM versions WHERE id = $1;

-- Of each season, the version with these digests that the caller is likeliest to be let download.
-- name: VersionsWithDigests :many
SELECT DISTINCT ON (season_id) id FROM versions
WHERE fingerprint = @fingerprint AND digests = @digests AND NOT files_dropped
ORDER BY season_id, owner_id = ANY (@owners::uuid[]) DESC, promoted_at IS NOT NULL DESC, id DESC;

-- name: SaveVersion :exec
UPDATE versions
SET status = $2, enabling = $3, class = $4, max_work = $5, param_count = $6, work = $7, tensors_hash = $8,
    reject_code = $9, reject_detail = $10, successor_id = $11, chosen = $12, promoted_at = $13, trial_id = $14, trials = $15,
    formerly = $16
WHERE id = $1;

-- name: VersionsOfOwner :many
SELECT * FROM versions WHERE owner_id = $1 AND season_id = $2 ORDER BY submitted_at;

-- name: VersionsIn :many
SELECT * FROM versions WHERE season_id = @season_id AND status = ANY (@statuses::text[]) ORDER BY id;

-- name: Baselines :many
SELECT sqlc.embed(v), m.name, u.handle FROM versions v JOIN models m ON m.id = v.model_id JOIN users u ON u.id = v.owner_id
WHERE v.season_id = $1 AND v.baseline ORDER BY v.id;

-- Versions that still play or wait, although their model has been retired.
-- name: RetiredVersions :many
SELECT v.* FROM models m
JOIN versions v ON v.model_id = m.id
JOIN seasons s ON s.id = v.season_id
WHERE m.retired_at IS NOT NULL AND s.closed_at IS NULL AND (v.chosen OR v.status IN ('testing', 'verified', 'active'));

-- Verified versions that have no trial under way, with how their last one ended.
-- An owner has one trial at a time, so that many uploads cannot fill the queue.
-- name: AwaitingTrial :many
SELECT DISTINCT ON (v.owner_id) sqlc.embed(v), coalesce(m.status = 'failed', false)::boolean AS trial_failed,
       coalesce(m.fault_reason, '')::text AS fault_reason, coalesce(m.fault_detail, '')::text AS fault_detail
FROM versions v LEFT JOIN matches m ON m.id = v.trial_id
WHERE v.season_id = $1 AND v.status = 'verified' AND (m.id IS NULL OR m.status IN ('failed', 'cancelled'))
  AND NOT EXISTS (
      SELECT FROM versions o JOIN matches trial ON trial.id = o.trial_id
      WHERE o.owner_id = v.owner_id AND o.season_id = v.season_id AND trial.status IN ('pending', 'running'))
ORDER BY v.owner_id, v.id LIMIT 256;

-- Chosen versions that do not yet stand alone for an owner whose deadline has passed.
-- name: ChosenToSeat :many
SELECT v.* FROM versions v
WHERE v.season_id = @season_id AND v.chosen
  AND EXISTS (
      SELECT FROM versions o WHERE o.owner_id = v.owner_id AND o.season_id = v.season_id
        AND (o.status = 'active') <> (o.id = v.id))
  AND NOT EXISTS (
      SELECT FROM versions o WHERE o.owner_id = v.owner_id AND o.season_id = v.season_id
        AND o.status IN ('testing', 'verified'))
  AND (@regardless::boolean OR NOT EXISTS (
      SELECT FROM participants p WHERE p.season_id = v.season_id AND p.close_at > now()
        AND (p.user_id = v.owner_id OR p.user_id IN (SELECT t.user_id FROM team_members t WHERE t.team_id = v.owner_id AND t.joined_at IS NOT NULL))));

-- name: DescribeVersions :many
SELECT sqlc.embed(v), m.name AS model, u.handle AS owner,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name,
       r.last_played_at, coalesce(t.status, '')::text AS trial_status,
       coalesce((SELECT s.last_strike FROM match_seats s WHERE s.match_id = v.trial_id AND s.seat = 0), '')::text AS trial_fault,
       (v.status = 'testing' AND EXISTS (SELECT FROM checks c WHERE c.subject_id = v.id AND c.status <> 'pending'))::boolean AS verifying
FROM versions v
JOIN models m ON m.id = v.model_id
JOIN users u ON u.id = v.owner_id
LEFT JOIN ratings r ON r.version_id = v.id
LEFT JOIN matches t ON t.id = v.trial_id
WHERE v.id = ANY (@ids::uuid[])
ORDER BY v.id DESC;

-- name: PageOwnVersions :many
SELECT id FROM versions WHERE owner_id = ANY (@owners::uuid[]) AND season_id = ANY (@seasons::uuid[]) AND id < @before
ORDER BY id DESC LIMIT @size::integer;

-- name: PageSeasonVersions :many
SELECT id FROM versions WHERE season_id = @season_id AND id < @before ORDER BY id DESC LIMIT @size::integer;

-- name: Unchoose :exec
UPDATE versions SET chosen = false WHERE season_id = $1 AND owner_id = $2 AND chosen;
