-- name: InsertSeason :one
INSERT INTO seasons (id, game, slug, name, engine_digest, spec, visibility, entry, submissions_open_at, submissions_close_at,
                     retention_days, secret)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING *;

-- name: Season :one
SELECT * FROM seasons WHERE id = $1;

-- name: SeasonBySlug :one
SELECT * FROM seasons WHERE game = $1 AND slug = $2;

-- name: Seasons :many
SELECT * FROM seasons WHERE game = @game AND (visibility = 'public' OR @sees_all::boolean OR id = ANY (@also::uuid[]))
ORDER BY created_at DESC;

-- An empty game or slug matches any.
-- name: SeasonIDs :many
SELECT id FROM seasons
WHERE @game::text IN ('', game) AND @slug::text IN ('', slug) AND (visibility = 'public' OR @sees_all::boolean OR id = ANY (@also::uuid[]));

-- name: SeasonsByID :many
SELECT * FROM seasons WHERE id = ANY (@ids::uuid[]);

-- name: CurrentSeason :one
SELECT * FROM seasons WHERE game = @game AND (visibility = 'public' OR @sees_all::boolean OR id = ANY (@also::uuid[]))
ORDER BY featured DESC, (closed_at IS NULL AND submissions_open_at <= now()) DESC, created_at DESC LIMIT 1;

-- name: LiveSeasons :many
SELECT * FROM seasons WHERE closed_at IS NULL ORDER BY created_at;

-- name: LockSeason :one
SELECT sqlc.embed(s), clock_timestamp()::timestamptz AS now FROM seasons s WHERE id = $1 FOR NO KEY UPDATE;

-- name: TryLockSeason :one
SELECT sqlc.embed(s), clock_timestamp()::timestamptz AS now FROM seasons s WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED;

-- name: SaveSeason :exec
UPDATE seasons
SET engine_digest = $2, spec = $3, visibility = $4, entry = $5, submissions_open_at = $6, submissions_close_at = $7,
    solo = $8, round = $9, log_seq = $10, matches_played = $11, totals = $12, close_requested_at = $13, closed_at = $14,
    retention_days = $15
WHERE id = $1;

-- name: UnfeatureSeasons :exec
UPDATE seasons SET featured = false WHERE game = $1 AND featured;

-- name: FeatureSeason :exec
UPDATE seasons SET featured = true WHERE id = $1;

-- The seasons that have a result or a report waiting. With every, also all that
-- run, and closed ones with a gauntlet under way.
-- name: DueSeasons :many
SELECT id FROM seasons WHERE closed_at IS NULL AND @every::boolean
UNION SELECT season_id FROM gauntlets WHERE frozen_at IS NULL AND @every
UNION SELECT season_id FROM matches WHERE status = 'finished'
UNION SELECT season_id FROM checks WHERE status <> 'judged' AND status IN ('reported', 'failed') AND season_id IS NOT NULL;

-- name: SeasonCounts :one
SELECT count(DISTINCT model_id) FILTER (WHERE NOT baseline) AS entries,
       count(*) FILTER (WHERE status = 'active') AS active_versions,
       count(*) FILTER (WHERE NOT baseline) AS entered_versions,
       count(*) FILTER (WHERE status IN ('testing', 'verified')) AS in_flight_versions,
       (SELECT count(*) FROM boards b WHERE b.season_id = $1 AND enabled AND NOT hidden) AS maps,
       (SELECT count(*) FROM participants p WHERE p.season_id = $1) AS participants
FROM versions v WHERE v.season_id = $1;

-- name: LastDeadline :one
SELECT greatest(s.submissions_close_at, (SELECT max(close_at) FROM participants p WHERE p.season_id = s.id))::timestamptz
FROM seasons s WHERE s.id = $1;

-- As LockSeason, without the lock.
-- name: PeekSeason :one
SELECT sqlc.embed(s), clock_timestamp()::timestamptz AS now FROM seasons s WHERE id = $1;
