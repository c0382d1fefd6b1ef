-- The lock keeps it from being revoked before the key that it makes is written.
-- name: LockMaker :one
SELECT id, kind FROM credentials WHERE id = $1 FOR KEY SHARE;

-- A key does not outlast the token that made it.
-- name: CreateKey :one
INSERT INTO credentials (hash, kind, key_id, actor, user_id, made_by, name, scopes, expires_at)
VALUES (@hash, 'access_key', @key_id::text, @actor::text, (SELECT u.id FROM users u WHERE u.id = @account), sqlc.narg(made_by), @name, @scopes,
        least(now() + make_interval(days => @days), (SELECT m.expires_at FROM credentials m WHERE m.id = sqlc.narg(made_by))))
RETURNING created_at, expires_at;

-- name: Keys :many
SELECT key_id::text, name, scopes, created_at, expires_at FROM credentials
WHERE actor = @actor::text AND expires_at > now() ORDER BY created_at DESC;

-- name: RevokeKey :execrows
DELETE FROM credentials WHERE key_id = @key_id::text AND actor = @actor::text;

-- name: EndedCredentials :many
SELECT asked.id::text FROM unnest(@ids::text[]) AS asked (id)
WHERE NOT EXISTS (
    SELECT FROM credentials c LEFT JOIN users u ON u.id = c.user_id
    WHERE c.id = asked.id::uuid AND c.expires_at > now() AND u.suspended_at IS NULL);
