-- name: TrustKeys :many
SELECT * FROM trust_keys ORDER BY added_at, public_key;

-- name: LockTrustedKeys :many
SELECT public_key FROM trust_keys WHERE retired_at IS NULL ORDER BY public_key FOR UPDATE;

-- name: Trust :one
INSERT INTO trust_keys (public_key, label) VALUES ($1, $2)
ON CONFLICT (public_key) DO UPDATE SET label = excluded.label, retired_at = NULL
RETURNING *;

-- name: TrustIfNew :execrows
INSERT INTO trust_keys (public_key, label) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: RetireKey :exec
UPDATE trust_keys SET retired_at = now() WHERE public_key = $1;

-- name: TrustedKeys :many
SELECT public_key FROM trust_keys WHERE retired_at IS NULL ORDER BY public_key;
