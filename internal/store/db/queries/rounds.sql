-- name: Rounds :many
SELECT * FROM rounds WHERE season_id = $1 ORDER BY number;

-- name: OpenRounds :many
SELECT * FROM rounds WHERE season_id = $1 AND ended_at IS NULL AND cancelled_at IS NULL ORDER BY starts_at, number;

-- name: InsertRound :one
INSERT INTO rounds (season_id, number, kind, games, sigma_floor, mu_shrink, warn_minutes, starts_at)
SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6, $7 FROM rounds WHERE season_id = $1
RETURNING *;

-- name: StartRound :exec
UPDATE rounds SET started_at = now() WHERE season_id = $1 AND number = $2;

-- name: EndRound :exec
UPDATE rounds SET ended_at = now() WHERE season_id = $1 AND started_at IS NOT NULL AND ended_at IS NULL;

-- Number 0 cancels every round that has not started.
-- name: CancelRounds :many
UPDATE rounds SET cancelled_at = now()
WHERE season_id = @season_id AND @number::integer IN (0, number) AND started_at IS NULL AND cancelled_at IS NULL
RETURNING *;
