-- name: Release :one
SELECT * FROM releases WHERE id = $1;

-- name: KeepRelease :exec
INSERT INTO releases (id, release, bundle) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: Table :one
SELECT * FROM tables WHERE id = $1;

-- name: Unsettled :many
SELECT id FROM tables WHERE stage <> 'settled';

-- name: SaveTable :exec
INSERT INTO tables AS t (id, stage, record, replay) VALUES ($1, $2, $3, $4)
ON CONFLICT (id) DO UPDATE SET stage = excluded.stage, record = excluded.record, replay = coalesce(t.replay, excluded.replay);

-- name: AddMove :exec
INSERT INTO moves (table_id, number, ticks, action) VALUES ($1, $2, $3, $4);

-- name: Moves :many
SELECT ticks, action FROM moves WHERE table_id = $1 ORDER BY number;

-- name: Purchase :execrows
INSERT INTO purchases (payment) VALUES ($1) ON CONFLICT DO NOTHING;

-- Makes a wallet, or gives its owner a new token. Anyone else gets no row.
-- name: ClaimWallet :one
INSERT INTO wallets AS w (agent_id, owner, owner_hash, address, sealed_key) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (agent_id) DO UPDATE SET owner_hash = excluded.owner_hash WHERE w.owner = excluded.owner
RETURNING *;

-- name: Wallet :one
SELECT * FROM wallets WHERE agent_id = $1;

-- name: AddGrant :one
INSERT INTO grants (id, agent_id, token_hash, terms, budget, expires_at) VALUES ($1, $2, $3, $4, $5, $6) RETURNING *;

-- name: Grants :many
SELECT * FROM grants WHERE agent_id = $1 ORDER BY expires_at DESC LIMIT 200;

-- name: LiveGrant :one
SELECT * FROM grants WHERE agent_id = $1 AND token_hash = $2 AND NOT revoked AND expires_at > now();

-- name: Revoke :execrows
UPDATE grants SET revoked = true WHERE agent_id = $1 AND id = $2;

-- name: Reserve :execrows
UPDATE grants SET reserved = reserved + @amount
WHERE id = @id AND NOT revoked AND expires_at > now() AND @amount <= budget - reserved;

-- name: AddAttempt :exec
INSERT INTO attempts (grant_id, key, request, amount, payment) VALUES ($1, $2, $3, $4, $5);

-- name: Attempt :one
SELECT * FROM attempts WHERE grant_id = $1 AND key = $2;

-- name: Attempts :many
SELECT a.* FROM attempts a JOIN grants g ON g.id = a.grant_id WHERE g.agent_id = $1 AND g.id = $2 ORDER BY a.at DESC LIMIT 1000;

-- name: Confirm :exec
UPDATE attempts SET status = 'confirmed' WHERE grant_id = $1 AND key = $2;
